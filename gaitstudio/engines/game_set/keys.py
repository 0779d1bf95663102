"""From arrays back to clips: the hips give so that the feet reach, and the controls get typed keys."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.engines.game_set.detours import detours
from gaitstudio.engines.game_set.figure import Figure
from gaitstudio.engines.game_set.poses import Loop, Take
from gaitstudio.engines.game_set.swings import eased, narrowed
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats, smoothstep, turned, unit
from gaitstudio.maths.signals import smooth_cover
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import with_ancestors
from gaitstudio.model.path import RootTrack
from gaitstudio.model.rig import BODY_CONTROL
from gaitstudio.model.sampling import motion_curves, sample_part
from gaitstudio.rig.body import shift_body
from gaitstudio.rig.fit import Fitted, fit_to_ground
from gaitstudio.rig.foot_keys import plant_types, typed_curves
from gaitstudio.rig.footing import rolled_foot
from gaitstudio.rig.holds import spans_of
from gaitstudio.rig.pose import leg_joints, solve_legs
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.travel import with_root_track

NO_WALK = ""  # the origin of a generated clip. A walk's bake names its walk, and no walk has this name
JOIN_SECONDS = 0.2  # at each end of a clip, over which whatever is added to it comes in
REACH_PASSES, REACH_SECONDS, MAX_MISS_LEGS = 3, 0.12, 1e-4
REACH_MARGIN = 1.5  # times the miss, since a leg that only just reaches is locked straight


def inside(figure: Figure, count: int, kept: slice) -> Floats:
    """1 within a clip, easing to 0 on its first and last row, where it must match its neighbours."""
    rows = np.arange(count)
    return smoothstep(np.minimum(rows - kept.start, kept.stop - 1 - rows) / figure.frames(JOIN_SECONDS))


def fitted_loop(figure: Figure, loop: Loop) -> Loop:
    take = loop.played(min(loop.period, round(figure.fps)))
    body, feet = (shift[take.kept] for shift in _adjustments(figure, take))
    body[-1], feet[-1] = body[0], feet[0]
    return replace(loop, poses=loop.poses._replace(body=loop.poses.body + body, feet=loop.poses.feet + feet))


def fitted_take(figure: Figure, take: Take) -> Take:
    """Its ends stay as they are, since they are poses of loops that have been fitted."""
    (body, feet), free = _adjustments(figure, take), inside(figure, len(take.place), take.kept)[:, None]
    poses = take.poses._replace(body=take.poses.body + free * body, feet=take.poses.feet + free[..., None] * feet)
    return replace(take, poses=poses)


def whole_clip(figure: Figure, take: Take, joints: Sequence[int] | None = None) -> tuple[Clip, RootTrack]:
    """All the take's rows, with a key on each."""
    rig, motion = figure.rig, take.poses.motion(figure.fps)
    frames, curves = motion.frames, motion_curves(rig.skeleton, motion, joints)
    curves |= _dense(_channels(BODY_CONTROL), frames, _body_values(take))
    for index, (leg, places) in enumerate(zip(rig.legs, take.in_world(take.poses.feet).swapaxes(0, 1), strict=True)):
        values = np.hstack([places, np.outer(take.poses.yaws[:, index] + take.heading, UP)])
        types = plant_types(frames, spans_of(take.held[:, index], frames)) if take.held[:, index].any() else None
        for name, curve in _dense(_channels(leg.control), frames, values).items():
            curves[name] = curve if types is None else replace(curve, types=types.astype(curve.types.dtype))
        curves |= _dense(part_channels(leg.control, "roll"), frames, take.poses.rolls[:, index])
    clip = Clip("", curves, 0.0, float(frames[-1]), figure.fps, soles=figure.soles)
    return clip, _track(figure, take.place, take.heading)


