"""Best-first search on disk. Begin with search.py."""
