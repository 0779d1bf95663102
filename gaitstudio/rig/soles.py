"""Finds the underside of a foot."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import UP, Floats, Ints, length, level_direction, unit
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.motion import Motion, rest_matrices, rest_motion, world_matrices, world_positions
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.model.skin import Skin
from gaitstudio.rig.posing import Posing

MAX_SINK_LEGS = 0.05  # feet that reach less far below a stated floor have only sunk into it
MAX_SKIN_HEIGHT_LEGS = 0.08  # feet whose skin comes no lower than this stand on a raised floor
MAX_JOINT_HEIGHT_LEGS = 0.3  # and the same for joints, where there is no skin
CARRIED_LEGS = 0.3  # a foot that stays this much higher than another takes no steps
MIN_THICKNESS_LEGS = 0.01
SAME_HEIGHT_LEGS = 0.003  # heights that differ by less are the same
SOLE_THICKNESS_LEGS = 0.04  # skin this near the foot's lowest skin belongs to the sole
MIN_SOLE_LEGS = 0.04  # a sole shorter than this is a point
TIP_THICKNESS_LEGS = 0.005  # the most by which a pointed foot reaches past its last joint
CONTACT_SHARE = 0.8  # heels and toes are rounded, so they touch the ground short of their ends
BARE_HEEL_SHARE, BARE_TOE_SHARE = 0.3, 0.35  # without a skin, as shares of the distance from ankle to ball
BARE_TOE_HEIGHT_LEGS, BARE_ANKLE_HEIGHT_LEGS = 0.015, 0.08  # over the floor, in people, where no skin shows it


def foot_joints(leg: Leg) -> list[int]:
    return [leg.foot, *leg.toes]


def has_loose_foot(rig: Rig, leg: Leg) -> bool:
    return bool(leg.chain) and leg.chain[-1] not in rig.skeleton.ancestors(leg.foot)


def foot_from_shin(leg: Leg, posing: Posing) -> Floats:
    """(frames, 3), along the shin's axes."""
    shin = posing.world(leg.chain[-1])
    return quat.rotate(quat.inverse(shin.rotation), posing.world(leg.foot).position - shin.position)


def floor_under(rig: Rig, flats: Sequence[tuple[Leg, Motion]], stated: float | None = 0.0) -> float:
    """The floor's height: the `stated` one, unless feet that stand flat, each in its own one-frame pose, say otherwise.

    With None the rig itself states it, so that the answer moves up and down with the rig.
    """
    size = rig.leg_length
    lows = np.array([world_positions(rig.skeleton, pose, foot_joints(leg))[..., 2].min() for leg, pose in flats])
    lowest = float(lows.min())
    stated = _own_floor(rig, [leg for leg, _ in flats], lowest) if stated is None else stated
    heights = lows[lows < lowest + CARRIED_LEGS * size] - stated
    if np.mean((heights >= -MAX_SINK_LEGS * size) & (heights <= MAX_SKIN_HEIGHT_LEGS * size)) >= 0.5:
        return stated  # one foot that dips does not lower the floor of the others
    skin = np.concatenate([_skin_of(rig, [*leg.chain, *foot_joints(leg)], pose)[:, 2] for leg, pose in flats])
    if lowest < stated:  # nothing says how far the feet were meant to sink into it
        return float(np.clip(skin.min(initial=lowest), lowest - MIN_THICKNESS_LEGS * size, lowest))
    if len(skin):
        return min(float(skin.min()), lowest) if skin.min() - stated > MAX_SKIN_HEIGHT_LEGS * size else stated
    loose_legs = not any(leg.chain for leg in rig.legs)  # their only joint is the hip
    return stated if lowest - stated <= MAX_JOINT_HEIGHT_LEGS * size or loose_legs else lowest


def _own_floor(rig: Rig, legs: list[Leg], lowest_joint: float) -> float:
    """The floor that a rig was built on: under its skin at rest, or at its root, or a sole's depth under its feet."""
    size, skin = rig.leg_length, _resting_skin(rig, tuple(legs))[:, 2]
    heights = rest_matrices(rig.skeleton)[:, 2, 3]
    feet = min(heights[foot_joints(leg)].min() for leg in legs)
    root = None if rig.root is None else float(heights[rig.root])
    if len(skin):  # claws that are dug in reach well under the root
        return root if root is not None and skin.min() + MAX_SINK_LEGS * size < root <= feet else float(skin.min())
    if any(leg.toes for leg in legs):
        return lowest_joint - BARE_TOE_HEIGHT_LEGS * size
    if not any(leg.chain for leg in legs):
        return lowest_joint - size if root is None else root
    if root is not None and MIN_SOLE_LEGS * size < feet - root <= MAX_JOINT_HEIGHT_LEGS * size:
        return root
    return lowest_joint - BARE_ANKLE_HEIGHT_LEGS * size * (len(legs) == 2)  # more legs end in points


