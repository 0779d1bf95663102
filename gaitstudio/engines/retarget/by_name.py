"""Copies a clip between skeletons of one build, joint by joint by name. Axes, rest pose and size may differ."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, dot, length, unit
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves, sample_clip
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.followers import follow_ik_bones, ik_bones
from gaitstudio.rig.hands import relax_fingers
from gaitstudio.rig.pose import solve_clip, solved_pose
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.soles import foot_joints

PREFIX_SHARE = 0.6  # of a skeleton's names; above a half, so that "Left" is never taken for a prefix
SAME_AXES = np.cos(np.radians(5))  # most bones lie this near the same local direction in skeletons of one family
OTHER_POSE = np.cos(np.radians(20))  # within a family, more than this is an A pose against a T, and less is build
STILL = 1e-4  # of the skeleton's size: a joint that strays less from its parent keeps the open rig's bone length
MIN_MATCHED_SHARE = 0.8  # of the smaller skeleton; exporters add and drop end joints
SAME_BONE_LEGS, POSED_BONE_LEGS = 0.002, 0.04
STANDING_SHARE = 0.15  # of the frames, at least, have a foot flat on the floor, even in a run
MAX_FLOOR_GAP_LEGS = 0.15  # a clip that stands higher or lower than this is on a ledge or a ladder


def match_joints(ours: Sequence[str], theirs: Sequence[str]) -> dict[int, int]:
    """For each of our joints that has one, theirs: by exact name, then without namespace, then without prefix."""
    matches: dict[int, int] = {}
    for our_keys, their_keys in zip(_spellings(ours), _spellings(theirs), strict=True):
        taken = set(matches.values())
        free = {key: joint for joint, key in reversed(list(enumerate(their_keys))) if key and joint not in taken}
        for joint, key in enumerate(our_keys):
            if joint not in matches and key in free:
                matches[joint] = free.pop(key)
    return dict(sorted(matches.items()))


def _spellings(names: Sequence[str]) -> list[list[str]]:
    bare = [re.sub(r"[\W_]", "", re.split(r"[:|]", name)[-1]).casefold() for name in names]
    prefixes = Counter(name[:size] for name in bare for size in range(1, len(name)))
    shared = [prefix for prefix, count in prefixes.items() if count > max(PREFIX_SHARE * len(names), 1)]
    prefix = max(shared, key=len, default="")
    return [list(names), bare, [name.removeprefix(prefix) for name in bare]]


def is_identical(source: Rig, rig: Rig) -> bool:
    """Whether curves mean the same on both."""
    ours, theirs = rig.skeleton, source.skeleton
    parts = ("parents", "rest_location", "rest_rotation", "rest_scale")
    same = ours.names == theirs.names and (source.legs, source.body, source.root) == (rig.legs, rig.body, rig.root)
    return same and all(np.allclose(getattr(ours, part), getattr(theirs, part), atol=1e-6) for part in parts)


def has_same_build(source: Rig, rig: Rig) -> bool:
    """Whether nearly all joints match by name, the legs among them, with bones in one proportion."""
    ours, theirs = rig.skeleton, source.skeleton
    matches = match_joints(ours.names, theirs.names)
    if len(matches) < MIN_MATCHED_SHARE * min(len(ours), len(theirs)):
        return False
    if not all(joint in matches for leg in rig.legs for joint in (*leg.chain, leg.foot)):
        return False
    free = {rig.body, *carried_joints(rig)}  # they may rest anywhere
    pairs = [
        (joint, parent) for joint in matches if (parent := int(ours.parents[joint])) in matches and joint not in free
    ]
    our_points, their_points = rest_matrices(ours)[:, :3, 3], rest_matrices(theirs)[:, :3, 3]
    our_bones = np.array([length(our_points[a] - our_points[b]) for a, b in pairs])
    their_bones = np.array([length(their_points[matches[a]] - their_points[matches[b]]) for a, b in pairs])
    if not pairs:
        return False
    # A file of clips may rest in one of its frames, with the spine stretched and the face moved. Limbs must be exact.
    limbs = [joint for leg in rig.legs for joint in (*leg.chain, *foot_joints(leg))]
    exact = np.isin([joint for joint, _ in pairs], [*limbs, *(j for arm in body_parts(rig).arms for j in arm.chain)])
    exact |= not exact.any()
    scaled = their_bones * our_bones[exact].sum() / max(their_bones[exact].sum(), TINY)
    return bool((np.abs(our_bones - scaled) < np.where(exact, SAME_BONE_LEGS, POSED_BONE_LEGS) * rig.leg_length).all())


def copy_by_name(clip: Clip, source: Rig, rig: Rig, matches: dict[int, int]) -> Clip:
    """The source's clip as curves on the rig's joints. Joints without a match rest; plain curves carry over."""
    ours, theirs = rig.skeleton, source.skeleton
    our_rest, their_rest = rest_posing(ours), rest_posing(theirs)
    above = {joint: next((a for a in ours.ancestors(joint) if a in matches), -1) for joint in matches}
    bones = [joint for joint in matches if above[joint] >= 0]
    our_bones = {joint: _bone(our_rest, above[joint], joint)[0] for joint in bones}
    their_bones = {joint: _bone(their_rest, matches[above[joint]], matches[joint])[0] for joint in bones}
    bones = [joint for joint in bones if min(length(our_bones[joint]), length(their_bones[joint])) > TINY]
    ratio = float(np.median([length(our_bones[j]) / length(their_bones[j]) for j in bones])) if bones else 1.0
    agreement = [dot(unit(our_bones[joint]), unit(their_bones[joint])) for joint in bones]
    same_axes = not bones or np.median(agreement) > SAME_AXES

    # The constant turn, in each source joint's own space, that gives our joint's axes.
    offsets: dict[int, Floats] = {}
    aligned = {-1: quat.from_yaw(_facing_gap(our_rest, their_rest, matches))}
    for joint, other in matches.items():
        our_axes, their_axes = our_rest.world(joint).rotation[0], their_rest.world(other).rotation[0]
        offset = quat.multiply(quat.inverse(their_axes), quat.multiply(aligned[above[joint]], our_axes))
        offset = quat.IDENTITY if same_axes else offset
        below = [child for child in bones if above[child] == joint]
        if len(below) == 1 and joint != rig.root:
            ours_along, theirs_along = unit(quat.rotate(offset, our_bones[below[0]])), unit(their_bones[below[0]])
            if not same_axes or dot(ours_along, theirs_along) < OTHER_POSE:
                offset = quat.multiply(quat.between(ours_along, theirs_along), offset)
        offsets[joint] = offset
        aligned[joint] = quat.multiply(quat.multiply(their_axes, offset), quat.inverse(our_axes))

    played = solve_clip(source, clip)
    moving, posing = Posing(theirs, played), Posing(ours, _scaled_rest(ours, theirs, played, matches, same_axes))
    trunk = set() if rig.body is None else {rig.body, *ours.ancestors(rig.body)}
    # A body without a match, such as a control above the hips, goes along with the hips, or it would not travel.
    hips = None
    if rig.body is not None and rig.body not in matches:
        hips = next((joint for joint in ours.descendants(rig.body) if joint in matches), None)
    for joint, other in matches.items():
        placed, parent, position = moving.world(other), above[joint], None
        if parent < 0:
            position = placed.position * ratio
        elif (
            joint in trunk
            or np.ptp(_bone(moving, matches[parent], other), axis=0).max() * ratio > STILL * rig.leg_length
        ):
            position = (
                posing.world(parent).position + (placed.position - moving.world(matches[parent]).position) * ratio
            )
        posing.place(joint, position, quat.multiply(placed.rotation, offsets[joint]))
    joints = list(matches)
    if rig.body is not None and hips is not None:
        _carry_along(posing, our_rest, rig.body, hips, [j for j in ours.descendants(rig.body) if j in matches])
        joints.append(rig.body)
    for leg in rig.legs:
        if leg.target is not None and leg.target not in matches:  # or IK would pull the foot back to its rest
            posing.place(leg.target, *posing.world(leg.foot)[:2])
            joints.append(leg.target)
    if astray := ik_bones(rig).keys() - matches.keys():
        follow_ik_bones(rig, posing)
        joints += sorted(astray)
    for arm in body_parts(rig).arms:
        lacking = [finger for finger, own in arm.fingers.items() if matches.keys().isdisjoint(own)]
        relax_fingers(rig, posing, arm, lacking)
        joints += [joint for finger in lacking for joint in arm.fingers[finger]]
    curves = motion_curves(ours, posing.motion(), joints) | {name: clip.curves[name] for name in clip.plain_channels}
    return Clip(clip.name, curves, clip.start, clip.end, clip.fps, markers=clip.markers)


def on_floor_of(rig: Rig, clip: Clip, other: Clip) -> Clip:
    """Raised or lowered so that its feet stand as high as the other clip's. Each capture has a floor of its own."""
    if not rig.legs:
        return clip
    feet, carried = [foot_joints(leg) for leg in rig.legs], carried_joints(rig)

    def standing_height(each: Clip) -> float:
        posing = solved_pose(rig, each, joints=[])
        heights = [np.mean([posing.world(joint).position[:, 2] for joint in foot], axis=0) for foot in feet]
        return float(np.quantile(np.min(heights, axis=0), STANDING_SHARE))

    rise = standing_height(other) - standing_height(clip)
    if abs(rise) > MAX_FLOOR_GAP_LEGS * rig.leg_length:
        return clip
    posing = Posing(rig.skeleton, sample_clip(rig.skeleton, clip, joints=carried))
    for joint in carried:
        posing.place(joint, posing.world(joint).position + rise * UP)
    return clip.with_curves(motion_curves(rig.skeleton, posing.motion(), carried))


