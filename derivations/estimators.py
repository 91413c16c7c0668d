"""Bias and variance of the course's estimators, and what least squares implies about residuals."""

from workings import *

sheet = Sheet("Properties of estimators", "Bias, variance and mean squared error")

sheet.section("A random sample")

sample = Model(r"E(Y_i) = \mu", r"Var(Y_i) = \sigma^2")

mean = sheet.problem("The sample mean", r"Estimate $\mu$ from $n$ observations by their mean.", sample)
mean.part("Is it unbiased?", solution=(bias := sample.bias(r"\bar Y", of=r"\mu")))
mean.part("Find its variance.", solution=sample.variance(r"\bar Y", using=[bias]))

weighted = r"W = \frac{\sum_{i=1}^n w_i Y_i}{\sum_{i=1}^n w_i}"
weights = sheet.problem("A weighted mean", f"Give observation $i$ a fixed weight, and let ${weighted}$.", sample)
weights.part("Find the bias.", solution=(bias := sample.bias(weighted, of=r"\mu")))
weights.part("Find the variance.", solution=sample.variance(weighted, using=[bias]))

shrunk = r"T = \frac{1}{n + 1} \sum_{i=1}^n Y_i"
sheet.problem(
    "Trading bias for variance",
    rf"Find the mean squared error of ${shrunk}$ as an estimator of $\mu$.",
    sample,
    solution=sample.mse(shrunk, of=r"\mu"),
)

squares = r"\sum_{i=1}^n (Y_i - \bar Y)^2"
divisor = sheet.problem("Why the sample variance divides by $n - 1$", r"Now estimate $\sigma^2$.", sample)
divisor.part(
    "Find the bias with the divisor $n$.", solution=(bias := sample.bias(rf"V = \frac1n {squares}", of=r"\sigma^2"))
)
divisor.part(
    "Find it with the divisor $n - 1$.",
    solution=sample.bias(rf"S^2 = \frac{{1}}{{n-1}} {squares}", of=r"\sigma^2", using=[bias]),
)

sheet.section("Least squares")

line = minimize(r"\sum_{i=1}^n (Y_i - b_0 - b_1 X_i)^2", over=["b_0", "b_1"])
through_origin = minimize(r"\sum_{i=1}^n (Y_i - b X_i)^2", over="b")
errors = ["E(u_i) = 0", r"Var(u_i) = \sigma^2"]

model = Model(r"Y_i = \beta X_i + u_i", *errors)
origin = sheet.problem("The slope through the origin", "The true line has no intercept.", model)
origin.part(
    "Is the least-squares slope unbiased?", solution=(bias := model.bias(through_origin.estimator("b"), of=r"\beta"))
)
origin.part("Find its variance.", solution=model.variance(through_origin.estimator("b"), using=[bias]))

model = Model(r"Y_i = \beta_0 + \beta_1 X_i + u_i", *errors)
slope = sheet.problem("The slope with an intercept", "Both the true line and the fitted one have an intercept.", model)
slope.part("Is the least-squares slope unbiased?", solution=(bias := model.bias(line.estimator("b_1"), of=r"\beta_1")))
slope.part("Find its variance.", solution=model.variance(line.estimator("b_1"), using=[bias]))

coefficients = minimize(r"(\mathbf y - \mathbf X \mathbf b)'(\mathbf y - \mathbf X \mathbf b)", over="b").estimator("b")
model = Model(
    r"\mathbf y = \mathbf X \boldsymbol\beta + \mathbf u",
    r"E(\mathbf u \mid \mathbf X) = 0",
    r"Var(\mathbf u \mid \mathbf X) = \sigma^2 \mathbf I",
)
several = sheet.problem("Several regressors", "The errors are uncorrelated and equally variable.", model)
several.part(
    "Are the least-squares coefficients unbiased?", solution=(bias := model.bias(coefficients, of=r"\boldsymbol\beta"))
)
several.part("Find their variance matrix.", solution=model.variance(coefficients, using=[bias]))

model = Model(r"Y = \beta_0 + \beta_1 X + \beta_2 Z + u", "Cov(X, u) = 0")
sheet.problem(
    "An omitted variable",
    "A regression of $Y$ on $X$ leaves $Z$ out. What does its slope estimate?",
    model,
    solution=model.slope("Y", on="X"),
)

residuals = sheet.problem("Residuals and sums of squares", "A line is fitted by least squares.")
residuals.part("What do the first-order conditions say about the residuals?", solution=(orthogonal := line.residuals()))
residuals.part("Split the total sum of squares in two.", solution=line.decomposition(using=[orthogonal]))
