"""Finds where the animator's own captures suit a path better than the cycles do."""
