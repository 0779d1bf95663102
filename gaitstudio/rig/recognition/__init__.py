"""Reads a character from its skeleton. `legs.recognise` is the way in."""
