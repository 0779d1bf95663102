"""Cycle extraction: from any clip with steps in it to one closed, typed cycle on the spot."""
