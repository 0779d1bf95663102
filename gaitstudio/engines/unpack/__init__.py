"""Lays a cycle's keys along a path."""
