"""Builds a creature to walk: a trunk, any number of legs, and a skin."""
