"""Unpacks an in-place cycle along a path."""

from dataclasses import replace

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.curves.handles import place_all
from gaitstudio.curves.merging import with_frames
from gaitstudio.engines.unpack.controls import LaidControl, lay_foot, lay_riding
from gaitstudio.engines.unpack.copied import Playback, lay_copies
from gaitstudio.engines.unpack.inputs import Control, Cycle, Inputs
from gaitstudio.engines.unpack.keys import cropped
from gaitstudio.engines.unpack.pacing import Pacing, pace
from gaitstudio.engines.unpack.placers import Riding
from gaitstudio.engines.unpack.trunk import heights_under, trunk_route
from gaitstudio.engines.unpack.warnings import pace_notices, seam_notices
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.maths.arrays import length
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.rig.controls import flattest_row


def run(inputs: Inputs, settings: UnpackSettings, cancel: Cancel = never_cancel) -> KeyedWalk:
    """A `stride_share` of 0, or None, is the base rule alone: the cycle advances with the distance covered."""
    cycle, track = inputs.cycle, inputs.track
    share = (settings.stride_share or 0.0) if settings.prevent_slip else 0.0
    feet = [control for control in cycle.controls if control.foot]
    homes = np.array([cycle.homes[foot.name] for foot in feet]).reshape(-1, 3)
    spread = float(length(homes[:, :2]).mean()) if feet else 0.0
    pacing = pace(cycle, track, settings, share, spread, climbs=inputs.ground is not None)

    laid: dict[str, LaidControl] = {}
    heights = heights_under(pacing.route, inputs.ground, homes, cycle.leg_length)
    for control, height in zip(feet, heights.T, strict=True):
        cancel()
        laid[control.name] = lay_foot(inputs, control, pacing, pacing.route.at_height(height), settings, bool(share))
    plants = [foot.plants for foot in laid.values() if foot.plants]
    trunk = trunk_route(inputs, pacing, homes, heights, plants, settings.lean)
    for control in cycle.controls:
        if not control.foot:
            cancel()
            laid[control.name] = LaidControl(lay_riding(Riding(cycle, control, pacing, trunk), settings, bool(share)))
    curves = {name: curve for each in laid.values() for name, curve in each.curves.items()}
    for names, playback in _other_channels(cycle, pacing, laid, set(curves), bool(share)):
        cancel()
        curves |= lay_copies(cycle, pacing, names, playback, settings)

    start, end = float(track.frames[0]), float(track.frames[-1])
    curves = _trimmed(curves, start, end)
    still = {
        name: with_frames(curve, np.array([start])) for name, curve in cycle.clip.curves.items() if name not in curves
    }
    order = {target: index for index, target in enumerate(cycle.clip.parts)}
    ordered = sorted((curves | still).items(), key=lambda item: order.get(split_channel(item[0]).target, len(order)))
    clip = Clip(
        inputs.name,
        dict(ordered),
        start,
        end,
        track.fps,
        ClipRole.BAKED,
        cycle.clip.rotation_orders,
        pristine=True,
        soles=cycle.clip.soles,
    )
    anchors = {name: each.anchors for name, each in laid.items() if each.anchors is not None}
    notices = (*seam_notices(cycle), *pace_notices(pacing))
    return KeyedWalk(clip, notices, cycle.start + pacing.phase_at(track.frames), anchors)


def _other_channels(
    cycle: Cycle, pacing: Pacing, laid: dict[str, LaidControl], done: set[str], natural: bool
) -> list[tuple[list[str], Playback]]:
    """The channels that move and are not yet laid, in groups that are played alike."""
    trunk, plain = Playback(weight=pacing.vigour if natural else None), Playback()
    playbacks: dict[str, Playback] = {}
    for control in cycle.controls:
        timing, stepping = laid[control.name].timing, laid[control.name].stepping
        if control.foot:
            weight = None if stepping is None else stepping.weight(pacing.route.frames)
            foot = Playback(timing, weight, _flat_phase(cycle, control))
            playbacks |= dict.fromkeys(control.foot.chain, replace(trunk, timing=timing))
            playbacks |= dict.fromkeys((control.name, *control.foot.toes), foot)
    groups: dict[Playback, list[str]] = {}
    for name, curve in cycle.clip.curves.items():
        if name not in done and len(curve) > 1:
            target, part, _ = split_channel(name)
            groups.setdefault(playbacks.get(target, trunk) if part else plain, []).append(name)
    return [(names, playback) for playback, names in groups.items()]


def _flat_phase(cycle: Cycle, control: Control) -> float:
    return float(cycle.even_phases[flattest_row(cycle.clip, control.name, cycle.frames_of(cycle.even_phases))])


def _trimmed(curves: dict[str, Curve], start: float, end: float) -> dict[str, Curve]:
    sparse = [name for name, curve in curves.items() if curve.handles is not None]
    placed = place_all([curves[name] for name in sparse])
    return curves | {name: cropped(curve, start, end) for name, curve in zip(sparse, placed, strict=True)}
