"""Hands that hold places, rails, props and each other, over a finished walk."""
