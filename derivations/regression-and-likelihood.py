"""The second lecture: densities, likelihood, intervals, limits, and regression for three kinds of response."""

from workings import *

sheet = Sheet("Regression and likelihood", "Densities, estimators, intervals and generalized regression")
p, y = symbols("p y")

sheet.section("Samples and densities")

marks = summary([48, 55, 61, 64, 70, 72, 75, 78, 83, 94])
exam = sheet.problem("Summarizing an exam", "Ten students earned these marks.", marks)
exam.part("Give the mean, the standard deviation and the quartiles.", solution=marks)

X = Exponential(rate=1)
Y = (2 * X).named("Y")
doubled = sheet.problem("A density is not a probability", "A waiting time is doubled.", Y)
doubled.part("What is the chance that $Y$ takes one exact value $y$?", solution=P(Y == y))  # noqa: SIM300
doubled.part("Find the density of $Y$ from its cumulative distribution function.", solution=pdf(Y))
doubled.part(
    "A tempting shortcut treats the density of $X$ as a probability, evaluates it at $y/2$, and offers $e^{-y/2}$ as "
    "the density of $Y$. What factor has it lost?",
    solution=[
        normalizing_constant(r"e^{-y/2}", support="y > 0"),
        "Without that factor the area is not one. The shortcut only equates probabilities that are all zero, "
        "whereas cumulative probabilities carry the change of scale with them.",
    ],
)

sheet.section("Maximum likelihood")

rate = mle(r"\lambda e^{-\lambda x}", over=r"\lambda", support="x > 0")
gaps = rate.at({"x": [0.4, 1.1, 2.5, 0.7, 3.3]}, using=[rate])
calls = sheet.problem("A regular likelihood", "The minutes between calls to a help desk have this density.", rate)
calls.part(r"Derive the maximum likelihood estimator of $\lambda$, and the Fisher information.", solution=rate)
calls.part("Estimate it from five such gaps.", given=gaps, solution=gaps)
calls.part(
    r"Could the formula of an estimator contain $\lambda$?",
    solution=(
        "No. An estimator is a statistic: a function of the data alone, which can be worked out without knowing "
        "the parameter. The same goes for the ends of a confidence interval."
    ),
)

ceiling = mle(r"\frac{1}{\theta}", over=r"\theta", support=r"0 \le x \le \theta")
pauses = ceiling.at({"x": [2.1, 7.4, 3.8, 6.2, 0.9]}, using=[ceiling])
song = sheet.problem(
    "A support that depends on the parameter",
    r"A wren pauses between songs for a time that is spread evenly up to an unknown limit $\theta$.",
    ceiling,
)
song.part(r"Derive the maximum likelihood estimator of $\theta$.", solution=ceiling)
song.part("Estimate it from five pauses, and draw the likelihood.", given=pauses, solution=pauses)
song.part(
    "Why must the indicator be a factor, and not an exponent?",
    solution=(
        "One impossible observation has to make the whole likelihood zero. A factor of zero does that. An exponent of "
        "zero turns its base into one, or is undefined where the base is zero as well."
    ),
)

floor = mle(r"\lambda e^{-\lambda (x - \theta)}", over=[r"\theta", r"\lambda"], support=r"x \ge \theta")
sheet.problem(
    "A shifted exponential",
    r"A second bird rests for at least $\theta$ seconds, and then for an exponential time. Estimate both parameters.",
    floor,
    solution=floor,
)

sheet.section("Intervals and limits")

sheet.problem(
    "An exact interval for a Gamma rate",
    r"Twelve repairs took 4.5 hours on average. Each time is Gamma, with shape 3 and an unknown rate $\lambda$. "
    r"Find a 95% confidence interval for $\lambda$, and check that it behaves as an interval should.",
    solution=rate_interval(mean=4.5, n=12, shape=3),
)

sheet.problem(
    "An interval for a mean",
    "Sixteen bags of flour weigh 502 grams on average, with a sample standard deviation of 6 grams. "
    "Find a 95% confidence interval for the mean weight, and check it in the same way.",
    solution=t_interval(mean=502, sd=6, n=16),
)

sheet.problem(
    "The same, with a known standard deviation",
    "Repeat the last problem, taking 6 grams to be the standard deviation of all bags.",
    solution=z_interval(mean=502, sd=6, n=16),
)

Y = Exponential(rate=2)
mean = E(Y)
variance = Var(Y, using=[mean])
limit = sheet.problem("The limit and the approximation", "Service times, in hours, are independent.", Y)
limit.part("Find the mean and the variance of one of them.", solution=[mean, variance])
limit.part(
    "State the limiting distribution of the sample mean, and its approximate distribution in a large sample.",
    solution=central_limit(Y, using=[mean, variance]),
)
limit.part(
    "Approximate the chance that 50 service times average more than 0.6 hours, and compare it with the exact one.",
    solution=normal_approximation(sample_mean(Y, 50) > 0.6, using=[mean, variance]),
)

sheet.section("Linear regression")

line = Model(r"Y = \beta_0 + \beta_1 X + \epsilon", r"E(\epsilon \mid X) = 0")
setting = sheet.problem("What a regression describes", "Both the regressor and the error are random.", line)
setting.part("Find the mean of $Y$ given $X$.", solution=line.expectation("Y"))
setting.part(
    "What else can be asked of $Y$ given $X$, and what if $Y$ is not continuous?",
    solution=(
        "Any feature of the conditional distribution, such as a quantile. A response of zeros and ones leads to "
        "logistic regression, and a count to Poisson regression."
    ),
)

