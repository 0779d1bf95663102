"""Removes foot sliding: each foot is locked through its contacts, and the legs and hips make up for it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from gaitstudio.check.slide import Plants, slide_in
from gaitstudio.errors import Cancel
from gaitstudio.maths.arrays import (
    TINY,
    UP,
    Bools,
    Floats,
    Ints,
    eased_between,
    length,
    loop_rows,
    runs,
    smoothstep,
    unit,
)
from gaitstudio.maths.batches import over_spans, span_medians
from gaitstudio.maths.signals import smooth_cover, smoothed
from gaitstudio.model.clip import Sole
from gaitstudio.model.contact_plan import ContactPlan, Contacts
from gaitstudio.model.motion import Motion, world_positions
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.followers import follow_ik_bones
from gaitstudio.rig.footing import pivot_moves, pivot_track
from gaitstudio.rig.holds import spans_of, within_spans
from gaitstudio.rig.ik import STRAIGHTEST, Limb, hip_drop, limb_of, solve_leg
from gaitstudio.rig.locking import lock_offsets
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.soles import measure_soles, sole_points

EASE_SECONDS = 0.03  # in which the foot gets up to its own speed again, so that it leaves a lock without a jerk
HIP_SECONDS = 0.1  # the hips' share of the correction is smoothed over this
HIP_JERK_WEIGHT = 8.0  # how much more a jerk of the hips counts than one of a knee, as they carry the whole body
MAX_HIP_SHARE = 1.5  # times the furthest that a foot must go
STRAIGHT_KNEE_RADIANS = 0.03  # half the bend below which a knee counts as straight
SLIGHT_REACH_SHARE = 0.02  # of a leg: a change of its reach that leaves its knee about as straight
MAX_SLIDE_LEGS = 0.001  # a plant that is left with more is worth a warning
MAX_DROP_LEGS = 0.1  # a foot that needs more is let slide rather than make the character crouch
MAX_GLIDE_LEGS = 0.4
RETURN_SHARE = 0.1  # of a slide: a foot that ends this near to its start has come back
MAX_RAISE_LEGS = 0.15  # a foot that is deeper than this is on some other floor
ROWS_AT_A_TIME = 2000


@dataclass(frozen=True)
class PlantSlide:
    curve: str
    start: float
    end: float
    before: float  # metres of slide
    after: float
    locked: bool = True


class Locked(NamedTuple):
    motion: Motion
    soles: dict[str, Sole]  # by foot control
    plants: tuple[PlantSlide, ...]
    largest_move: float  # of any joint on any frame
    depth: float  # of the lowest sole under the floor


def plan_of(legs: Sequence[Leg], planted: Bools, frames: Floats, ground_shift: Floats, loops: bool) -> ContactPlan:
    """The contacts that a (frames, legs) mask marks."""
    effectors = {leg.control: Contacts(spans_of(held, frames)) for leg, held in zip(legs, planted.T, strict=True)}
    return ContactPlan(effectors, ground_shift, loops)


def lock_feet(
    rig: Rig,
    original: Motion,
    legs: list[Leg],
    plan: ContactPlan,
    known_soles: Mapping[str, Sole],
    starts_with_a_cut: bool,
    cancel: Cancel,
) -> Locked:
    """The motion with each foot still on its ground through each contact.

    `known_soles` are those that the clip already has, by control, on which its slide is measured everywhere.
    """
    masks = [within_spans(plan.effectors[leg.control].spans, original.frames) for leg in legs]
    skipped = int(starts_with_a_cut)
    # A capture's first frame is often a T-pose. The second stands in for it, and it is put back as it was.
    source = original.take(np.maximum(np.arange(len(original)), skipped))
    measured, _, floor = measure_soles(rig, source)
    measured |= known_soles
    soles = [measured[leg.control] for leg in legs]

    def on_ground(motion: Motion, sole: Sole) -> Floats:
        cancel()
        return sole_points(Posing(rig.skeleton, motion), sole) - plan.surface_shift[:, None]

    tracks = [on_ground(source, sole) for sole in soles]
    offsets, kept = [], []
    for track, sole, held in zip(tracks, soles, masks, strict=True):
        moves = pivot_moves(track, sole.joints)
        kept.append(held := _without_glides(moves, held, rig.leg_length))
        offsets.append(offset := sole_offsets(moves, held, float(source.fps), plan.fade_seconds, plan.loops))
        depths = floor - track[..., 2].min(axis=1) - plan.surface_shift[:, 2] - offset[:, 2]
        offset[:, 2] += _out_of_the_floor(depths, held, rig.leg_length, float(source.fps))
    posing = Posing(rig.skeleton, source)
    move_feet(rig, posing, legs, offsets, float(source.fps), plan.loops, cancel)
    result = posing.motion()
    if skipped:
        parts = ("location", "rotation", "scale")
        joined = (np.concatenate([getattr(original, part)[:1], getattr(result, part)[1:]]) for part in parts)
        result = Motion(original.frames, original.fps, *joined)

    plants: list[PlantSlide] = []
    depth = 0.0
    for leg, sole, held, own in zip(legs, soles, masks, kept, strict=True):
        spans, moved = np.maximum(runs(held), skipped), on_ground(result, sole)
        slides = (slide_on(rig, leg, each, sole, spans, plan.surface_shift).tolist() for each in (source, result))
        depth = max(depth, float(floor - (moved[..., 2] + plan.surface_shift[:, 2:])[skipped:].min()))
        for (start, stop), before, after in zip(spans, *slides, strict=True):
            first, last = result.frames[[start, stop - 1]].tolist()
            plants.append(PlantSlide(leg.curve, first, last, before, after, bool(own[stop - 1])))
    plants.sort(key=lambda plant: plant.start)
    by_control = {leg.control: sole for leg, sole in zip(legs, soles, strict=True)}
    return Locked(result, by_control, tuple(plants), _largest_move(rig, original, result), depth)


def slide_on(rig: Rig, leg: Leg, motion: Motion, sole: Sole, spans: Ints, ground_shift: Floats) -> Floats:
    """The check's measure of each (start, stop) span of rows, on a level ground at the height of the sole."""
    lowest = (sole_points(Posing(rig.skeleton, motion), sole)[..., 2].min(axis=1)) - ground_shift[:, 2]
    heights = span_medians(lowest, spans)
    plants = Plants(spans, np.outer(heights, UP), np.tile(UP, (len(spans), 1)))
    return slide_in(rig, leg, motion, plants, ground_shift)


