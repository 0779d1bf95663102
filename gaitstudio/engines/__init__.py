"""Unpack, contacts and leg step: pure functions, independent of each other."""
