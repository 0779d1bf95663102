"""The ground stage of a walk: raises swings over the terrain, and lowers the hips so that the feet reach."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Bools,
    Floats,
    Ints,
    cross,
    dot,
    length,
    runs,
    smoothstep,
    unit,
)
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import BODY_CONTROL, Leg, Rig
from gaitstudio.model.sampling import sample_part
from gaitstudio.rig.body import pelvis_drop, shift_body
from gaitstudio.rig.controls import FootPose, controlled_legs, foot_pose, has_control
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.ik import COMFORTABLE_REACH, STRAIGHTEST, Limb, hip_drop, limb_of
from gaitstudio.rig.overhang import with_supported_roll
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.softening import Played, SoftLeg, softened
from gaitstudio.rig.swing_clearance import clear_of_risers, clearance, planted_depth, short_of_stairs, sole_depth

DROP_SECONDS = 0.2  # the hips start to sink twice this long before they must
MIN_REACH_SHARE = 0.45  # of a straight leg: a swing comes no nearer to the hip, unless the clip itself does
MIN_OWN_REACH_SHARE = 0.75  # and then no nearer than this share of the clip's own distance
EASY_FOLDS = 0.1, 0.3, 0.6, 0.9  # of the way until a joint is shut
SWING_SECONDS = 0.1  # over which a swing is eased away from those limits
MAX_DROP_LEGS = 0.35  # a foot that needs more is reported as out of reach
MIN_FLIGHT_SECONDS = 0.2  # a shorter one shows no arc


class _Reach(NamedTuple):
    hip: Floats
    nearest: Floats  # metres from the hip to the foot
    furthest: Floats
    limb: Limb


class Fitted(NamedTuple):
    """The clip, and what has been worked out about it that solving its legs needs too."""

    clip: Clip
    posing: Posing
    feet: dict[str, FootPose]  # by control


def fit_to_ground(
    rig: Rig,
    clip: Clip,
    track: RootTrack,
    ground: Ground | None,
    planned: Clip | None = None,
    played: Played | None = None,
) -> Fitted:
    """The clip with `adjust` curves on the controls that need them. Of their keyed curves only a roll changes.

    `planned` is the clip before the user's layers, or None if she has keyed its swings herself.
    """
    frames, legs = track.frames, controlled_legs(rig, clip)
    posing, up = carried_pose(rig, clip, frames), quat.rotate(track.rotation, UP)
    feet = [foot_pose(rig, clip, posing, leg, frames) for leg in legs]
    if ground is not None:
        for index, leg in enumerate(legs):
            clip, feet[index] = with_supported_roll(rig, clip, posing, leg, feet[index], frames, ground)
    reaches = [_reach(rig, posing, leg, foot) for leg, foot in zip(legs, feet, strict=True)]
    curves, fps = dict(clip.curves), float(track.fps)
    sink: Floats = np.zeros((len(frames), 3))
    margin = 2 * round(DROP_SECONDS * fps)
    needs = [
        (hip_drop(foot.ankle - reach.hip, reach.furthest, up) * foot.held)[_with_whole_swings(foot.held, margin)]
        for reach, foot in zip(reaches, feet, strict=True)
        if reach
    ]
    supported = np.any([foot.held for foot in feet], axis=0)
    if needs and has_control(rig, clip, BODY_CONTROL):
        drop = pelvis_drop(needs, MAX_DROP_LEGS * rig.leg_length, DROP_SECONDS * fps)[margin : margin + len(frames)]
        sink = -_straight_in_flight(drop, supported, fps)[:, None] * up
    shifts: list[Floats] = []
    soft: dict[int, SoftLeg] = {}
    moves = [_moved(clip, planned, leg, frames) for leg in legs]
    for index, (foot, reach, moved) in enumerate(zip(feet, reaches, moves, strict=True)):
        shift: Floats = np.zeros((len(frames), 3))
        if reach:
            reach = reach._replace(hip=reach.hip + sink)
            raised = np.maximum(moved[:, 2], 0)
            tucked = _too_near(reach.nearest, foot.ankle - np.outer(raised, UP) - reach.hip)
            if planned is None:  # only the room that rising ground has taken is given back
                tucked = np.minimum(tucked, _ground_line(foot) - track.position[:, 2])
            shift = _within_reach(reach, foot, tucked, SWING_SECONDS * fps)
            if planned is None or raised.any():
                hers = ~foot.held & ((raised > 0) | (planned is None))
                shift += _past_the_hip(reach, foot.ankle + shift, hers, SWING_SECONDS * fps) * ~foot.held[:, None]
        own = ~moved.any(axis=1) & played.shown if played else np.zeros(len(frames), dtype=bool)
        if ground is None:
            depth = _ground_line(foot) - foot.points[..., 2].min(axis=1) - shift[:, 2]
        else:
            depth = sole_depth(foot.points + shift[:, None], foot.held, ground)
            if (aside := clear_of_risers(foot, np.where(own, depth, 0) / rig.leg_length, fps)).any():
                shift += aside
                depth = sole_depth(foot.points + shift[:, None], foot.held, ground)
                depth -= planted_depth(foot.ankle + shift, foot.held, depth, rig.leg_length, fps)
            lift = clearance(depth, foot.held, rig.leg_length)
            shift[:, 2], depth = shift[:, 2] + lift, depth - lift
        shifts.append(shift)
        if reach:
            soft[index] = SoftLeg(reach.limb, reach.hip, foot.ankle + shift, reach.furthest, foot.held, own, -depth)
    if planned is not None and has_control(rig, clip, BODY_CONTROL):
        planned_legs = [each for index, each in soft.items() if not moves[index].any()]
        if (rise := _above_folded_legs(planned_legs, list(soft.values()), fps)) is not None:
            sink, soft = sink + rise, {index: each._replace(hip=each.hip + rise) for index, each in soft.items()}
    if soft and played and has_control(rig, clip, BODY_CONTROL):
        dip, eased = softened(rig, list(soft.values()), played, fps)
        sink = sink - np.outer(_straight_in_flight(dip, supported, fps), UP)
        for index, more in zip(soft, eased, strict=True):
            shifts[index] += short_of_stairs(more, feet[index].points, shifts[index], ground, rig.leg_length)
    curves |= _adjustment(BODY_CONTROL, frames, sink)
    shift_body(rig, posing, sink)
    placed = {}
    for leg, foot, shift in zip(legs, feet, shifts, strict=True):
        curves |= _adjustment(leg.control, frames, shift)
        placed[leg.control] = foot._replace(ankle=foot.ankle + shift, points=foot.points + shift[:, None])
    return Fitted(replace(clip, curves=curves), posing, placed)


def _above_folded_legs(folding: list[SoftLeg], legs: list[SoftLeg], fps: float) -> Floats | None:
    """(frames, 3): raises the hips where a foot comes nearer than its leg folds, as far as the planted legs reach.

    A leg with one knee folds right up. One of three bones, as a dragon's or a frog's, jams much sooner.
    """
    needs = [_too_near(_folded(leg.limb), leg.ankle - leg.hip) for leg in folding if len(leg.limb.hinges) > 1]
    if not needs or np.max(needs) <= 0:
        return None
    rise = smooth_cover(np.max(needs, axis=0).clip(0), DROP_SECONDS * fps)
    excess = [(rise + hip_drop(leg.ankle - leg.hip, leg.furthest)) * leg.held for leg in legs]
    return np.outer(np.maximum(rise - pelvis_drop(excess, np.inf, DROP_SECONDS * fps), 0), UP)


def _folded(limb: Limb) -> Floats:
    """The least span short of a shut joint. A leg that curls one way gets longer again once its foot passes the hip."""
    return np.min([length(limb.span(limb.turns(np.full(len(limb.hip), fold)))) for fold in EASY_FOLDS], axis=0)


def _straight_in_flight(drop: Floats, supported: Bools, fps: float) -> Floats:
    """Nothing can push a body in the air, so the drop must not bend its arc."""
    flights, kept = runs(~supported), np.ones(len(drop), dtype=bool)
    for start, stop in flights[np.diff(flights)[:, 0] >= MIN_FLIGHT_SECONDS * fps].tolist():
        kept[max(start, 1) : min(stop, len(drop) - 1)] = False
    return np.interp(np.arange(len(drop)), np.flatnonzero(kept), drop[kept])


def held_drops(rig: Rig, clip: Clip, posing: Posing, frames: Floats) -> Floats:
    """(frames, legs): how far each hip must sink for its held foot, or could rise if negative. -inf for a free leg."""
    drops = np.full((len(frames), len(rig.legs)), -np.inf)
    for index, leg in enumerate(rig.legs):
        foot = foot_pose(rig, clip, posing, leg, frames)
        if reach := _reach(rig, posing, leg, foot):
            drops[foot.held, index] = hip_drop(foot.ankle - reach.hip, reach.furthest)[foot.held]
    return drops


def _adjustment(control: str, frames: Floats, shift: Floats) -> dict[str, Curve]:
    curves = zip(part_channels(control, "adjust"), dense_curves(frames, shift), strict=True)
    return {name: curve for name, curve in curves if np.abs(curve.values).max() > 1e-9}


def _reach(rig: Rig, posing: Posing, leg: Leg, foot: FootPose) -> _Reach | None:
    """A leg's reach; None for one that cannot bend, and slides in its socket instead."""
    if len(leg.chain) < 2:
        return None
    limb = limb_of(rig, posing, leg, foot.ankle)
    if limb.unskew is not None:  # its reach depends on its direction, which changes as the hips sink
        drop = np.maximum(hip_drop(foot.ankle - limb.hip, COMFORTABLE_REACH * limb.full_reach), 0)
        limb = limb_of(rig, posing, leg, foot.ankle + np.outer(drop, UP))
    full, own = limb.full_reach, limb.own_reach
    return _Reach(
        limb.hip,
        np.minimum(MIN_OWN_REACH_SHARE * own, MIN_REACH_SHARE * full),
        np.clip(own, COMFORTABLE_REACH * full, STRAIGHTEST * full),
        limb,
    )