def _without_glides(moves: Floats, held: Bools, leg_length: float) -> Bools:
    """A foot that goes this far along the ground was meant to. Holding it would wrench the whole pose."""
    kept, track = held.copy(), pivot_track(moves)
    for start, stop in runs(held):
        kept[start:stop] = length(np.ptp(track[start:stop], axis=0)) < MAX_GLIDE_LEGS * leg_length
    return kept


def _out_of_the_floor(depths: Floats, held: Bools, leg_length: float, fps: float) -> Floats:
    """How far to raise a sole on each frame. A plant is raised as a whole, so that it stays still."""
    depths = np.clip(depths, 0, MAX_RAISE_LEGS * leg_length)
    if not held.any() or not depths.any():
        return depths
    plants = np.concatenate([np.full(stop - start, depths[start:stop].max()) for start, stop in runs(held)])
    raised = eased_between(plants[:, None], held)[:, 0]
    return raised + smooth_cover(np.maximum(depths - raised, 0), EASE_SECONDS * fps) * ~held


def _middle_turn(values: Floats) -> Floats:
    """The middle one of three turns of a closed loop."""
    period = len(values) // 3
    return values[period : 2 * period + 1]


def sole_offsets(moves: Floats, held: Bools, fps: float, blend: float, loop: bool) -> Floats:
    """(frames, 3): what to add to a foot so that the part of its sole that bears on the ground stays put."""
    if loop and not held.all():
        return _middle_turn(sole_offsets(np.tile(moves, (3, 1)), held[loop_rows(len(held), 3)], fps, blend, False))
    track = pivot_track(moves)
    plants = runs(held)
    # Level, the middle of the slide moves the foot least. Upright, it must stay on the floor that it mostly had.
    places = (over_spans(np.minimum, track, plants) + over_spans(np.maximum, track, plants)) / 2
    if held.all() and length(track[-1] - track[0]) < RETURN_SHARE * length(np.ptp(track, axis=0)):
        places[0] = track[0]  # it comes back to the stance that the clips before and after it have
    places[:, 2] = span_medians(track[:, 2], plants)
    by_start = dict(zip(plants[:, 0].tolist(), places, strict=True))
    return lock_offsets(track, held, lambda rows: by_start[rows.start], partial(_faded, fps=fps, blend=blend))


