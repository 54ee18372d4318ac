"""Sliding tiles: any width and height to 25 cells, and any goal."""
