"""Reads the plants off a solved clip: where each is, how far it slides, and whether the leg reaches it."""

from collections.abc import Mapping, Sequence

import numpy as np

from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Bools, Floats, Ints, distance_along, runs
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import Motion, rest_matrices, with_ancestors
from gaitstudio.model.results import Footprint, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_rotation
from gaitstudio.rig.controls import control_location, controlled_legs
from gaitstudio.rig.posing import UNEVEN_SCALE, Posing
from gaitstudio.rig.slide import slide_per_plant, sole_track
from gaitstudio.rig.soles import sole_of, sole_points

OUT_OF_REACH = 1e-3  # legs by which a foot may miss its control before it shows as sliding
VISIBLE_SLIDE = 3e-3  # legs in one plant
MAX_NOTICES = 20  # for one leg; the timeline marks them all


def footprints(
    rig: Rig, clip: Clip, posing: Posing, control: str, held: Bools, anchors: Floats | None
) -> list[Footprint]:
    plants = runs(held)
    if not len(plants):
        return []
    frames, firsts = clip.frames, plants[:, 0]
    leg = next((leg for leg in controlled_legs(rig, clip) if leg.control == control), None)
    rotations = sample_rotation(clip, control, frames[firsts])
    if leg is None:
        places, slides = _drift(control_location(clip, control, frames), plants)
    else:
        places, sole = control_location(clip, control, frames[firsts]), sole_of(rig, clip, leg)
        sheared = posing.shears(int(sole.joints.max()))
        points = sole_track(rig.skeleton, posing.motion(), sole) if sheared else sole_points(posing, sole)
        slides = slide_per_plant(points, sole.joints, plants, rotations)
    if control in rig.skeleton.indices:
        rest = rest_matrices(rig.skeleton)[rig.skeleton.indices[control]]
        turn = transform.decompose(rest)[1]
        places, rotations = (
            transform.apply(rest, places),
            quat.multiply(quat.multiply(turn, rotations), quat.inverse(turn)),
        )
    unedited = places
    if anchors is not None and len(anchors):
        middles = frames[firsts] + (plants[:, 1] - 1 - firsts) / 2
        unedited = anchors[np.round(np.interp(middles, anchors[:, 0], np.arange(len(anchors)))).astype(int), 1:]
    columns = frames[firsts], frames[plants[:, 1] - 1], places, rotations, unedited, slides
    return [
        Footprint(control, start, end, tuple(place), tuple(rotation), tuple(anchor), slide)
        for start, end, place, rotation, anchor, slide in zip(*(column.tolist() for column in columns), strict=True)
    ]


def _drift(location: Floats, plants: Ints) -> tuple[Floats, Floats]:
    covered = distance_along(location)
    return location[plants[:, 0]], covered[plants[:, 1] - 1] - covered[plants[:, 0]]


def reach_notices(rig: Rig, frames: Floats, out_of_reach: Bools, feet: Mapping[str, str]) -> list[Notice]:
    return [
        Notice(
            f"The leg of {leg.control} cannot reach its footprint, so the foot slides. "
            "Slow the path, widen its turn, shorten the stride or flatten the ground.",
            float(frames[start]),
            f"{leg.control}.location.x",
            float(frames[stop - 1]),
        )
        for leg, missed in zip(rig.legs, out_of_reach.T, strict=True)
        if leg.control in feet
        for start, stop in runs(missed)[:MAX_NOTICES]
    ]


def slide_notices(rig: Rig, motion: Motion, plants: Sequence[Footprint]) -> list[Notice]:
    """For slide that no other warning explains."""
    worst = max(plants, key=lambda plant: plant.slide, default=None)
    if worst is None or worst.slide <= VISIBLE_SLIDE * rig.leg_length:
        return []
    sizes = np.abs(motion.scale)
    uneven = np.flatnonzero(np.ptp(sizes, axis=2).max(axis=0) > UNEVEN_SCALE * sizes.max(axis=(0, 2)))
    above = [joint for joint in with_ancestors(rig.skeleton, (leg.foot for leg in rig.legs)) if joint in uneven]
    fix = "Use Hold on its keys, or turn Prevent slip on."
    if above:
        fix = f"The joint {rig.skeleton.names[above[0]]} is scaled unevenly, which skews the legs. Apply its scale."
    text = f"{worst.control} slides by up to {1000 * worst.slide:.0f} mm in a plant. {fix}"
    return [Notice(text, worst.start, f"{worst.control}.location.x", worst.end)]