gaussian = gaussian_regression(r"\theta_0 + \theta_1 X", over=[r"\theta_0", r"\theta_1"])
normal = sheet.problem(
    "Gaussian regression",
    "Given its regressor, each response is Normal. Nothing is supposed about the distribution of the regressor.",
    gaussian,
)
normal.part("Find the distribution of the error given the regressor. Are the two independent?", solution=gaussian.error)
normal.part("Show that maximum likelihood gives the least-squares line, and estimate the variance.", solution=gaussian)

fit = ols(y=[3, 4, 8, 7, 13], x=[1, 2, 3, 4, 5])
residuals = sheet.problem("Errors and residuals", "Five pairs are observed.", fit)
residuals.part("Fit the line, and draw its residuals.", solution=fit)
residuals.part(
    "Why does the figure show residuals, and not errors?",
    solution=(
        "An error is measured from the true line, which is unknown, so it cannot be observed. "
        "A residual is measured from the fitted line, so it can."
    ),
)

origin = Model(r"Y = \theta X + \epsilon", r"Cov(X, \epsilon) = 0")
population = sheet.problem("The slope of the population", "Drop the intercept.", origin)
population.part(r"Express $\theta$ in moments of $X$ and $Y$.", solution=origin.slope("Y", on="X"))

sheet.problem(
    "Its estimator through the origin",
    r"If both variables have mean zero, no intercept is needed. Find the least-squares estimator of $\theta$.",
    solution=minimize(r"\sum_{j=1}^n (Y_j - \theta X_j)^2", over=r"\theta"),
)

sheet.problem(
    "Its estimator from centred data",
    "Otherwise, measure each variable from its sample mean. Find the estimator, and compare it with the slope of "
    "the population.",
    solution=[
        minimize(r"\sum_{j=1}^n \left[(Y_j - \bar Y) - \theta (X_j - \bar X)\right]^2", over=r"\theta"),
        r"This is the sample covariance over the sample variance. It changes from sample to sample, so it is the "
        r"estimator $\hat\theta$, and not the parameter $\theta$ itself.",
    ],
)

sheet.section("Binary responses and counts")

Y = Bernoulli(p)
binary = sheet.problem(
    "The mean of a binary response",
    "A response of zeros and ones can only be Bernoulli. At one value of the regressor, call its chance of a one $p$.",
    Y,
)
binary.part("Find its mean.", solution=E(Y))
binary.part(
    "Why is a straight line a poor model for that mean, and what can repair it?",
    solution=(
        "The mean is a probability, and a line with any slope leaves the range from zero to one. "
        "Passing the line through a cumulative distribution function keeps it inside."
    ),
)

study = {"hours": [1, 2, 3, 4, 5, 6, 7, 8, 9, 10], "passed": [0, 0, 0, 1, 0, 1, 0, 1, 1, 1]}
logit, probit = logistic_regression("passed ~ hours", study), probit_regression("passed ~ hours", study)

X = Logistic(0, 1)
link = sheet.problem("The logit and its inverse", "The logit of a probability is the logarithm of its odds.", X)
link.part("Invert the logit.", solution=logit.link)
link.part(
    "Compare the result with the cumulative distribution function of $X$.",
    solution=[cdf(X), "Multiply top and bottom by $e^x$: it is the same function, the sigmoid."],
)

natural = mle(r"\frac{e^{\eta y}}{1 + e^{\eta}}", over=r"\eta", support=r"y \in \{0, 1\}")
sheet.problem(
    "The logit as a natural parameter",
    r"Written in its logit $\eta$, the Bernoulli mass function has a logarithm that is linear in $y$. "
    r"Show that the estimator of $\eta$ is the logit of the share of ones.",
    natural,
    solution=natural,
)

slope = mle(
    r"\left(\frac{e^{\theta x}}{1 + e^{\theta x}}\right)^y \left(\frac{1}{1 + e^{\theta x}}\right)^{1 - y}",
    over=r"\theta",
    support=r"y \in \{0, 1\}",
)
sheet.problem(
    "The logistic likelihood",
    r"Now let the logit be $\theta x$. Write down the likelihood, and try to maximize it.",
    slope,
    solution=slope,
)

passing = sheet.problem("A logit fit", "Ten students report their hours of study and whether they passed.", logit)
passing.part("With an intercept, find the likelihood, the score and the Hessian.", solution=logit.likelihood)
passing.part("Maximize the likelihood by Newton's method.", solution=logit.estimates)
passing.part("Estimate the chance of passing after 7 hours.", solution=logit.predict(7))

again = sheet.problem(
    "A probit fit", "Fit the same data with the Normal distribution in place of the logistic.", probit
)
again.part("Find the likelihood, the score and the Hessian.", solution=probit.likelihood)
again.part("Maximize the likelihood.", solution=probit.estimates)
again.part(
    "Estimate the same chance, and compare the two models.",
    solution=[
        probit.predict(7),
        "The coefficients are on different scales, but the fitted probabilities are close, as they usually are.",
    ],
)

visits = poisson_regression(
    "birds ~ feeders", {"feeders": [0, 1, 1, 2, 3, 3, 4, 5], "birds": [1, 0, 3, 2, 4, 7, 6, 12]}
)
counts = sheet.problem("A Poisson regression", "Eight gardens differ in their numbers of feeders and of birds.", visits)
counts.part("Choose a link, and invert it.", solution=visits.link)
counts.part("Find the likelihood, the score and the Hessian.", solution=visits.likelihood)
counts.part("Fit the model.", solution=visits.estimates)
