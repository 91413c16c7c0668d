"""The solver. Each result records its method, which the `explanation` package converts to steps."""
