"""Unpacks an in-place cycle along a path as it was keyed."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.curves.handles import place_all
from gaitstudio.curves.insertion import key_at
from gaitstudio.curves.merging import with_frames
from gaitstudio.engines.unpack.controls import PlacedFoot, place_foot, place_on_root
from gaitstudio.engines.unpack.copied import copy_channels
from gaitstudio.engines.unpack.inputs import UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.keys import cropped
from gaitstudio.engines.unpack.pacing import Pacing, RootRoute, pace
from gaitstudio.engines.unpack.placers import RootRelativePlacer
from gaitstudio.engines.unpack.timing import NO_WARP, TimeWarp
from gaitstudio.engines.unpack.trunk import heights_under, trunk_route
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import length, runs
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_plan import ContactPlan
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.walk import UnpackSettings

MAX_CADENCE = 2.5  # times the cycle's own cadence
OPEN_SEAM_SHARE = 0.05  # of a curve's range: ends that differ by more make a visible jump


def run(inputs: UnpackInputs, settings: UnpackSettings, cancel: Cancel = never_cancel) -> KeyedWalk:
    """Lay the cycle's keys along the root's track, as a new clip."""
    cycle, track = inputs.cycle, inputs.track
    feet = [control for control in cycle.controls if control.foot]
    homes = np.array([cycle.homes[foot.name] for foot in feet]).reshape(-1, 3)
    spread = float(length(homes[:, :2]).mean()) if feet else 0.0
    pacing = pace(cycle, track, settings, spread, inputs.phase)

    placed: dict[str, PlacedFoot] = {}
    heights = heights_under(pacing.route, inputs.ground, homes, cycle.leg_length)
    for control, height in zip(feet, heights.T, strict=True):
        cancel()
        placer = RootRelativePlacer(cycle, control, pacing, pacing.route.at_height(height))
        placed[control.name] = place_foot(inputs, placer, settings)
    plants = {name: foot.plants for name, foot in placed.items() if foot.plants}
    trunk = trunk_route(inputs, pacing.route, homes, heights, list(plants.values()))
    curves = {name: curve for foot in placed.values() for name, curve in foot.curves.items()}
    timings = {
        target: placed[control.name].timing
        for control in feet
        if control.foot
        for target in (control.name, *control.foot.chain, *control.foot.toes)
    }
    keyed = with_other_keys(inputs, pacing, trunk, _trimmed(curves, pacing), timings, settings, cancel)
    return replace(keyed, contacts=ContactPlan({name: own.placed for name, own in plants.items()}))


def with_other_keys(
    inputs: UnpackInputs,
    pacing: Pacing,
    trunk: RootRoute,
    feet: dict[str, Curve],
    timings: Mapping[str, TimeWarp],
    settings: UnpackSettings,
    cancel: Cancel,
) -> KeyedWalk:
    """Add the cycle's other channels to the finished curves of its `feet`. A target in `timings` keeps that time."""
    cycle, track, curves = inputs.cycle, inputs.track, dict[str, Curve]()
    for control in cycle.controls:
        if not control.foot:
            cancel()
            curves |= place_on_root(RootRelativePlacer(cycle, control, pacing, trunk), settings)
    groups: dict[tuple[TimeWarp, bool], list[str]] = {}
    for name, curve in cycle.clip.curves.items():
        if name not in curves and name not in feet and len(curve) > 1:
            target, part, _ = split_channel(name)
            groups.setdefault((timings.get(target, NO_WARP) if part else NO_WARP, bool(part)), []).append(name)
    for (timing, swings), names in groups.items():
        cancel()
        curves |= copy_channels(cycle, pacing if swings else replace(pacing, amplitude=None), names, timing, settings)

    start, end = float(track.frames[0]), float(track.frames[-1])
    curves = feet | _trimmed(curves, pacing)
    still = {
        name: with_frames(curve, np.array([start])) for name, curve in cycle.clip.curves.items() if name not in curves
    }
    order = {target: index for index, target in enumerate(cycle.clip.parts)}
    ordered = sorted((curves | still).items(), key=lambda item: order.get(split_channel(item[0]).target, len(order)))
    clip = Clip(inputs.name, dict(ordered), start, end, track.fps, ClipRole.BAKED, cycle.clip.rotation_orders)
    clip = replace(clip, pristine=True, soles=cycle.clip.soles)
    notices = (*_seam_notices(cycle), *_pace_notices(pacing))
    return KeyedWalk(clip, notices, cycle.start + pacing.phase_at(track.frames))


def _trimmed(curves: dict[str, Curve], pacing: Pacing) -> dict[str, Curve]:
    start, end = pacing.frames[[0, -1]].tolist()
    sparse = [name for name, curve in curves.items() if curve.handles is not None]
    placed = place_all([curves[name] for name in sparse])
    return curves | {name: cropped(curve, start, end) for name, curve in zip(sparse, placed, strict=True)}


def _seam_notices(cycle: WalkCycle) -> list[Notice]:
    """A warning for each control whose first and last keys, which are laid down as one, disagree."""
    found: dict[str, Notice] = {}
    controls = {control.name for control in cycle.controls}
    for name, curve in cycle.clip.curves.items():
        target = split_channel(name).target
        if target in found or not (target in controls or curve.has_holds):
            continue
        first, last = key_at(curve, cycle.start), key_at(curve, cycle.end)
        if first is None or last is None:
            continue
        if curve.types[first] != curve.types[last]:
            starts, ends = (KeyType(curve.types[key]).name for key in (first, last))
            text = (
                f"{name} starts its cycle as {starts} and ends it as {ends}. They are one key: give both the same type."
            )
        elif abs(curve.values[first] - curve.values[last]) > OPEN_SEAM_SHARE * np.ptp(curve.values) + 1e-4:
            text = f"{name} does not end its cycle on the value that it starts with, so it jumps. Use Make Loop."
        else:
            continue
        found[target] = Notice(text, channel=name)
    return list(found.values())


def _pace_notices(pacing: Pacing) -> list[Notice]:
    cadence, frames = pacing.cadence, pacing.frames
    return [
        Notice(
            f"The path is too fast for this cycle: it steps {cadence[start:stop].max():.1f} times as quickly as it was "
            "made to. Slow the path, or use a faster cycle.",
            float(frames[start]),
            last_frame=float(frames[stop]),
        )
        for start, stop in runs(cadence > MAX_CADENCE)
    ]
