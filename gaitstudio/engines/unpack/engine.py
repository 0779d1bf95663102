"""Unpacks an in-place cycle along a path."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.curves.handles import place_all
from gaitstudio.curves.insertion import key_at
from gaitstudio.curves.merging import with_frames
from gaitstudio.engines.unpack.controls import PlacedControl, place_foot, place_on_root
from gaitstudio.engines.unpack.copied import ChannelPlayback, copy_channels
from gaitstudio.engines.unpack.inputs import Control, UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.keys import cropped
from gaitstudio.engines.unpack.pacing import Pacing, pace
from gaitstudio.engines.unpack.placers import RootRelativePlacer
from gaitstudio.engines.unpack.trunk import heights_under, trunk_route
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import length, runs
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.contact_plan import ContactPlan
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.walk import FootPlacement, UnpackSettings
from gaitstudio.rig.controls import flattest_row

MAX_CADENCE = 2.5  # times the cycle's own cadence
OPEN_SEAM_SHARE = 0.05  # of a curve's range: ends that differ by more make a visible jump


def run(inputs: UnpackInputs, settings: UnpackSettings, cancel: Cancel = never_cancel) -> KeyedWalk:
    """Lay the cycle's keys along the root's track, as a new clip."""
    cycle, track = inputs.cycle, inputs.track
    feet = [control for control in cycle.controls if control.foot]
    homes = np.array([cycle.homes[foot.name] for foot in feet]).reshape(-1, 3)
    spread = float(length(homes[:, :2]).mean()) if feet else 0.0
    pacing = pace(cycle, track, settings, spread, climbs=inputs.ground is not None)

    placed: dict[str, PlacedControl] = {}
    heights = heights_under(pacing.route, inputs.ground, homes, cycle.leg_length)
    for control, height in zip(feet, heights.T, strict=True):
        cancel()
        placer = RootRelativePlacer(cycle, control, pacing, pacing.route.at_height(height))
        placed[control.name] = place_foot(inputs, placer, settings)
    plants = [foot.plants for foot in placed.values() if foot.plants]
    trunk = trunk_route(inputs, pacing.route, homes, heights, plants)
    for control in cycle.controls:
        if not control.foot:
            cancel()
            placer = RootRelativePlacer(cycle, control, pacing, trunk)
            placed[control.name] = PlacedControl(place_on_root(placer, settings))
    curves = {name: curve for each in placed.values() for name, curve in each.curves.items()}
    for names, playback in _other_channels(cycle, pacing, placed, set(curves), settings.placement):
        cancel()
        curves |= copy_channels(cycle, pacing, names, playback, settings)

    start, end = float(track.frames[0]), float(track.frames[-1])
    curves = _trimmed(curves, start, end)
    still = {
        name: with_frames(curve, np.array([start])) for name, curve in cycle.clip.curves.items() if name not in curves
    }
    order = {target: index for index, target in enumerate(cycle.clip.parts)}
    ordered = sorted((curves | still).items(), key=lambda item: order.get(split_channel(item[0]).target, len(order)))
    clip = Clip(inputs.name, dict(ordered), start, end, track.fps, ClipRole.BAKED, cycle.clip.rotation_orders)
    clip = replace(clip, pristine=True, soles=cycle.clip.soles)
    plan = ContactPlan({name: each.contacts for name, each in placed.items() if each.contacts})
    notices = (*_seam_notices(cycle), *_pace_notices(pacing))
    return KeyedWalk(clip, notices, cycle.start + pacing.phase_at(track.frames), plan)


def _other_channels(
    cycle: WalkCycle, pacing: Pacing, placed: dict[str, PlacedControl], done: set[str], placement: FootPlacement | None
) -> list[tuple[list[str], ChannelPlayback]]:
    """The channels that move and are not yet laid, in groups that are played alike."""
    trunk, plain = (
        ChannelPlayback(weight=pacing.amplitude if placement is FootPlacement.FOOTPRINTS else None),
        ChannelPlayback(),
    )
    playbacks: dict[str, ChannelPlayback] = {}
    for control in cycle.controls:
        timing, placer = placed[control.name].timing, placed[control.name].placer
        if control.foot:
            weight = None if placer is None else placer.weight(pacing.route.frames)
            foot = ChannelPlayback(timing, weight, _flat_phase(cycle, control))
            playbacks |= dict.fromkeys(control.foot.chain, replace(trunk, timing=timing))
            playbacks |= dict.fromkeys((control.name, *control.foot.toes), foot)
    groups: dict[ChannelPlayback, list[str]] = {}
    for name, curve in cycle.clip.curves.items():
        if name not in done and len(curve) > 1:
            target, part, _ = split_channel(name)
            groups.setdefault(playbacks.get(target, trunk) if part else plain, []).append(name)
    return [(names, playback) for playback, names in groups.items()]


def _flat_phase(cycle: WalkCycle, control: Control) -> float:
    return float(cycle.even_phases[flattest_row(cycle.clip, control.name, cycle.frames_of(cycle.even_phases))])


def _trimmed(curves: dict[str, Curve], start: float, end: float) -> dict[str, Curve]:
    sparse = [name for name, curve in curves.items() if curve.handles is not None]
    placed = place_all([curves[name] for name in sparse])
    return curves | {name: cropped(curve, start, end) for name, curve in zip(sparse, placed, strict=True)}


def _seam_notices(cycle: WalkCycle) -> list[Notice]:
    """One for each control whose first and last keys, which are laid down as one, disagree."""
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
