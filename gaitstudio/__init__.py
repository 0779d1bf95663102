"""Gait Studio: a curve and keyframe editor for making characters walk."""

__version__ = "0.1.0"
