"""The first lecture: every rule, example and exercise."""

from workings import *

sheet = Sheet("Probability and regression", "Rules, examples and exercises")
a, b, mu, p, sigma = symbols("a b mu p sigma")
ONE_SD = r"P(-1 \le Z \le 1) \approx 0.6827"

sheet.section("Random variables and distributions")

heads = Discrete.from_outcomes({"TT": 0, "HT": 1, "TH": 1, "HH": 2}, name="X")
tosses = sheet.problem("From outcomes to a PMF", "A fair coin is tossed twice, and $X$ counts the heads.", heads)
tosses.part("Find the PMF of $X$, and draw it.", solution=[pmf(heads), plot(heads)])
tosses.part("Confirm that its probabilities add up to one.", solution=total_probability(heads))

X = Bernoulli(p)
trial = sheet.problem("One trial", "Code a pass as 1 and a fail as 0.", X)
trial.part("Write down the PMF.", solution=pmf(X))
trial.part("Find the mean and the variance.", solution=[mean := E(X), Var(X, using=[mean])])

X = Discrete({0: "1/4", 1: "1/2", 2: "1/4"})
reading = sheet.problem("Reading a PMF (exercise 1)", "The count of heads in two tosses has this PMF.", X)
reading.part("Find $P(X = 1)$.", solution=P(X == 1))
reading.part(r"Find $P(X \ge 1)$.", solution=P(X >= 1))
reading.part(r"Find $P(X \le 1)$.", solution=P(X <= 1))

sample = [4, 12, 15, 18, 22, 24, 25, 27, 31, 36]
wide, narrow = histogram(sample, width=10, start=0), histogram(sample, width=5, start=0)
bars = sheet.problem("Two histograms (example and exercise 2)", "Here are ten observations.", wide)
bars.part("Draw their histogram with intervals of width 10.", solution=wide)
bars.part("Draw it again with intervals of width 5.", solution=narrow)
bars.part(
    "How do the two pictures differ?",
    solution="Narrower intervals show more detail, such as a gap, but each bar rests on fewer observations.",
)

X = Uniform(a, b)
flat = sheet.problem("The Uniform density", "For a continuous variable, probability is area under the density.", X)
flat.part("Write down the density, and show that the whole area is one.", solution=[pdf(X), total_probability(X)])

X = Uniform(0, 10)
area = sheet.problem("A Uniform probability", "A value is drawn evenly from 0 to 10.", X)
area.part(r"Find $P(2 \le X \le 5)$.", solution=[P(X.between(2, 5)), plot(X, shade=X.between(2, 5))])
area.part("What is the chance that $X$ is exactly 5?", solution=P(X == 5))

X = Uniform(2, 8)
uniform = sheet.problem("Another Uniform probability (exercise 3A)", "This time the range is from 2 to 8.", X)
uniform.part("Find the density.", solution=pdf(X))
uniform.part(
    r"Find $P(3 \le X \le 6)$, and draw it as an area.", solution=[P(X.between(3, 6)), plot(X, shade=X.between(3, 6))]
)

X = Normal(mu, sd=sigma)
linear = sheet.problem("Shifting and scaling a Normal", "Let $a$ and $b$ be constants.", X)
linear.part("Find the distribution of $a + bX$.", solution=distribution(a + b * X))
linear.part("Do the same for a shift alone and a scaling alone.", solution=[distribution(X + a), distribution(b * X)])
linear.part("Standardize $X$.", solution=distribution(standardize(X)))

X = Normal(70, sd=10)
sheet.problem(
    "A Normal probability",
    f"Marks in an exam are Normal. For a standard Normal $Z$, a table gives ${ONE_SD}$. "
    "What share of the marks lie from 60 to 80?",
    X,
    solution=[P(X.between(60, 80), using=[ONE_SD]), plot(X, shade=X.between(60, 80))],
)

X = Normal(50, sd=5)
Y = (2 * X + 10).named("Y")
normal = sheet.problem(
    "Transforming a Normal (exercise 3B)", f"For a standard Normal $Z$, a table gives ${ONE_SD}$.", X, Y
)
normal.part("Find the distribution of $X + 10$.", solution=distribution(X + 10))
normal.part("Find the distribution of $2X$.", solution=distribution(2 * X))
normal.part("Find the distribution of $Y$.", solution=(law := distribution(Y)))
normal.part(r"Find $P(100 \le Y \le 120)$.", solution=P(Y.between(100, 120), using=[law, ONE_SD]))

sheet.section("Moments")

X = Discrete({0: "1/4", 1: "1/2", 2: "1/4"})
moments = sheet.problem("Mean and variance of the count of heads", "Return to the two tosses.", X)
moments.part("Find $E(X)$.", solution=(mean := E(X)))
moments.part("Find $E(X^2)$ and the variance.", solution=[square := E(X**2), Var(X, using=[mean, square])])