def _moved(clip: Clip, planned: Clip | None, leg: Leg, frames: Floats) -> Floats:
    """(frames, 3): how far the user's layers have moved a foot. That stands, however tightly it folds the knee."""
    names = part_channels(leg.control, "location")
    if planned is None or all(clip.curves.get(name) is planned.curves.get(name) for name in names):
        return np.zeros((len(frames), 3))
    now, before = (sample_part(each, leg.control, "location", frames) for each in (clip, planned))
    return np.where(np.abs(now - before) > TINY, now - before, 0)


def _past_the_hip(reach: _Reach, ankle: Floats, raised: Bools, radius: float) -> Floats:
    """A foot that is `raised` nearer to its hip than the leg folds keeps its height, and goes ahead instead."""
    limb, span = reach.limb, ankle - reach.hip
    folded, ahead = length(limb.span(limb.turns(np.ones(len(span))))), unit(cross(limb.hinges[0], UP))
    along, inside = dot(span, ahead), np.maximum(folded**2 - dot(span, span), 0) * raised
    return ahead * smooth_cover((np.sqrt(inside + along**2) - along) * (inside > 0), radius)[:, None]


def _too_near(nearest: Floats, span: Floats) -> Floats:
    """How far an ankle that is `span` from its hip must come down for the knee not to jam."""
    depth = np.sqrt(np.maximum(nearest**2 - dot(span[:, :2], span[:, :2]), 0))
    return (span[:, 2] + depth) * (depth > 0)


