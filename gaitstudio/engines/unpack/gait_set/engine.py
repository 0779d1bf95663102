"""Walks a gait set along a path."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curves
from gaitstudio.engines.unpack.gait_set.blend import Blend
from gaitstudio.engines.unpack.gait_set.cadence import Adaptation, cadence_of
from gaitstudio.engines.unpack.gait_set.feet import place_foot
from gaitstudio.engines.unpack.gait_set.members import Member, SetLayout, average_member, idle_member, members_of
from gaitstudio.engines.unpack.gait_set.mixing import Rule, mix, takeovers
from gaitstudio.engines.unpack.gait_set.rhythm import rhythm_of
from gaitstudio.engines.unpack.gait_set.stairs import on_stairs
from gaitstudio.engines.unpack.gait_set.trajectory import trajectory_of
from gaitstudio.engines.unpack.inputs import UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.pacing import RootRoute
from gaitstudio.engines.unpack.trunk import heights_under, trunk_route
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import length, level_direction, runs, turned
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.columns import rotation_channels
from gaitstudio.model.contact_plan import ContactPlan
from gaitstudio.model.results import GaitMix, KeyedWalk, Notice, PlacedGait
from gaitstudio.model.walk import UnpackSettings

BACKWARDS_RADIANS = np.radians(120)  # a set with no cycle this far from its first plays that one in reverse
MAX_SPEED_RATIO, MAX_RUNNING_RATIO, RUNNING_FROUDE = 2.0, 1.5, 2.0  # times a cycle's own speed
MIN_WARNING_SECONDS, MAX_BRIEF_EXCESS = 0.4, 1.5

Forced = tuple[int, float, float]
"""A cycle's index, and the first and last frame on which it plays whatever the speed."""


@dataclass(frozen=True, eq=False)
class PreparedSet:
    """What does not depend on the path."""

    layout: SetLayout
    cycles: tuple[WalkCycle, ...]  # one for each member
    members: tuple[Member, ...]
    rules: tuple[Rule, ...]
    idle: Member
    gaits: tuple[PlacedGait, ...]
    forward: float
    hip_height: float
    gravity: float
    adaptation: Adaptation = field(default_factory=Adaptation)
    takes_cycles: bool = True  # whether the user can add one


def prepare(
    cycles: Sequence[WalkCycle],
    rules: Sequence[Rule],
    idle: WalkCycle | None,
    forward: float,
    hip_height: float,
    gravity: float,
) -> PreparedSet:
    """The cycles must face one way and share their soles."""
    layout, first = SetLayout.of(cycles, idle), cycles[0]
    free = [cycle for cycle, rule in zip(cycles, rules, strict=True) if not rule.forced_only]
    if not free:
        raise GaitError("Every cycle of the gait set plays only where it is forced. Let speed choose at least one.")
    slowest = min(free, key=lambda cycle: cycle.metres_per_phase * float(cycle.clip.fps))
    played = [(cycle, False) for cycle in cycles]
    if all(cycle.heading @ slowest.heading > np.cos(BACKWARDS_RADIANS) for cycle in free):
        played, rules = [*played, (slowest, True)], [*rules, Rule()]
    members = members_of(layout, played)
    standing = idle_member(layout, first, idle) if idle else average_member(members[cycles.index(slowest)])
    gaits = [
        PlacedGait(
            cycle.clip.name, member.speed, float(quat.wrapped(np.array(member.direction - forward))), start, back
        )
        for (cycle, back), member, start in zip(
            played, members, takeovers(members, rules, hip_height, gravity).tolist(), strict=True
        )
    ]
    gaits.append(PlacedGait(idle.clip.name if idle else None))
    own = tuple(cycle for cycle, _ in played)
    return PreparedSet(layout, own, tuple(members), tuple(rules), standing, tuple(gaits), forward, hip_height, gravity)


class SteppedFeet(NamedTuple):
    blend: Blend
    curves: dict[str, Curve]  # of the feet and their legs
    plan: ContactPlan
    trunk: RootRoute  # what the body rides on above them


def step_feet(
    inputs: UnpackInputs,
    gaits: PreparedSet,
    forced: Sequence[Forced],
    settings: UnpackSettings,
    lag: float | None,
    cancel: Cancel,
) -> SteppedFeet:
    """Step from footprint to footprint. The cycle starts `lag` of itself late, or with None wherever suits the walk."""
    blend = _blend(inputs, gaits, forced, settings, lag)
    homes = np.array([foot.home for foot in gaits.members[0].feet])
    heights, feet = heights_under(blend.trajectory.route, inputs.ground, homes, inputs.cycle.leg_length), []
    for index, steps in enumerate(blend.rhythm.steps):
        cancel()
        feet.append(place_foot(inputs, blend, index, steps, heights[:, index], settings))
    plants = [foot.plants for foot in feet]
    plan = ContactPlan({control.name: own.placed for control, own in zip(gaits.layout.feet, plants, strict=True)})
    curves = {name: curve for foot in feet for name, curve in foot.curves.items()}
    return SteppedFeet(blend, curves, plan, trunk_route(inputs, blend.trajectory.route, homes, heights, plants))