def _adjustments(figure: Figure, take: Take) -> tuple[Floats, Floats]:
    """What the body and the feet need, in the root's space, for the legs to reach and to pass each other."""
    rig = figure.rig
    clip, track = whole_clip(figure, take, with_ancestors(rig.skeleton, leg_joints(rig)))
    fitted, frames = fit_to_ground(rig, clip, track, None), track.frames
    body, *feet = (
        sample_part(fitted.clip, control, "adjust", frames)
        for control in (BODY_CONTROL, *(leg.control for leg in rig.legs))
    )
    placed = [fitted.feet[leg.control] for leg in rig.legs]
    ankles = np.stack([foot.ankle for foot in placed], axis=1)
    room = np.column_stack([foot.points[..., 2].min(axis=1) for foot in placed]) / 2
    shifts = detours(figure, take, fitted)
    shifts += narrowed(ankles + shifts, take.held, figure.limits)
    shifts += eased(ankles + shifts, take.held, room, figure.limits) + np.stack(feet, axis=1)
    return turned(body + _reaching(figure, fitted, frames), -take.heading), turned(shifts, -take.heading[:, None])


def _reaching(figure: Figure, fitted: Fitted, frames: Floats) -> Floats:
    """The body's shift towards any held foot that is still out of reach, as one far to the side is."""
    rig, shift = figure.rig, np.zeros((len(frames), 3))
    for _ in range(REACH_PASSES):
        posing = fitted.posing.copy()
        shift_body(rig, posing, shift)
        misses = solve_legs(rig, fitted.clip, posing, frames, fitted.feet)
        if misses.max() < MAX_MISS_LEGS * rig.leg_length:
            break
        for leg, missed in zip(rig.legs, misses.T, strict=True):
            towards = unit(fitted.feet[leg.control].ankle - posing.world((*leg.chain, leg.foot)[0]).position)
            shift = shift + REACH_MARGIN * smooth_cover(missed, figure.frames(REACH_SECONDS))[:, None] * towards
    return shift


def keyed(figure: Figure, take: Take, name: str, loops: bool = False) -> Clip:
    rig, kept, fps = figure.rig, take.kept, float(figure.fps)
    whole, poses = take.poses.motion(figure.fps), take.poses.each(lambda rows: rows[kept])
    motion = poses.motion(figure.fps)
    frames = motion.frames
    curves = dict[str, Curve]()
    posings = [Posing(rig.skeleton, each) for each in (whole, motion)]
    for index, (leg, places) in enumerate(zip(rig.legs, take.in_world(take.poses.feet).swapaxes(0, 1), strict=True)):
        sole, roll, held = figure.soles[leg.control], take.poses.rolls[:, index], take.held[:, index]
        yaw = (take.poses.yaws[:, index] + take.heading)[kept]
        # A plant that the clip cuts short lies flattest on another frame, so its footprint moves to keep the ankle.
        shift = rolled_foot(posings[0], leg, sole, roll, held).ankle[kept]
        shift -= rolled_foot(posings[1], leg, sole, roll[kept], held[kept]).ankle
        values = np.hstack([places[kept] + turned(shift, yaw), np.outer(yaw, UP)])
        plants = spans_of(held[kept], frames)
        curves |= typed_curves(_channels(leg.control), frames, values, plants, rig.leg_length, fps)
        curves |= _dense(part_channels(leg.control, "roll"), frames, roll[kept])
    curves |= _dense(_channels(BODY_CONTROL), frames, _body_values(take)[kept])
    curves |= motion_curves(rig.skeleton, motion) | _dense(list(figure.plain), frames, poses.plain)
    clip = Clip(name, curves, 0.0, float(frames[-1]), figure.fps, ClipRole.BAKED, loops=loops, soles=figure.soles)
    return replace(
        with_root_track(clip, _track(figure, take.place[kept], take.heading[kept])), origin=NO_WALK, pristine=True
    )


def _channels(control: str) -> list[str]:
    return part_channels(control, "location") + part_channels(control, "rotation")


def _dense(names: list[str], frames: Floats, values: Floats) -> dict[str, Curve]:
    return dict(zip(names, dense_curves(frames, values), strict=True)) if names else {}


def _body_values(take: Take) -> Floats:
    angles = quat.to_euler_track(quat.normalised(take.poses.body_turn)) + np.outer(take.heading, UP)
    return np.hstack([take.in_world(take.poses.body[:, None])[:, 0], angles])


def _track(figure: Figure, place: Floats, heading: Floats) -> RootTrack:
    frames = np.arange(len(place), dtype=float)
    return RootTrack(frames, figure.fps, place, heading, np.tile(quat.IDENTITY, (len(place), 1)))
