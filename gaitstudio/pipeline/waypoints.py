"""The smooth curve through a path's waypoints. A `place` on it counts in waypoints: 1.5 is between two of them."""

import numpy as np

from gaitstudio.maths.arrays import TINY, Floats, length, smoothstep, unit
from gaitstudio.model.path import RootPath, Waypoint


def visited(path: RootPath) -> tuple[Waypoint, ...]:
    return path.points + path.points[:1] if path.closed else path.points


def curve_at(path: RootPath, places: Floats) -> Floats:
    """Each piece is a cubic that leaves and arrives along the parabola through a waypoint and its neighbours."""
    points = np.array([point.position for point in visited(path)], dtype=float)
    chords = np.diff(points, axis=0)
    sizes, ways = length(chords)[:, None], unit(chords)
    before, after = np.roll(ways, 1, axis=0), ways
    gap_before, gap_after = np.roll(sizes, 1, axis=0), sizes
    slopes = (before * gap_after + after * gap_before) / (gap_before + gap_after + TINY)
    slopes = np.vstack([slopes, slopes[:1]])
    if not path.closed:
        inner = slopes[[1, -2]] if len(chords) > 1 else ways[[0, 0]]
        slopes[[0, -1]] = 1.5 * ways[[0, -1]] - 0.5 * inner
    slopes[[point.face is not None for point in visited(path)]] = 0  # a corner: it comes and goes in a straight line
    piece = np.minimum(places.astype(int), len(chords) - 1)
    t = (places - piece)[:, None]
    bulge = sizes[piece] * t * (1 - t) * ((1 - t) * slopes[piece] - t * slopes[piece + 1])
    return points[piece] + smoothstep(t) * chords[piece] + bulge