def _carry_along(posing: Posing, rest: Posing, body: int, hips: int, staying: list[int]) -> None:
    """Move the body as if it hung from the hips, which hang from it."""
    before = [posing.world(joint) for joint in staying]
    now, was = posing.world(hips), rest.world(hips)
    turn = quat.multiply(now.rotation, quat.inverse(was.rotation))
    place = now.position + quat.rotate(turn, rest.world(body).position - was.position)
    posing.place(body, place, quat.multiply(turn, rest.world(body).rotation))
    for joint, placed in zip(staying, before, strict=True):
        posing.place(joint, placed.position, placed.rotation)


def _bone(posing: Posing, parent: int, child: int) -> Floats:
    """(frames, 3): from the parent to the child, in metres along the parent's axes."""
    start = posing.world(parent)
    return quat.rotate(quat.inverse(start.rotation), posing.world(child).position - start.position)


def _facing_gap(ours: Posing, theirs: Posing, matches: dict[int, int]) -> float:
    """The quarter turn about Z that best lays our rest pose on theirs."""
    our_plan = np.array([ours.world(joint).position[0] for joint in matches]) @ [1, 1j, 0]
    their_plan = np.array([theirs.world(joint).position[0] for joint in matches.values()]) @ [1, 1j, 0]
    gap = np.angle(np.vdot(our_plan - our_plan.mean(), their_plan - their_plan.mean()))
    return float(np.round(gap / (np.pi / 2)) * np.pi / 2)


def _scaled_rest(ours: Skeleton, theirs: Skeleton, played: Motion, matches: dict[int, int], same_axes: bool) -> Motion:
    """Our rest pose on each frame, with the source's squash and stretch."""
    rest = sample_clip(ours, Clip("", fps=played.fps), played.frames)
    scale = rest.scale.copy()
    for joint, other in matches.items():
        stretch = played.scale[:, other] / np.where(theirs.rest_scale[other] == 0, 1.0, theirs.rest_scale[other])
        scale[:, joint] *= stretch if same_axes else np.cbrt(stretch.prod(axis=1, keepdims=True))
    return replace(rest, scale=scale)
