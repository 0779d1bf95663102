"""The leg step engine: a standing rig and a moving root in, a clip with typed foot keys out. See docs/leg-step.md."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.handles import place_named
from gaitstudio.curves.merging import with_frames
from gaitstudio.engines.stepper.body import body_curves
from gaitstudio.engines.stepper.course import home_track
from gaitstudio.engines.stepper.foot_keys import foot_curves
from gaitstudio.engines.stepper.footprints import MIN_STEP_FRAMES, StepScene, frame_times, place_footprints
from gaitstudio.engines.stepper.geometry import LegGeometry
from gaitstudio.engines.stepper.machine import leg_states, simulate
from gaitstudio.engines.stepper.measure import with_homes
from gaitstudio.engines.stepper.rules import Rules, rules_for
from gaitstudio.engines.stepper.step_curve import swing_profile
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_plan import ContactPlan, Contacts
from gaitstudio.model.path import RootTrack
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import LegState, Stepping, StepSettings
from gaitstudio.model.walk import FootprintEdit
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import within_spans


@dataclass(frozen=True, eq=False)
class StepInputs:
    name: str  # of the result
    rig: Rig
    stance: Clip  # from `cycles.standing.standing_clip`
    geometry: LegGeometry  # measured on it
    curve: Curve
    track: RootTrack  # on the frames of the result
    fine_track: RootTrack  # the same path at any rate, which the steps are decided on
    frames_per_tick: float
    ground: Ground | None = None
    edits: tuple[FootprintEdit, ...] = ()


def run(inputs: StepInputs, settings: StepSettings, cancel: Cancel = never_cancel) -> KeyedWalk:
    rig, track = inputs.rig, inputs.track
    rules, geometry = rules_for(rig, settings), with_homes(inputs.geometry, rig, settings)
    course = home_track(inputs.fine_track, geometry, rules, inputs.ground)
    plants = simulate(course, geometry, rules, cancel)

    scene = StepScene(track, inputs.frames_per_tick, course, geometry, inputs.ground)
    footprints: list[Contacts] = []
    curves: dict[str, Curve] = {}
    profile, on_terrain = swing_profile(inputs.curve), inputs.ground is not None
    for index, (leg, times) in enumerate(zip(rig.legs, frame_times(plants, scene), strict=True)):
        cancel()
        footprints.append(place_footprints(index, leg.control, plants[index], times, scene, inputs.edits))
        curves |= foot_curves(leg.control, footprints[-1], profile, rules.sizes.step_height, on_terrain)
    curves = body_curves(footprints, scene, rules) | curves
    curves = place_named(curves)
    first, last = float(track.frames[0]), float(track.frames[-1])
    for name, curve in inputs.stance.curves.items():
        curves.setdefault(name, with_frames(curve, curve.frames + first))
    clip = replace(
        inputs.stance, name=inputs.name, curves=curves, start=first, end=last, fps=track.fps, role=ClipRole.BAKED
    )

    ticks = np.minimum(np.rint((track.frames - first) / inputs.frames_per_tick).astype(int), len(course) - 1)
    states = leg_states(course, rules, plants, ticks)
    # The keys are on whole frames, and what is drawn must agree with them.
    held = np.column_stack([within_spans(own.spans, track.frames) for own in footprints])
    states = np.where(held, np.where(states == LegState.STEPPING, LegState.STRETCHED, states), LegState.STEPPING)
    homes = track.position[:, None] + quat.rotate(track.rotation[:, None], geometry.homes)
    stepping = Stepping(states, homes, rules.stand_radii, rules.step_radii, rules.groups)
    plan = ContactPlan({leg.control: own for leg, own in zip(rig.legs, footprints, strict=True)})
    return KeyedWalk(clip, tuple(_notices(rig, rules, geometry, footprints)), contacts=plan, stepping=stepping)


def _notices(rig: Rig, rules: Rules, geometry: LegGeometry, footprints: list[Contacts]) -> Iterator[Notice]:
    swings = np.concatenate([own.swings for own in footprints])
    hurried = swings[swings[:, 1] - swings[:, 0] < MIN_STEP_FRAMES - 0.5, 0]
    if len(hurried):
        text = (
            f"Some steps last less than {MIN_STEP_FRAMES} frames and will not be seen. "
            "Slow the path, lengthen the step time, or choose a gait with fewer groups."
        )
        yield Notice(text, float(hurried.min()), last_frame=float(hurried.max()))
    too_wide = rules.step_radii > geometry.reach.max(axis=1)
    if too_wide.any():
        leg = int(too_wide.argmax())
        yield Notice(
            f"Step radius is {rules.step_radii[leg]:.3g} m, but leg {rig.legs[leg].name} reaches only "
            f"{geometry.reach[leg].max():.3g} m from its home. Lower the radius."
        )
    if rules.group_count == 1 and len(rig.legs) > 1:
        yield Notice("Every leg is in one group, so the creature hops. Choose a gait, or move legs to a second group.")
