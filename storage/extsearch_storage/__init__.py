"""Piles of packed records and JSON documents in LMDB. It knows no search and no puzzle."""
