"""Curves, positions and paths as tables."""