def run(
    inputs: UnpackInputs,
    gaits: PreparedSet,
    forced: Sequence[Forced],
    settings: UnpackSettings,
    cancel: Cancel = never_cancel,
) -> KeyedWalk:
    """Walk the set along the track, as a new clip. `inputs.cycle` is the first of the set."""
    track = inputs.track
    blend, curves, plan, route = step_feet(inputs, gaits, forced, settings, inputs.phase or None, cancel)
    cancel()
    curves |= _trunk_curves(blend, route.at(track.frames))
    pattern = inputs.cycle.clip
    order = {target: index for index, target in enumerate(pattern.parts)}
    curves = dict(sorted(curves.items(), key=lambda item: order.get(split_channel(item[0]).target, len(order))))
    start, end = float(track.frames[0]), float(track.frames[-1])
    clip = Clip(inputs.name, curves, start, end, track.fps, ClipRole.BAKED, pattern.rotation_orders)
    clip = replace(clip, pristine=True, soles=pattern.soles)
    return KeyedWalk(clip, _speed_notices(blend, gaits), contacts=plan, mix=_mix_record(blend, gaits), pace=blend.pace)


def _blend(
    inputs: UnpackInputs, gaits: PreparedSet, forced: Sequence[Forced], settings: UnpackSettings, lag: float | None
) -> Blend:
    members, leg_length = gaits.members, inputs.cycle.leg_length
    homes = np.array([foot.home for foot in gaits.idle.feet]) * [1, 1, 0]
    longest = max(member.seconds for member in members)
    trajectory = trajectory_of(
        inputs.track, gaits.forward, float(length(homes).mean()), leg_length, longest, settings.ignore_vertical
    )
    frames, choice = trajectory.route.frames.clip(*inputs.track.frames[[0, -1]]), np.full(len(trajectory.effort), -1)
    for cycle, first, last in forced:
        choice[(frames >= first) & (frames <= last)] = cycle
    starts = np.array([gait.takeover for gait in gaits.gaits[:-1]])
    weights = mix(members, gaits.rules, starts, trajectory.velocity, trajectory.moving, choice, trajectory.fps)
    climbs = inputs.ground is not None
    cadence = cadence_of(members, weights, trajectory, settings, gaits.adaptation, leg_length, gaits.gravity, climbs)
    sole = 2 * max(control.foot.sole.half_length for control in gaits.layout.feet if control.foot)
    cadence, stairs = on_stairs(trajectory, cadence, None if settings.sync_speed else inputs.ground, leg_length, sole)
    playing = members[int(weights[trajectory.shown.start].argmax())]
    opening = None if lag is None else -lag * playing.trunk.span - playing.offset
    alone = inputs.track.undetoured
    stops = () if alone is None else _blend(replace(inputs, track=alone), gaits, forced, settings, lag).rhythm.stops
    rhythm = rhythm_of(trajectory, cadence, stairs, homes, leg_length, opening, inputs.track.pins, stops)
    return Blend(gaits.layout, members, gaits.idle, trajectory, weights, cadence, rhythm, stairs, leg_length)


def _trunk_curves(blend: Blend, route: RootRoute) -> dict[str, Curve]:
    layout, values, curves = blend.layout, blend.trunk(), dict[str, Curve]()
    for index, control in enumerate(layout.carried):
        own, undo = values[:, 7 * index : 7 * index + 7], quat.inverse(control.rest_rotation)
        location = (route.carry(own[:, :3]) - control.rest_location) @ quat.to_matrix(undo).T
        turns = quat.multiply(undo, quat.multiply(route.rotation, quat.normalised(own[:, 3:])))
        names, angles = rotation_channels(layout.trunk.pattern, control.name, turns)
        names = part_channels(control.name, "location") + names
        curves.update(zip(names, dense_curves(route.frames, np.hstack([location, angles])), strict=True))
    return curves | layout.trunk.curves(route.frames, values[:, 7 * len(layout.carried) :])


def _speed_notices(blend: Blend, gaits: PreparedSet) -> tuple[Notice, ...]:
    trajectory = blend.trajectory
    frames, speed = trajectory.route.frames[trajectory.shown], length(trajectory.velocity[trajectory.shown])
    running = speed**2 > RUNNING_FROUDE * gaits.gravity * gaits.hip_height
    excess = blend.cadence.speed[trajectory.shown] / np.where(running, MAX_RUNNING_RATIO, MAX_SPEED_RATIO)
    or_add = ", or add a faster cycle that goes this way" if gaits.takes_cycles else ""
    notices = []
    for start, stop in runs(excess > 1).tolist():
        if stop - start >= MIN_WARNING_SECONDS * trajectory.fps or excess[start:stop].max() > MAX_BRIEF_EXCESS:
            worst = start + int(speed[start:stop].argmax())
            way = trajectory.velocity[trajectory.shown][worst]
            gait = gaits.gaits[
                int(np.argmax([each.speed * level_direction(each.direction) @ way for each in gaits.members]))
            ]
            if speed[worst] <= gait.speed * MAX_RUNNING_RATIO:  # that one could, but another is made to play
                gait = gaits.gaits[int(blend.weights[trajectory.shown][worst].argmax())]
            text = (
                f"No cycle of the gait set can carry {speed[worst]:.1f} m/s here: {gait.clip} is made for "
                f"{gait.speed:.1f} m/s. Slow the path{or_add}."
            )
            notices.append(Notice(text, float(frames[start]), last_frame=float(frames[stop - 1])))
    return tuple(notices)


def _mix_record(blend: Blend, gaits: PreparedSet) -> GaitMix:
    shown = blend.trajectory.shown
    phase = blend.rhythm.phase[shown]
    shares = np.array([(phase + member.offset) / member.trunk.span for member in gaits.members]).T
    # Each bout starts its count afresh.
    phases = shares[0] % 1 + np.vstack([0 * shares[0], np.cumsum((np.diff(shares, axis=0) + 1e-9) % 1, axis=0)])
    velocity = turned(blend.trajectory.velocity[shown], -gaits.forward)[:, :2]
    return GaitMix(gaits.gaits, blend.shares[shown], phases, velocity)
