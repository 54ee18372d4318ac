"""Gaps (SuperPuzz, Montana) solitaire."""
