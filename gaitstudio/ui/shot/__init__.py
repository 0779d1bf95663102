"""A walk in its own time: waypoints, gaits, layers, feet and speed, as lanes on the time axis."""
