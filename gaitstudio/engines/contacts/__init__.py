"""Decides when each foot is down."""
