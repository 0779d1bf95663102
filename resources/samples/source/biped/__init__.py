"""The sample biped, made by make_biped.py. It faces -Y, with its left side towards +X; lengths are in metres."""
