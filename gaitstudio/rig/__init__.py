"""Legs, foot controls, inverse kinematics and the ground."""
