"""Plays each locked stretch's recorded steps over the live walk."""

from dataclasses import replace

import numpy as np

from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import Rig
from gaitstudio.model.segment import Segment
from gaitstudio.pipeline.locks import PlacedLock
from gaitstudio.pipeline.own_controls import (
    control_names,
    is_on_own_controls,
    on_our_controls,
    on_own_controls,
    walk_on,
    without_own_controls,
)
from gaitstudio.pipeline.segments import Spliced
from gaitstudio.rig.fit import fit_to_ground
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.splice import REACH_STEPS, STEP_SECONDS, can_splice, splice

FADE_STEPS = 2.0
MARGIN_STEPS = FADE_STEPS + REACH_STEPS + 0.5  # so that each foot has crossed over before the stretch begins


def step_frames(rig: Rig, clip: Clip) -> float:
    return float(STEP_SECONDS * rig.felt_leg_length**0.5 * clip.fps)


def with_locked_steps(
    rig: Rig, clip: Clip, spliced: Spliced, locks: tuple[PlacedLock, ...], track: RootTrack, ground: Ground | None
) -> tuple[Clip, Spliced]:
    own = bool(locks) and is_on_own_controls(rig, clip)
    suits = is_on_own_controls if own else can_splice
    locks = tuple(each for each in locks if suits(rig, each.lock.clip) and suits(rig, clip))
    if not locks:
        return clip, spliced
    segments = [_segment(each, track, FADE_STEPS * step_frames(rig, clip)) for each in locks]
    if own:
        plain = without_own_controls(rig)
        segments = [replace(each, source=on_our_controls(rig, each.source)) for each in segments]
        keyed = walk_on(spliced.keyed, on_our_controls(rig, clip), control_names(rig, plain))
        keyed = splice(plain, keyed, segments, ground)
        fitted = fit_to_ground(plain, keyed.clip, track, ground, keyed.clip).clip
        keyed = walk_on(keyed, on_own_controls(rig, fitted, still=True), control_names(plain, rig))
    else:
        keyed = splice(rig, replace(spliced.keyed, clip=clip), segments, ground)
    return keyed.clip, replace(spliced, keyed=keyed, spans=(*spliced.spans, *((s.first, s.last) for s in segments)))


def _segment(placed: PlacedLock, track: RootTrack, fade: float) -> Segment:
    """Within the stretch the two roots are one, so nothing moves. Its margins are carried onto the live way."""
    lock, times = placed.lock, placed.lock.clip.frames
    rows = np.round(times + placed.delay - track.frames[0]).astype(int)
    inside = (rows >= 0) & (rows < len(track))
    times, rows, root = times[inside], rows[inside], lock.root[inside]
    fades = np.clip([lock.start - times.min(initial=np.inf), times.max(initial=-np.inf) - lock.end], 0, fade).tolist()
    first = float(times[0] + placed.delay) if len(times) else track.frames[0]
    own = root[:, :3], root[:, 3]
    return replace(
        Segment.along(lock.clip, first, times, *own, track.position[rows], track.heading[rows], *fades), grounded=True
    )
