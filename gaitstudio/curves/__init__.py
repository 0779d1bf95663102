"""Keyframe curves that evaluate as Blender's do."""
