"""Decides when and where each leg of an unanimated rig steps."""
