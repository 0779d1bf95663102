"""Finds a way through a set. Only `grid` and what builds on it import scipy, so a clear path never loads it."""
