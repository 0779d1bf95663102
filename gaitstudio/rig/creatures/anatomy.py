"""Where a creature's joints are. Lengths are in legs; it faces -Y, with its left at +X."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.maths.arrays import UP, Floats, distance_along, level_direction, unit
from gaitstudio.rig.creatures.design import Design, Trunk

AHEAD = np.array([0.0, -1.0, 0.0])
SPRAWLED = 0.3  # with more sprawl than this the knees point outwards, and the legs end in points
WIDEST_ANGLE = np.radians(60)  # between the vertical and the line from hip to foot
ANKLE_HEIGHT, TOE_LENGTH = 0.07, 0.09
SEGMENT_SHARES = {2: (0.47, 0.53), 3: (0.33, 0.38, 0.29), 4: (0.22, 0.3, 0.28, 0.2)}


@dataclass(frozen=True, eq=False)
class Anatomy:
    centre: Floats  # of the trunk, at the height of the hips
    half_length: float
    half_width: float
    legs: list[Floats]  # each (joints, 3), from hip to foot
    toes: list[Floats] | None


def anatomy_of(design: Design) -> Anatomy:
    sprawled, pairs = design.sprawl > SPRAWLED, design.legs // 2
    lean, slack = design.sprawl * WIDEST_ANGLE, 0.9 - 0.2 * design.sprawl
    bones = np.array(SEGMENT_SHARES[design.segments]) * (1.0 if sprawled else 1 - np.hypot(ANKLE_HEIGHT, TOE_LENGTH))
    chord, ankle = slack * bones.sum(), 0.0 if sprawled else ANKLE_HEIGHT
    centre = UP * (chord * np.cos(lean) + ankle)
    half_width = 0.27 if design.trunk is Trunk.BUILDING else 0.15

    if design.legs % 2:
        half_length = half_width = max(half_width, (0.045 if sprawled else 0.11) * design.legs)
        outwards = [level_direction(np.pi / 2 + 2 * np.pi * index / design.legs) for index in range(design.legs)]
        hips = [centre + half_width * direction for direction in outwards]
    else:
        half_length = (pairs - 1) * (0.16 if sprawled else 0.45 if pairs == 2 else 0.36)
        rows = np.linspace(1, -1, pairs) if pairs > 1 else np.zeros(1)
        fan = np.radians(min(28 + 7 * pairs, 58)) * sprawled
        outwards = [np.array([side * np.cos(row * fan), -np.sin(row * fan), 0]) for row in rows for side in (1, -1)]
        hips = [centre + AHEAD * row * half_length + [side * half_width, 0, 0] for row in rows for side in (1, -1)]

    legs = []
    for hip, outward in zip(hips, outwards, strict=True):
        down = outward * np.sin(lean) - UP * np.cos(lean)
        elbow = design.legs > 2 and hip[1] < -1e-6  # the front legs of a beast bend backwards
        bulge = outward * np.cos(lean) + UP * np.sin(lean) if sprawled else AHEAD * (-1 if elbow else 1)
        bulge = unit(bulge - down * (bulge @ down))
        legs.append(hip + _folded(bones, chord, zigzag=not sprawled) @ np.array([down, bulge]))
    toes = None if sprawled else [(leg[-1] + AHEAD * TOE_LENGTH) * [1, 1, 0] for leg in legs]
    return Anatomy(centre, half_length, half_width, legs, toes)


def _folded(bones: Floats, chord: float, zigzag: bool) -> Floats:
    """(joints, 2): a chain from (0, 0) to (chord, 0), bent equally at each knee, the first towards +Y."""
    signs = (-1.0) ** np.arange(1, len(bones)) if zigzag else -np.ones(len(bones) - 1)
    directions = np.r_[0, np.cumsum(signs)]
    bends = np.linspace(0, 2.6 if zigzag else 3.0 / (len(bones) - 1), 2000)
    spans = np.abs(np.exp(1j * np.outer(bends, directions)) @ bones)
    joints = np.r_[0, np.cumsum(bones * np.exp(1j * np.interp(-chord, -spans, bends) * directions))]
    joints *= chord / joints[-1]
    return np.column_stack([joints.real, joints.imag])


def leg_radius(design: Design, leg: Floats) -> Floats:
    """The thickness at each of its joints."""
    along = distance_along(leg)
    ends = (0.042, 0.016) if design.sprawl > SPRAWLED else (0.075, 0.03)
    return np.interp(along / along[-1], [0, 1], ends) * design.thickness
