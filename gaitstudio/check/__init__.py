"""Measures a finished walk from its motion, its skin and the terrain's triangles. It shares no code with the solver."""