@cached_on("rig", 4)
def _resting_skin(rig: Rig, legs: tuple[Leg, ...]) -> Floats:
    joints = [joint for leg in legs for joint in (*leg.chain, *foot_joints(leg))]
    return _skin_of(rig, joints, rest_motion(rig.skeleton))


def measure_sole(rig: Rig, leg: Leg, flat: Motion, floor: float) -> Sole:
    """A pad under each joint, a heel and a tip, for a foot that stands flat on the floor in the frame `flat`."""
    skeleton, joints, posing = rig.skeleton, foot_joints(leg), Posing(rig.skeleton, flat)
    places = {joint: posing.world(joint).position[0] for joint in joints}
    skin = _skin_of(rig, [*leg.chain, *joints], flat)[:, 2]
    if len(skin) and skin.min() > floor + SOLE_THICKNESS_LEGS * rig.leg_length:
        floor = float(skin.min())  # this foot is lifted, and would hover if its sole reached down to the others
    ankle, height = places[leg.foot], min(floor, *(place[2] for place in places.values()))
    toe = max(joints, key=lambda joint: float(length((places[joint] - ankle)[:2])))
    ball = (places[toe] - ankle) * [1, 1, 0]
    along = unit(ball) if length(ball) > MIN_SOLE_LEGS * rig.leg_length else level_direction(rig.forward)
    behind, ahead = _overhang(rig, leg, flat, ankle, ball, along)

    pads = [(joint, places[joint]) for joint in joints]
    on_its_tip = not leg.toes and ankle[2] - height < MIN_SOLE_LEGS * rig.leg_length
    if on_its_tip:
        height = max(height, ankle[2] - TIP_THICKNESS_LEGS * rig.leg_length)
    elif behind + ahead + length(ball) > MIN_SOLE_LEGS * rig.leg_length:
        # The pad under a toe is the far end of the bone before it too, so that each bone can rock from end to end.
        pads += [
            (int(skeleton.parents[joint]), places[joint]) for joint in leg.toes if skeleton.parents[joint] in joints
        ]
        pads += [(leg.foot, ankle - behind * along), (toe, places[toe] + ahead * along)]
    joints = [joint for joint, _ in pads]
    axes = {joint: posing.axes(joint)[0] for joint in places}
    offsets = np.array([np.array([*place[:2], height]) - places[joint] for joint, place in pads])
    points = transform.mapped(transform.inverted(np.array([axes[joint] for joint in joints])), offsets)
    rotation = posing.world(leg.foot).rotation[0].copy()
    return Sole(rotation, np.array(joints), points, range_on_shin(rig, leg, posing))


def range_on_shin(rig: Rig, leg: Leg, posing: Posing) -> Floats | None:
    """The corners of the box, in its shin's space, within which a foot that hangs from the root stays."""
    if not has_loose_foot(rig, leg):
        return None
    offsets = foot_from_shin(leg, posing)
    return np.array([offsets.min(axis=0), offsets.max(axis=0)])


def _overhang(rig: Rig, leg: Leg, flat: Motion, ankle: Floats, ball: Floats, along: Floats) -> tuple[float, float]:
    """How far the sole reaches behind the ankle and ahead of the last toe."""
    size, skin = float(length(ball)), _skin_of(rig, foot_joints(leg), flat)
    if not len(skin):
        has_tip = len(leg.toes) > 1
        return BARE_HEEL_SHARE * size, 0.0 if has_tip else BARE_TOE_SHARE * size
    underside = skin[skin[:, 2] <= skin[:, 2].min() + SOLE_THICKNESS_LEGS * rig.leg_length]
    reach = (underside - ankle) @ along
    return CONTACT_SHARE * max(-float(reach.min()), 0.0), CONTACT_SHARE * max(float(reach.max()) - size, 0.0)


def _skin_of(rig: Rig, joints: list[int], pose: Motion) -> Floats:
    """The world positions of the vertices that mostly follow these joints, as these joints alone would put them.

    A stray weight on a root that is left behind would draw a heel out along the whole path.
    """
    if rig.skin is None:
        return np.zeros((0, 3))
    slots, weighted = _weighted_vertices(rig.skin, frozenset(joints))
    moves = world_matrices(rig.skeleton, pose, rig.skin.slot_joints[slots].tolist())[0] @ rig.skin.inverse_bind[slots]
    return weighted @ moves[:, :3].swapaxes(1, 2).reshape(-1, 3)


