import random

from workings import Binomial, Discrete, E, Normal, P, Sheet, Var, binomial_test, ols, random_data, random_pmf

sheet = Sheet("Quiz 1", "Probability and regression", template="exam")

X = Discrete(random_pmf(3))
mean = E(X)
profit = sheet.problem("A market stall", "A day's profit $X$, in tens of dollars, has this distribution.", X)
profit.part("Find the expected profit.", solution=mean, points=2)
profit.part("Find its variance.", solution=Var(X, using=[mean]), points=3)

shots, hits = random.randint(4, 7), random.randint(2, 3)
H = Binomial(shots, random.choice(["1/2", "1/3", "2/3", "3/4"]))
question = f"An archer has $H$ hits in {shots} shots. Find the probability of {hits} or {hits + 1}."
sheet.problem("An archer", question, H, solution=P(H.between(hits, hits + 1)), points=2)

usual, spread = random.randrange(20, 50, 5), random.randint(2, 5)
low, high = usual - spread, usual + random.randint(1, 3) * spread
T = Normal(usual, sd=spread)
question = f"A bus journey takes $T$ minutes. How likely is it to take from {low} to {high}?"
sheet.problem("A journey", question, T, solution=P(T.between(low, high)), points=3)

fit = ols(**random_data(4))
sheet.problem("Fertiliser", "Fit a line to the yield $Y$ and the dose $X$ on four plots.", solution=fit, points=6)

tosses = random.randint(10, 14)
heads = tosses - random.randint(1, 3)
question = f"A coin shows {heads} heads in {tosses} tosses. At the 5% level, does it favour heads?"
sheet.problem("A coin", question, solution=binomial_test(heads, tosses, p=0.5, alternative="greater"), points=4)
