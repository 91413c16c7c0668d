# ruff: noqa: F403, F405
from workings import *

sheet = Sheet("Problem set 1")
sheet.section("Moments")

X = Discrete({-2: 0.25, 0: 0.5, 4: 0.25})
mean = E(X)
payoff = sheet.problem("An investment", "The payoff $X$ has this distribution.", X)
payoff.part("Find $E(X)$.", mean, points=2)
payoff.part("Find the variance.", Var(X, using=[mean]), points=3)
payoff.part("Is the mean the likeliest payoff?", mode(X), "No: the mean is not even a possible value.")

sheet.problem("Study hours", "Fit a line to these data.", ols(y=[52, 53, 55, 56], x=[1, 2, 3, 4]), points=5)

T = Normal(30, sd=4)
bus = sheet.problem("The bus", "The journey takes $T$ minutes.", T)
bus.part("How often does it take over 36 minutes?", P(T > 36), points=2)
bus.part("Within what time do 95% of journeys end?", quantile(T, 0.95), points=2)