def _faded(values: Floats, held: Bools, fps: float, blend: float) -> Floats:
    """Fade the offsets of the held rows out over `blend` seconds, leaving each plant at the speed that they had."""
    offsets = np.zeros((len(held), 3))
    offsets[held] = values
    index, count = np.arange(len(held)), len(held)
    last = np.maximum.accumulate(np.where(held, index, -count))
    following = np.minimum.accumulate(np.where(held, index, 2 * count)[::-1])[::-1]
    reach = np.clip(blend * fps, 1, np.maximum(following - last, 1))
    ease, blended = EASE_SECONDS * fps, np.zeros_like(offsets)
    for edge, inward in ((last, -1), (following, 1)):
        known, away = (edge >= 0) & (edge < count), np.abs(index - edge)
        edge = np.clip(edge, 0, count - 1)
        inner = np.clip(edge + inward, 0, count - 1)
        drift = (offsets[edge] - offsets[inner]) * held[inner, None]
        carried = offsets[edge] + drift * (away * np.exp(-away / ease))[:, None]
        blended += carried * (known * (1 - smoothstep(away / reach)))[:, None]
    return np.where(held[:, None], offsets, blended)


def move_feet(
    rig: Rig, posing: Posing, legs: list[Leg], offsets: list[Floats], fps: float, loop: bool, cancel: Cancel
) -> None:
    before, feet = posing.copy(), [posing.world(leg.foot) for leg in legs]
    goals = [foot.position + offset for foot, offset in zip(feet, offsets, strict=True)]

    def move_hips(shift: Floats) -> None:
        for joint in carried_joints(rig):
            posing.place(joint, posing.world(joint).position + shift)

    def limbs() -> list[tuple[Limb, Floats]]:
        return [(limb_of(rig, posing, leg, goal), goal) for leg, goal in zip(legs, goals, strict=True) if leg.chain[1:]]

    if any(leg.chain[1:] for leg in legs):
        shift, radius = _hip_shift(limbs(), 1.0), HIP_SECONDS * fps
        move_hips(_middle_turn(smoothed(shift[loop_rows(len(shift), 3)], radius)) if loop else smoothed(shift, radius))
        # What is left is the capture's jitter: a millimetre or two at the hips, but a chatter in a straight knee.
        move_hips(_hip_shift(limbs(), HIP_JERK_WEIGHT))
        drop = np.minimum(np.max([_drop_for(*each) for each in limbs()], axis=0), MAX_DROP_LEGS * rig.leg_length)
        move_hips(-UP * drop[:, None])
    for leg, foot, goal in zip(legs, feet, goals, strict=True):
        cancel()
        solve_leg(rig, posing, leg, goal, foot.rotation)
        if leg.target is not None:
            posing.place(leg.target, goal)
    follow_ik_bones(rig, posing, before)


def _hip_shift(limbs: list[tuple[Limb, Floats]], hips_weight: float) -> Floats:
    """(frames, 3): the least movement of hips and knees together that lets the feet reach their goals.

    A nearly straight knee travels ten times as far as its foot, so there the hips go with the foot instead.
    """
    stiffness, pull = hips_weight * np.eye(3), np.zeros(3)
    for limb, goal in limbs:
        along = unit(limb.in_world(np.sum(limb.bones, axis=0)))
        straightness = np.minimum(limb.own_reach / np.maximum(limb.full_reach, TINY), 1.0)
        wanted = length(goal - limb.hip) - limb.own_reach
        # A knee that must bend that far is straight no longer. Sparing it would throw the hips sideways, and down.
        bent = 2 * np.maximum(-wanted / np.maximum(limb.full_reach, TINY) - SLIGHT_REACH_SHARE, 0)
        weight = straightness**2 / (1 - straightness**2 + STRAIGHT_KNEE_RADIANS**2 + bent)
        stiffness = stiffness + weight[:, None, None] * along[:, :, None] * along[:, None, :]
        pull = pull + along * (weight * wanted)[:, None]
    shift = np.linalg.solve(stiffness, pull[..., None])[..., 0]
    # Two straight legs side by side that ask for opposite things would send the hips far off sideways.
    most = np.max([length(limb.to(goal) - np.sum(limb.bones, axis=0)) for limb, goal in limbs], axis=0)
    return shift * np.minimum(MAX_HIP_SHARE * most / np.maximum(length(shift), TINY), 1)[:, None]


def _drop_for(limb: Limb, goal: Floats) -> Floats:
    """How far the hips must still sink for the leg to be no straighter than the clip has it, or than is safe."""
    reach = np.maximum(limb.own_reach, STRAIGHTEST * limb.full_reach)
    return np.maximum(hip_drop(goal - limb.hip, reach), 0)


def _largest_move(rig: Rig, source: Motion, result: Motion) -> float:
    """The furthest that any joint has moved. Taken in parts, as the matrices of a long capture take gigabytes."""
    largest = 0.0
    for first in range(0, len(source), ROWS_AT_A_TIME):
        before, after = (
            world_positions(rig.skeleton, each.take(slice(first, first + ROWS_AT_A_TIME))) for each in (source, result)
        )
        largest = max(largest, float(length(after - before).max()))
    return largest
