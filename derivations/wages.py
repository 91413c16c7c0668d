from workings import *

WORKERS = "data/wage1.csv"

sheet = Sheet("Wages, schooling and experience", subtitle="Least squares on survey data")
sheet.remark(
    "The data are 526 workers from the 1976 Current Population Survey, collected by Henry Farber and published as "
    "WAGE1 with J. M. Wooldridge's Introductory Econometrics. Wages are in dollars an hour. Schooling (educ), "
    "experience (exper) and time with the current employer (tenure) are in years. The file is wage1.csv."
)

sheet.section("One regressor")

line = ols("wage ~ educ", WORKERS)
r_squared = line.r_squared(using=[line])
error = line.standard_error("educ", using=[r_squared])
schooling = sheet.problem("Schooling and pay", "Regress the wage on years of schooling.", line)
schooling.part("Find the fitted line.", solution=line, points=3)
schooling.part(
    "What wage does it predict after 16 years of schooling?", solution=line.predict(16, using=[line]), points=1
)
schooling.part("What share of the variation in wages does the line explain?", solution=r_squared, points=2)
schooling.part("Find the standard error of the slope.", solution=error, points=2)
schooling.part("Give a 95% confidence interval for the slope.", solution=line.interval("educ", using=[error]), points=2)

sheet.section("Several regressors")

plane = ols("log(wage) ~ educ + exper + tenure", WORKERS)
variance = plane.error_variance(using=[plane])
careers = sheet.problem(
    "Returns in percent",
    "In a regression of the logarithm of the wage, a coefficient is roughly the proportional gain from one more year.",
    plane,
)
careers.part("Find the coefficients.", solution=plane, points=4)
careers.part("Estimate the variance of the error.", solution=variance, points=2)
careers.part(
    "Is the return to a year of schooling above 8%?",
    solution=plane.t_test("educ", null=0.08, alternative="greater", using=[variance]),
    points=3,
)
careers.part(
    "Test whether experience and tenure can both be left out.",
    solution=plane.f_test("exper = 0", "tenure = 0", using=[variance]),
    points=3,
)
careers.part("Set out the regression table.", solution=plane.table(), points=2)

groups = ols("wage ~ female * educ", WORKERS)
gap = sheet.problem(
    "A line for each sex",
    "The variable female is 1 for a woman and 0 for a man, so this model gives women their own intercept and slope.",
    groups,
)
gap.part("Fit the model.", solution=groups, points=4)
gap.part(
    "Wages spread out as schooling rises, so use a robust standard error to test whether the two slopes differ.",
    solution=groups.t_test("female:educ", robust=True, using=[groups]),
    points=3,
)
