"""Unpacks a gait set: an idle and any number of cycles, blended by speed and direction with the feet in phase."""
