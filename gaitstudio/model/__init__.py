"""The immutable project. Metres, Z up, radians, float frames."""