@cached_on("skin", 64)
def _weighted_vertices(skin: Skin, joints: frozenset[int]) -> tuple[Ints, Floats]:
    """The joints' slots, and (vertices, 4 * slots): each vertex that mostly follows them, times its share of each."""
    own = np.isin(skin.slot_joints, list(joints))
    slots, mine = np.flatnonzero(own), (own[skin.slots] * skin.weights).sum(axis=1) > 0.5
    weights = ((skin.slots[mine, :, None] == slots) * skin.weights[mine, :, None]).sum(axis=1, dtype=float)
    points = np.column_stack([skin.vertices[mine], np.ones(len(weights))])
    shares = weights / weights.sum(axis=1, keepdims=True)
    return slots, (shares[:, :, None] * points[:, None]).reshape(len(points), 4 * len(slots))


def measure_soles(rig: Rig, motion: Motion, stated: float | None = 0.0) -> tuple[dict[str, Sole], list[int], float]:
    """Each foot's sole by control, the index of the frame on which that foot stands flat, and the floor's height.

    A foot is taken to be flat where its joints are lowest. `stated` is as for `floor_under`.
    """
    posing = Posing(rig.skeleton, motion)
    flats = [_flattest(posing, leg, _foot_height(rig, leg, posing), rig) for leg in rig.legs]
    poses = [(leg, motion.take(slice(flat, flat + 1))) for leg, flat in zip(rig.legs, flats, strict=True)]
    floor = floor_under(rig, poses, stated)
    soles = {
        leg.control: replace(
            _levelled(rig, posing, measure_sole(rig, leg, pose, floor), flat), on_shin=range_on_shin(rig, leg, posing)
        )
        for (leg, pose), flat in zip(poses, flats, strict=True)
    }
    return soles, flats, floor


def _foot_height(rig: Rig, leg: Leg, posing: Posing) -> Floats:
    """The mean of its joints. A toe that curls down through the floor makes it no flatter, but less so."""
    heights, rest = {j: posing.world(j).position[:, 2] for j in foot_joints(leg)}, rest_matrices(rig.skeleton)[:, 2, 3]
    total = np.sum(list(heights.values()), axis=0)
    for toe in leg.toes:
        if (above := int(rig.skeleton.parents[toe])) in leg.toes:
            dip = heights[above] - heights[toe] - (rest[above] - rest[toe])
            total += 2 * dip * (dip > MAX_SINK_LEGS * rig.leg_length)
    return total / len(heights)


def _levelled(rig: Rig, posing: Posing, sole: Sole, flat: int) -> Sole:
    """Raises a heel or tip that would prop up the standing foot, as it does if a toe was bent on the flat frame."""
    heights = sole_points(posing, sole)[:, :, 2]
    pads = heights[:, : len(set(sole.joints.tolist()))]
    standing = pads.max(axis=1) <= pads[flat].max() + SOLE_THICKNESS_LEGS * rig.leg_length
    below = np.maximum(np.median(pads.min(axis=1)[standing, None] - heights[standing], axis=0), 0)
    lowest_joint = min(posing.world(joint).position[flat, 2] for joint in sole.joints.tolist())
    below = np.minimum(below, max(lowest_joint - pads[flat].min(), 0) / 4)  # a sole stays under its bones
    joints, of_point = np.unique(sole.joints, return_inverse=True)
    axes = np.array([posing.axes(joint)[flat] for joint in joints.tolist()])[of_point]
    return replace(sole, points=sole.points + transform.mapped(transform.inverted(axes), below[:, None] * UP))


def _flattest(posing: Posing, leg: Leg, height: Floats, rig: Rig) -> int:
    """The frame with the most usual rotation, of those on which the foot is as good as lowest."""
    low = np.flatnonzero(height <= height.min() + SAME_HEIGHT_LEGS * rig.leg_length)
    low = low[height[low].argsort()]  # of two that are as usual, the lower
    rotations = posing.world(leg.foot).rotation[low]
    return int(low[np.abs(rotations @ quat.mean(rotations)).round(9).argmax()])


def sole_of(rig: Rig, clip: Clip, leg: Leg) -> Sole:
    """The clip's own sole for that foot, or else the one of the rest pose."""
    sole = clip.soles.get(leg.control)
    return sole if sole is not None and sole.joints[0] == leg.foot else _rest_sole(rig, leg)


@cached_on("rig", 64)
def _rest_sole(rig: Rig, leg: Leg) -> Sole:
    rest = rest_motion(rig.skeleton)
    return measure_sole(rig, leg, rest, floor_under(rig, [(each, rest) for each in {leg, *rig.legs}], None))


def sole_points(posing: Posing, sole: Sole) -> Floats:
    """(frames, points, 3) in world space."""
    points = np.empty((len(posing.world(int(sole.joints[0])).position), len(sole.joints), 3))
    for joint in set(sole.joints.tolist()) if len(points) else ():
        mine = sole.joints == joint
        points[:, mine] = transform.placed(posing.world(joint).position, posing.axes(joint), sole.points[mine])
    return points
