"""Checks that the feet stand on the ground, and that the body stays out of it."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from gaitstudio.check.feet import foot_shape
from gaitstudio.check.triangles import TriangleTree, tree_of
from gaitstudio.check.walk import Fault, Finished, Seen, above
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, Ints, distance_along, dot
from gaitstudio.maths.signals import maximum_filter
from gaitstudio.model.motion import rest_matrices, world_positions
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Leg
from gaitstudio.model.terrain import Terrain, placed_triangles

MAX_HOVER_LEGS, MAX_SINK_LEGS = 0.05, 0.08
MAX_DUG_IN_LEGS = 0.15  # by which feet may be modelled under their root
MAX_BARE_SOLE_LEGS = 0.3  # without a skin, how far under its joints a foot may be said to stand
BEARING_LEGS = 0.03  # points this near a foot's lowest bear on the ground
SUNK_SHARE = 0.75  # of them, because toes that poke into a riser are not a whole stair deep
PROBE_LEGS = 0.35  # the ground is looked for from this far above a foot; what lies higher cuts through the leg
DEEP_PROBE_LEGS = 2.0  # and from this far, where there is none
BELLY_LEGS = 0.3  # over the root. A body that hangs lower, as a spider's does, brushes every bump
NOSING_SECONDS = 0.3
LOOKS_PER_SECOND = 10  # at the body
PATH_SECONDS = 0.7  # without a terrain, a foot stands at a height that the path has this near to its plant
MAX_BARE_RISE_LEGS = 1.2  # of a path without a terrain, within a leg's length
MAX_LEDGE_LEGS, LEDGE_RUN_LEGS = 1.0, 0.25  # a terrain that rises more within this run is a cliff


def collisions(walk: Finished, track: RootTrack, terrain: Terrain) -> Iterator[Seen]:
    """One for each object that the body passes through, and for each that an arm does."""
    objects = placed_triangles(terrain).objects
    if not len(objects):
        return
    tree = tree_of(terrain)
    for fault, met in (Fault.BURIED, _body_crossings(walk, track, tree)), (Fault.BRUSHES, _arm_crossings(walk, tree)):
        for index in np.unique(objects[met[met >= 0]]).tolist():
            yield Seen(fault, (met >= 0) * (objects[met] == index) * 1.0, thing=terrain.objects[index].name)


def on_terrain(walk: Finished, track: RootTrack, terrain: TriangleTree) -> Iterator[Seen]:
    size = walk.rig.leg_length
    yield Seen(Fault.CLIFF, above(_rises(track, LEDGE_RUN_LEGS * size), MAX_LEDGE_LEGS * size))
    for leg, plants in walk.plants.items():
        points = _standing_points(walk, leg)
        gaps = points[..., 2] - terrain.heights_under(points + PROBE_LEGS * size * UP)
        if (deep := np.isinf(gaps).all(axis=1)).any():  # a foot under the terrain has not left it
            gaps[deep] = points[deep, :, 2] - terrain.heights_under(points[deep] + DEEP_PROBE_LEGS * size * UP)
        unsupported = np.all(np.isinf(gaps), axis=1)
        yield Seen(Fault.OFF_TERRAIN, walk.over(plants.rows, unsupported * 1.0), leg.control)
        # On a slope the gap straight down is longer than the one that is seen.
        gaps = np.where(np.expand_dims(unsupported, 1), 0.0, gaps) * np.maximum(plants.ups[:, 2:], 0.1)
        yield from _hovers_or_sinks(walk, leg, points, gaps, 0.0)
        # The ankle's trail, raised by what a foot may sink, stays clear of stairs that the foot passes over.
        trail = walk.place(leg.foot) + MAX_SINK_LEGS * size * UP
        yield Seen(Fault.STUBS, np.append(np.isfinite(terrain.first_hits(trail[:-1], trail[1:])), 0) * 1.0, leg.control)


def on_path(walk: Finished, track: RootTrack, climbs: bool) -> Iterator[Seen]:
    """Faults against the plane that the root stands on, for a walk with no terrain. One that `climbs` may go up."""
    size, ups = walk.rig.leg_length, quat.rotate(track.rotation, UP)
    if not climbs:
        yield Seen(Fault.IN_THE_AIR, above(_rises(track, size), MAX_BARE_RISE_LEGS * size) * (ups[:, 2] > 0.9))
        away = above(np.abs(track.position[:, 2]).min(keepdims=True), MAX_BARE_RISE_LEGS * size)
        yield Seen(Fault.OFF_THE_FLOOR, np.repeat(away * (ups[:, 2] > 0.9).all(), len(track)))
    margin = PATH_SECONDS * walk.fps
    for leg, plants in walk.plants.items():
        points, middles = _standing_points(walk, leg), (plants.rows.sum(axis=1) - 1) // 2
        root, up = track.position[middles, None], ups[middles, None]
        near = np.linspace(plants.rows[:, 0] - margin, plants.rows[:, 1] + margin, 9, axis=1).clip(0, len(track) - 1)
        near = near.astype(int)
        slack = np.abs(dot(track.position[near] - root, up)) + size * np.sqrt(np.abs(1 - dot(ups[near], up) ** 2))
        yield from _hovers_or_sinks(walk, leg, points, dot(points - root, up), slack.max(axis=1))


def _rises(track: RootTrack, run: float) -> Floats:
    """On each frame, how far the root rises or falls within the next `run` metres, seen from above, or one frame."""
    covered, heights = distance_along(track.position[:, :2]), track.position[:, 2]
    steps = np.abs(np.diff(heights, append=heights[-1]))
    return np.maximum(np.abs(np.interp(covered + run, covered, heights) - heights) * (steps > 0), steps)


def _standing_points(walk: Finished, leg: Leg) -> Floats:
    """(plants, points, 3): the foot in the middle of each plant."""
    plants = walk.plants[leg]
    points = walk.foot_points(leg, (plants.rows.sum(axis=1) - 1) // 2)
    if foot_shape(walk.rig, leg).has_skin:
        return points
    lowest = dot(points - plants.places[:, None], plants.ups[:, None]).min(axis=1)
    thickest = MAX_BARE_SOLE_LEGS * walk.rig.leg_length if leg.chain else np.inf  # else its one joint is the hip
    return points - (lowest.clip(0, thickest)[:, None] * plants.ups)[:, None]


def _hovers_or_sinks(walk: Finished, leg: Leg, points: Floats, gaps: Floats, slack: Floats | float) -> Iterator[Seen]:
    """Find plants above or below the ground. `gaps` is (plants, points), above it."""
    rig, plants, shape = walk.rig, walk.plants[leg], foot_shape(walk.rig, leg)
    size, dug_in = rig.leg_length, 0.0
    if shape.has_skin and rig.root is not None:
        dug_in = np.clip(rest_matrices(rig.skeleton)[rig.root, 2, 3] - shape.rest_height, 0, MAX_DUG_IN_LEGS * size)
    yield Seen(
        Fault.HOVERS, walk.over(plants.rows, above(gaps.min(axis=1), MAX_HOVER_LEGS * size + slack)), leg.control
    )
    heights = dot(points, plants.ups[:, None])
    heights -= heights.min(axis=1, keepdims=True)
    bears = heights <= BEARING_LEGS * size
    ranks = (SUNK_SHARE * bears.sum(axis=1)).astype(int)
    depths = -np.sort(np.where(bears, gaps - heights, np.inf), axis=1)[np.arange(len(gaps)), ranks]
    yield Seen(Fault.SINKS, walk.over(plants.rows, above(depths, MAX_SINK_LEGS * size + dug_in + slack)), leg.control)


def _body_crossings(walk: Finished, track: RootTrack, terrain: TriangleTree) -> Ints:
    """By frame, a triangle that cuts a thigh or the trunk, is in its way, or lies between it and its root; else -1."""
    count, rows = len(walk.motion), _looks(walk)
    later, floor = np.append(rows[1:], count - 1), track.position[:, 2]
    if walk.plants:  # in the air, what is under his feet is not in his way
        feet = np.min([walk.place(leg.foot)[:, 2] for leg in walk.plants], axis=0)
        floor = np.where(np.any([walk.held(leg) for leg in walk.plants], axis=0), floor, np.maximum(floor, feet))
    lowest = floor + BELLY_LEGS * walk.rig.leg_length

    def place(joint: int, at: Ints) -> Floats:
        return np.column_stack([walk.place(joint)[at, :2], np.maximum(walk.place(joint)[at, 2], lowest[at])])

    lift = MAX_SINK_LEGS * walk.rig.leg_length * UP
    thighs = [leg.chain[:2] for leg in walk.plants if len(leg.chain) > 1]
    ends = [(place(hip, rows), place(knee, rows) + lift) for hip, knee in thighs]
    ends += [(place(knee, rows) + lift, place(knee, later) + lift) for _, knee in thighs]  # a low wall, or a bench
    ends += [(place(low, rows), place(high, rows)) for low, high in pairwise(walk.trunk)]
    ends += [(place(joint, rows), place(joint, later)) for joint in walk.trunk]
    # At a tall riser the root is under the nosing of the tread that it was on a moment ago.
    over_root = np.column_stack([track.position[rows, :2], maximum_filter(lowest, NOSING_SECONDS * walk.fps)[rows]])
    ends += [(over_root, place(body, rows)) for body in walk.trunk[:1]]  # he wades through what he should stand on
    if not ends:
        return np.full(count, -1)
    starts, stops = np.array(ends).swapaxes(0, 1)
    return np.repeat(terrain.hits(starts, stops)[1].max(axis=0), np.diff(rows, append=count))


def _arm_crossings(walk: Finished, terrain: TriangleTree) -> Ints:
    """By frame, a triangle that cuts an arm above the wrist; else -1. A hand may well touch things."""
    count, bones = len(walk.motion), [bone for arm in walk.rig.arms or () for bone in pairwise(arm.chain)]
    if not bones:
        return np.full(count, -1)
    rows = _looks(walk)
    places = world_positions(walk.rig.skeleton, walk.motion.take(rows), [joint for bone in bones for joint in bone])
    starts, stops = places[:, ::2], places[:, 1::2]
    return np.repeat(terrain.hits(starts, stops)[1].max(axis=1), np.diff(rows, append=count))


def _looks(walk: Finished) -> Ints:
    """The rows on which the body is looked at."""
    last = len(walk.motion) - 1
    return np.append(np.arange(0, last, max(round(walk.fps / LOOKS_PER_SECOND), 1)), last)
