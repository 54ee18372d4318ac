"""The check of a stored proof, for `verify`. Begin with closure.py."""
