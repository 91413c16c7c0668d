"""Normal forms for sums, moments and matrices, and a prover that proves a claim or finds a counterexample."""
