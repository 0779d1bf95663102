"""Slide removal: locks each foot through its contacts."""