X = Discrete({-2: 0.25, 0: 0.5, 4: 0.25})
payoff = sheet.problem("An investment (exercises 4 and 5)", "The payoff $X$ has this distribution.", X)
payoff.part("Confirm that the probabilities add up to one.", solution=total_probability(X))
payoff.part("Find $E(X)$.", solution=(mean := E(X)))
payoff.part("Is the mean the likeliest payoff?", solution=[mode(X), "No: the mean is not even a possible payoff."])
payoff.part("Find $E(X^2)$.", solution=(square := E(X**2)))
payoff.part("Find the variance.", solution=(variance := Var(X, using=[mean, square])))
payoff.part("Find the standard deviation.", solution=SD(X, using=[variance]))
payoff.part(
    "Compare $E(X^2)$ with $[E(X)]^2$.",
    solution="They differ, by the variance. A mean cannot be taken inside a square.",
)

linearity = sheet.problem("Expectation is linear", "Let $X$ and $Y$ be discrete, and let $a$ and $b$ be constants.")
linearity.part("Simplify $E(a + bX)$.", solution=moment_rule("E(a + bX)"))
linearity.part("Simplify $E(X + Y)$. The two variables may be dependent.", solution=moment_rule("E(X + Y)"))

spread = sheet.problem("Rules for spread", "Start from the definitions. As before, $a$ and $b$ are constants.")
spread.part("Derive the shortcut for the variance.", solution=moment_rule("Var(X)"))
spread.part("What do a shift and a scaling do to the variance?", solution=moment_rule("Var(a + bX)"))
spread.part("And to the standard deviation?", solution=moment_rule("SD(a + bX)"))
spread.part("Derive the shortcut for the covariance.", solution=moment_rule("Cov(X, Y)"))

X, Y = Joint({(1, 1): "1/3", (2, 3): "1/3", (3, 2): "1/3"})
pair = sheet.problem("Covariance and correlation (exercise 6)", "Three pairs are equally likely.", X, Y)
pair.part("Find both means.", solution=[mean_x := E(X), mean_y := E(Y)])
pair.part("Find the covariance.", solution=(covariance := Cov(X, Y, using=[mean_x, mean_y])))
pair.part("Find the correlation.", solution=Corr(X, Y, using=[mean_x, mean_y, covariance]))

sheet.remark(
    "A correlation lies between $-1$ and $1$. Its sign gives the direction of a linear pattern, and its size the "
    "strength.",
    *(scatter(correlation) for correlation in (-0.8, 0, 0.8)),
    title="What correlation looks like",
)

sheet.section("Regression")

line = minimize(r"\sum_{i=1}^n (Y_i - b_0 - b_1 X_i)^2", over=["b_0", "b_1"])
sheet.problem(
    "The least-squares line", "Which intercept and slope make the sum of squared residuals least?", solution=line
)

study = ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4])
sheet.problem("Hours and marks", "Four students studied for $X$ hours and scored $Y$. Fit the line.", solution=study)

through_origin = minimize(r"\sum_{i=1}^n (Y_i - b X_i)^2", over="b")
slope = through_origin.at({"X": [1, 2, 3], "Y": [2, 3, 5]})
origin = sheet.problem("A line through the origin (exercise 7)", "Leave the intercept out.")
origin.part("Derive the least-squares slope.", solution=through_origin)
origin.part("Fit the line to these data.", given=slope, solution=slope)

in_matrices = minimize(r"(\mathbf y - \mathbf X \mathbf b)'(\mathbf y - \mathbf X \mathbf b)", over=r"\mathbf b")
sheet.problem(
    "Least squares in matrices",
    r"The matrix $\mathbf X$ has a row for each observation and a column for each coefficient, and $\mathbf y$ holds "
    "the outcomes. Derive the least-squares coefficients.",
    solution=in_matrices,
)

INVERSE = r"\frac{1}{6} \begin{bmatrix} 14 & -6 \\ -6 & 3 \end{bmatrix}"
sheet.problem(
    "A fit in matrices (exercise 8)",
    "Find the coefficients and the fitted line.",
    solution=ols(y=[2, 3, 5], x=[[1, 1], [1, 2], [1, 3]], using=[INVERSE]),
)

sheet.section("Tests of hypotheses")

sheet.problem(
    "A suspicious coin",
    "In 50 tosses a coin shows heads 48 times. Does it favour heads?",
    solution=binomial_test(48, 50, p=0.5, alternative="greater"),
)

effect = sheet.problem("Does studying matter?", "Return to the hours and marks of the four students.", study)
effect.part("Recall how the line is fitted.", solution=study)
effect.part("Find the sum of squared residuals.", solution=(ssr := study.sum_of_squares("residual", using=[study])))
effect.part("Find $R^2$.", solution=study.r_squared(using=[study, ssr]))
effect.part("Find the slope's standard error.", solution=(error := study.standard_error("x", using=[study, ssr])))
effect.part("Test whether the slope is zero.", solution=study.t_test("x", using=[study, ssr, error]))
