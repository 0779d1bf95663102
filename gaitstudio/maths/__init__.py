"""Quaternions, transforms and signals on whole arrays."""
