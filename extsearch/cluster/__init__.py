"""Searches on a Dask cluster: one spread over its workers, or many side by side."""
