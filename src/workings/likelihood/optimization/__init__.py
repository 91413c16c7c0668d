"""The global maximum of a likelihood on data, where no closed form gives it."""
