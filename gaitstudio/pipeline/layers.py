"""Puts a walk's layers at their frames, and sorts them by whether the legs must answer them."""

from dataclasses import replace
from typing import NamedTuple, Protocol

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import Curve
from gaitstudio.engines.layers.gear import ClearGear, gear_of
from gaitstudio.engines.layers.look_at import LookAt, turned_joints
from gaitstudio.engines.layers.offsets import Offsets
from gaitstudio.engines.layers.overlay import Overlay, posed_joints
from gaitstudio.engines.layers.placed import Envelope, Shot
from gaitstudio.errors import GaitError
from gaitstudio.limits import MAX_LAYERS
from gaitstudio.model.channels import resting_value, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.motion import with_ancestors
from gaitstudio.model.project import Project
from gaitstudio.model.results import Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.inserts import played_frames
from gaitstudio.pipeline.props import place_of
from gaitstudio.pipeline.staging import Sights
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.controls import carried_joints
from gaitstudio.rig.pose import leg_joints


class Effect(Protocol):
    """Two that are equal do the same."""

    def over(self, clip: Clip, shot: Shot) -> Clip: ...


class PlacedLayers(NamedTuple):
    lower: tuple[Effect, ...]  # before the legs are solved
    upper: tuple[Effect, ...]  # after, so that editing an arm solves no leg again
    notices: tuple[Notice, ...]


def layer_span(project: Project, layer: Layer, path: SampledPath) -> tuple[float, float]:
    """A layer's first and last frame."""
    start, clip = path.frame_of(layer.start), project.clips.get(layer.clip or "")
    if layer.kind == LayerKind.OFFSET:
        keyed = [curve.frames[[0, -1]] for curve in (clip.curves.values() if clip else ())]
        if not keyed or np.ptp(keyed) == 0:  # a single pose is held throughout
            return float(path.track.frames[0]), float(path.track.frames[-1])
        return float(np.min(keyed)) + start - layer.start.frame, float(np.max(keyed)) + start - layer.start.frame
    if layer.kind == LayerKind.INSERT and clip:
        start = paced.first if (paced := path.pacing.insert(layer.name)) else round(start)
        return start, start + played_frames(clip, layer, float(path.track.fps))
    if layer.end is not None:
        return start, max(path.frame_of(layer.end), start)
    return start, start + (clip.duration if clip else 1.0) * float(path.track.fps)


def place_layers(project: Project, walk: Walk, path: SampledPath, sights: Sights) -> PlacedLayers:
    if len(walk.layers) > MAX_LAYERS:
        raise GaitError(f"{walk.name} has {len(walk.layers)} layers, more than the limit of {MAX_LAYERS}. Delete some.")
    rig, fps, lower, upper, notices = project.rig, float(path.track.fps), list[Effect](), list[Effect](), []
    if walk.engine != Engine.PLAY and gear_of(rig):  # first, so that her own keys on an arm go over it
        inserts = (layer.clip for layer in audible(walk.layers) if layer.kind == LayerKind.INSERT)
        names = filter(None, (walk.clip, *(gait.clip for gait in walk.gaits.cycles), walk.gaits.idle, *inserts))
        clips = [project.clip(name) for name in names]
        upper.append(ClearGear(tuple(clip for clip in clips if not clip.retargeted and not clips[0].retargeted)))
    for layer in audible(walk.layers):
        first, last = layer_span(project, layer, path)
        envelope = Envelope(first, last, layer.fade_in * fps, layer.fade_out * fps, layer.weight)
        if not layer.feet and (last < path.track.frames[0] or first > path.track.frames[-1]):
            notices.append(Notice(f"The layer {layer.name} lies outside the shot. Move it, or lengthen the path."))
        elif layer.kind in (LayerKind.HAND, LayerKind.INSERT):  # each has a stage of its own
            continue
        elif layer.kind == LayerKind.LOOK_AT:
            carries_legs = not _leg_carriers(rig).isdisjoint(turned_joints(rig))
            sight = sights.get(layer.actor or ("look", layer.name))
            moving = sight and tuple(map(tuple, sight.at(path.track.frames / fps).tolist()))
            x, y, z = place_of(layer, project.terrains.get(walk.terrain or "")).tolist()
            prop = (layer.object, layer.target) if layer.object and not sight else None
            (lower if carries_legs else upper).append(LookAt(moving or (x, y, z), envelope, prop))
        elif layer.kind == LayerKind.OVERLAY:
            upper.append(_overlay(project, layer, envelope))
        else:
            clip, delay = project.clip(layer.clip or ""), path.frame_of(layer.start) - layer.start.frame
            for effects, wanted in ((lower, True), (upper, False)):
                curves = [item for item in clip.curves.items() if item[0] not in clip.muted]
                if own := tuple(item for item in curves if moves_legs(rig, split_channel(item[0]).target) == wanted):
                    # Without fades its range is no input, so a new key on an arm leaves the legs' stages cached.
                    whole = replace(envelope, first=-np.inf, last=np.inf) if _rests_at_ends(layer, own) else envelope
                    effects.append(Offsets(own, delay, whole, layer.feet if wanted else ()))
    return PlacedLayers(tuple(lower), tuple(upper), tuple(notices))


def apply_layers(clip: Clip, effects: tuple[Effect, ...], shot: Shot) -> Clip:
    for effect in effects:
        clip = effect.over(clip, shot)
    return clip


def may_move_legs(project: Project, walk: Walk) -> bool:
    keys = [project.clip(layer.clip or "") for layer in audible(walk.layers) if layer.kind == LayerKind.OFFSET]
    return any(moves_legs(project.rig, target) for clip in keys for target in clip.parts)


def moves_legs(rig: Rig, target: str) -> bool:
    return target not in rig.skeleton.indices or rig.skeleton.indices[target] in _leg_carriers(rig)


@cached_on("rig")
def _leg_carriers(rig: Rig) -> frozenset[int]:
    own_controls = [rig.skeleton.indices[leg.control] for leg in rig.legs if leg.control in rig.skeleton.indices]
    return frozenset(with_ancestors(rig.skeleton, [*leg_joints(rig), *own_controls, *carried_joints(rig)]))


def _rests_at_ends(layer: Layer, curves: tuple[tuple[str, Curve], ...]) -> bool:
    rests = all((curve.values[[0, -1]] == resting_value(name)).all() for name, curve in curves)
    return rests and not layer.fade_in and not layer.fade_out


def _overlay(project: Project, layer: Layer, envelope: Envelope) -> Overlay:
    joint = project.rig.skeleton.index(layer.joint or "")
    if not posed_joints(project.rig, joint):
        raise GaitError(f"Below {layer.joint} there are only legs, which stay with the walk. Choose another joint.")
    return Overlay(project.clip(layer.clip or ""), joint, layer.in_root_axes, envelope)
