"""The statistical model: symbols, support, log-density, parameter space and sample statistics."""
