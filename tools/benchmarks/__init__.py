"""The commands of `tools.bench`."""
