"""Which way a figure faces, and so which leg is which."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from gaitstudio.maths.arrays import TINY, UP, Floats, cross, length, level_direction, unit
from gaitstudio.rig.recognition import names
from gaitstudio.rig.recognition.figure import Figure
from gaitstudio.rig.recognition.limbs import FoundLeg

USUAL_FORWARD = -np.pi / 2  # glTF's +Z
MIRROR_JOINTS = 80  # enough to find the plane of symmetry
SNAP_RADIANS = np.radians(15)  # a rig this near to an axis was built along it, and is caught in mid-stride
MAX_TWIST_RADIANS = np.radians(45)  # of the hips against the shoulders
MIDLINE_SHARE = 0.1  # of the widest foot's offset


def find_forward(figure: Figure, limbs: Sequence[FoundLeg], body: int, travel: Floats | None) -> float:
    """The angle from +X. `travel` is the way that a forward walk goes, if there is one."""
    ahead = cross(_across(figure, limbs), UP)
    if sum(weight * np.clip(clue @ ahead, -1, 1) for weight, clue in _clues(figure, limbs, body, travel)) < 0:
        ahead = -ahead
    return snapped_to_axis(float(np.arctan2(ahead[1], ahead[0])))


def snapped_to_axis(angle: float) -> float:
    """The nearest axis, if the angle is close to one."""
    square = round(angle / (np.pi / 2)) * np.pi / 2
    return square if abs(angle - square) < SNAP_RADIANS else angle


def squared_by_shoulders(forward: float, shoulders: Floats) -> float:
    """The axis that the (2, 3) shoulders face, if only the hips are turned from it, as in a boxer's stance."""
    across = shoulders[0] - shoulders[1]
    if not across[:2].any() or _is_on_axis(forward):
        return forward
    twist = (np.arctan2(-across[0], across[1]) - forward + np.pi / 2) % np.pi - np.pi / 2
    chest = snapped_to_axis(float(forward + twist))
    return chest if _is_on_axis(chest) and abs(twist) < MAX_TWIST_RADIANS else forward


def _is_on_axis(angle: float) -> bool:
    return bool(abs(np.sin(2 * angle)) < TINY)


def turn_between(before: Floats, after: Floats) -> float:
    """The turn about Z that best takes one set of (points, 3) to the other."""
    a, b = ((points - points.mean(axis=0)) @ np.array([1, 1j, 0]) for points in (before, after))
    return float(np.angle(np.vdot(a, b)))


def _level(vector: Floats) -> Floats:
    return vector * [1.0, 1.0, 0.0]


def _across(figure: Figure, limbs: Sequence[FoundLeg]) -> Floats:
    """The normal of the plane in which the figure is most nearly its own mirror image."""
    hips = _level(figure.points[[(limb.chain or limb.joints)[0] for limb in limbs]])
    feet = _level(figure.points[[limb.foot for limb in limbs]])
    toes = _level(figure.points[[limb.joints[-1] for limb in limbs]]) - feet
    if not any(limb.chain for limb in limbs) and length(toes.sum(axis=0)) > TINY:  # feet without hips may be anywhere
        return unit(cross(UP, toes.sum(axis=0)))
    if len(limbs) == 2 and length(hips[0] - hips[1]) > 0.05 * length(feet[0] - feet[1]) + TINY:
        return unit(hips[0] - hips[1])
    pairs = [unit(a - b) for places in (hips, feet) for a, b in combinations(places[:6], 2) if length(a - b) > TINY]
    normals = np.array([[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], *pairs])
    points = figure.points[figure.kept] - hips.mean(axis=0)
    sample = points[:: len(points) // MIRROR_JOINTS + 1]
    mirrored = sample - 2 * (normals @ sample.T)[..., None] * normals[:, None]
    squares = (sample**2).sum(axis=1)[:, None] + (points**2).sum(axis=1) - 2 * mirrored @ points.T
    errors = np.sqrt(np.maximum(squares.min(axis=2), 0)).mean(axis=1)
    # A creature that is the same all round has many such planes: take the first, which is the usual one.
    return normals[np.argmax(errors <= errors.min() + 1e-4 * np.ptp(points))]


def _clues(figure: Figure, limbs: Sequence[FoundLeg], body: int, travel: Floats | None) -> list[tuple[float, Floats]]:
    """Weights, and vectors that point forwards with a length of 1 or more when they are sure."""
    points = figure.points
    feet = points[[limb.foot for limb in limbs]]
    size = max(np.mean([np.ptp(figure.extent(limb.joints), axis=0).max() for limb in limbs]), TINY)
    toes = [figure.extent(limb.joints[limb.joints.index(limb.foot) :]).mean(axis=0) for limb in limbs]
    clues = [(0.5, level_direction(USUAL_FORWARD)), (3.0, (toes - feet).mean(axis=0) / (0.04 * size))]
    if travel is not None:
        clues.append((2.5, travel))

    def named(vocabulary: frozenset[str], joints: Sequence[int]) -> Floats:
        found = [joint for joint in joints if figure.words(joint) & vocabulary]
        return unit(_level(points[found].mean(axis=0) - feet.mean(axis=0))) if found else np.zeros(3)

    ankles = [limb.foot for limb in limbs]
    clues.append((0.4, cross(named(names.LEFT, ankles) - named(names.RIGHT, ankles), UP) * 2))
    if len(limbs) <= 2:
        for limb in limbs:
            if len(limb.chain) > 1:
                knee = points[limb.chain[1]] - (points[limb.chain[0]] + points[limb.foot]) / 2
                clues.append((0.5, knee / (0.03 * size)))
        return clues
    in_legs = [joint for limb in limbs for joint in limb.joints]
    trunk = np.setdiff1d(np.flatnonzero(figure.kept), in_legs).tolist() or [body]
    return [
        *clues,
        (4.0, named(names.FRONT | names.ARM, in_legs) - named(names.BACK, in_legs)),
        (3.0, named(names.HEAD, trunk) - named(names.TAIL, trunk)),
        (1.0, (feet.mean(axis=0) - points[body]) / (0.2 * size)),  # rigs grow from the hips
        (0.7, (points[trunk[points[trunk, 2].argmax()]] - feet.mean(axis=0)) / size),  # and heads are held high
    ]


def leg_names(feet: Floats, forward: float) -> list[tuple[int, str]]:
    """Each foot's index and a name from its place, front to back and left before right."""
    ahead = level_direction(forward)
    along, left = (feet - feet.mean(axis=0)) @ ahead, (feet - feet.mean(axis=0)) @ cross(UP, ahead)
    if len(feet) == 2:
        return list(zip(np.argsort(-left, kind="stable").tolist(), "lr", strict=True))
    sides = np.where(np.abs(left) <= MIDLINE_SHARE * np.abs(left).max(), "c", np.where(left > 0, "l", "r"))
    places = np.argsort(np.argsort(-along, kind="stable"))
    ranks = ((sides == sides[:, None]) & (places < places[:, None])).sum(axis=1).tolist()
    four = sorted(sides) == list("llrr")
    order = sorted(range(len(feet)), key=lambda index: (ranks[index], sides[index]))
    return [(i, f"{('front', 'back')[ranks[i]]}_{sides[i]}" if four else f"{sides[i]}{ranks[i] + 1}") for i in order]
