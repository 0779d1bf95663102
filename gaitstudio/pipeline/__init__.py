"""Chains the engines into results that can be shown and baked."""
