"""Functions from a project, or a part of one, to its edited copy."""
