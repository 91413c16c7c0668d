"""The steps of the derivation of an estimator."""
