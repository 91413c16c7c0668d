# ruff: noqa: F403, F405
from workings import *

sheet = Sheet("Week 1")

# Text is plain, with mathematics between dollar signs. What follows a part's question is its solution.
X = Discrete({0: 0.2, 1: 0.5, 3: 0.3})
mean = E(X)
calls = sheet.problem("Calls", "The number of calls $X$ in a minute has this distribution.", X)
calls.part(r"Find $P(X \ge 1)$.", P(X >= 1), points=1)
calls.part("Find the mean.", mean, points=2)
calls.part("Find the variance.", Var(X, using=[mean]), points=3)

# These data are drawn, so "workings build --variants 30" gives each student other numbers.
fit = ols(**random_data())
sheet.problem("Practice", "Fit a line to the scores $Y$ and the hours of practice $X$.", fit, points=4)
