"""Depth-first search in memory. Begin with search.py."""
