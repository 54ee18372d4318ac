"""The check of a stored proof, for `verify`."""