def _within_reach(reach: _Reach, foot: FootPose, tucked: Floats, radius: float) -> Floats:
    """Eases a swing away from where the knee would lock, or jam if it is `tucked`. IK alone would stop it dead."""
    span = foot.ankle - reach.hip
    needs = np.maximum(np.column_stack([length(span) - reach.furthest, tucked]), 0) * ~foot.held[:, None]
    if not needs.any():
        return np.zeros_like(span)
    margin = 2 * round(radius)
    rows, shown = _with_whole_swings(foot.held, margin), slice(margin, margin + len(span))
    free = ~foot.held * smoothstep(2 * smoothed(~foot.held[rows] * 1.0, radius)[shown] - 0.8)
    too_far, too_near = smooth_cover(needs[rows], radius)[shown].T * free
    room = np.maximum(foot.points[..., 2].min(axis=1) - _ground_line(foot), 0)
    return -unit(span) * too_far[:, None] - UP * np.minimum(too_near, room / 2)[:, None]


def _with_whole_swings(held: Bools, margin: int) -> Ints:
    """All rows, and `margin` more at each end. A swing that the path cuts short goes on as its neighbour did."""
    count, swings, beyond = len(held), runs(~held), np.arange(1, margin + 1)
    before, after = 0 * beyond, 0 * beyond + count - 1
    if len(swings) > 1:
        if not held[0]:
            before = swings[1, 1] - swings[0, 1] - beyond[::-1]
        if not held[-1]:
            after = swings[-2, 0] + count - 1 - swings[-1, 0] + beyond
    return np.concatenate([before, np.arange(count), after]).clip(0, count - 1)


def _ground_line(foot: FootPose) -> Floats:
    """The height of a line from each footprint to the next."""
    lowest, held = foot.points[..., 2].min(axis=1), np.flatnonzero(foot.held)
    return np.interp(np.arange(len(lowest)), held, lowest[held]) if len(held) else lowest
