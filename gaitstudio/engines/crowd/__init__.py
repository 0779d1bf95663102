"""Several actors among each other: keeping out of the way, and following."""
