"""The stage that splices a walk's jumps and inserts into it."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.jump.engine import jump_segments
from gaitstudio.engines.jump.setting import Setting
from gaitstudio.engines.layers.overlay import posed_joints
from gaitstudio.engines.layers.placed import Shot
from gaitstudio.engines.layers.steps import retime_steps
from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import interpolate_columns, interpolate_rows, length
from gaitstudio.maths.signals import smoothed_trend
from gaitstudio.model.clip import Clip
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.segment import Segment
from gaitstudio.model.walk import FootprintEdit, Walk
from gaitstudio.pipeline.inserts import COURSE_LEGS, Playback, action_of, course_of, straightened
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.own_controls import (
    control_names,
    is_on_own_controls,
    on_our_controls,
    on_own_controls,
    played_on_joints,
    walk_on,
    with_flat_plants,
    without_own_controls,
)
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.fit import fit_to_ground
from gaitstudio.rig.footprints import matched_edits
from gaitstudio.rig.overreach import beyond_reach
from gaitstudio.rig.pose import carried_pose, leg_joints
from gaitstudio.rig.splice import can_splice, splice, splice_joints

MAX_DRIFT_LEGS = 0.5  # between the ground that the path covers during an insert and what its clip covers
GLIDE_SECONDS = 0.2  # to each side, over which an insert's hips average the steps of a stair


@dataclass(frozen=True)
class Insert:
    """An insert layer at its frames."""

    layer: Layer
    clip: Clip
    first: float


@dataclass(frozen=True, eq=False)
class Spliced:
    keyed: KeyedWalk
    edits: tuple[FootprintEdit, ...]  # those that retime its steps: the rest were in the walk already
    spans: tuple[tuple[float, float], ...] = ()  # the first and last frame of each segment
    notices: tuple[Notice, ...] = ()

    def hides(self, notice: Notice) -> bool:
        """Whether it is about steps of the engine's that a segment has replaced."""
        if notice.frame is None:
            return False
        middle = (notice.frame + (notice.last_frame or notice.frame)) / 2
        return any(first <= middle <= last for first, last in self.spans)


class _Played(NamedTuple):
    segment: Segment
    with_legs: bool  # a clip that stands would drag them along a path that cannot stop for it
    notices: list[Notice]


def inserts_of(project: Project, walk: Walk, path: SampledPath) -> tuple[Insert, ...]:
    layers = (layer for layer in audible(walk.layers) if layer.kind == LayerKind.INSERT)
    return tuple(Insert(each, project.clip(each.clip or ""), layer_span(project, each, path)[0]) for each in layers)


def with_segments(
    keyed: KeyedWalk,
    clip: Clip,
    inserts: tuple[Insert, ...],
    path: SampledPath,
    shot: Shot,
    edits: tuple[FootprintEdit, ...],
) -> tuple[Clip, Spliced]:
    """`clip` is the walk `keyed` with its steps retimed and its follow-through. Inserts go over jumps."""
    rig = shot.rig
    if not inserts and not path.pacing.jumps:
        return clip, Spliced(keyed, edits)
    if is_on_own_controls(rig, clip):
        return _through_our_controls(keyed, clip, inserts, path, shot, edits)
    if not can_splice(rig, clip):
        what = f"The insert {inserts[0].layer.name}" if inserts else "A jump"
        instead = "Use an overlay instead." if inserts else "Key it in a layer instead, and clear the waypoint's Jump."
        raise GaitError(f"{what} needs a walk with typed keys on every leg's control. {instead}")
    shown = [each for each in path.pacing.jumps if each.last > clip.start and each.first < clip.end]
    jumps = jump_segments([Setting(rig, clip, shot.track, path.ahead, shot.ground, each) for each in shown])
    played = [_segment(insert, clip, path, shot) for insert in inserts]
    segments = [*jumps, *(each.segment for each in played if each.with_legs)]
    spliced = splice(rig, replace(keyed, clip=clip), segments, shot.ground, edits)
    if upper := [each.segment for each in played if not each.with_legs]:
        names = [rig.skeleton.names[joint] for joint in posed_joints(rig, rig.body or 0)]
        spliced = replace(spliced, clip=splice_joints(spliced.clip, upper, names))
    spliced = _within_reach(rig, spliced, edits)
    own = _of_new_plants(rig, keyed, spliced, edits)
    spans = tuple((segment.first, segment.last) for segment in segments)
    notices = tuple(notice for each in played for notice in each.notices)
    return retime_steps(rig, spliced, own), Spliced(spliced, own, spans, notices)


def _through_our_controls(
    keyed: KeyedWalk,
    clip: Clip,
    inserts: tuple[Insert, ...],
    path: SampledPath,
    shot: Shot,
    edits: tuple[FootprintEdit, ...],
) -> tuple[Clip, Spliced]:
    """The hips are fitted here too, since no later stage lowers them for a rig's own controls."""
    rig, plain = shot.rig, without_own_controls(shot.rig)
    ours, hers = control_names(rig, plain), control_names(plain, rig)
    inserts = tuple(replace(each, clip=played_on_joints(rig, each.clip)) for each in inserts)
    edits = tuple(replace(each, control=ours.get(each.control, each.control)) for each in edits)
    keyed = walk_on(keyed, clip := on_our_controls(rig, clip), ours)
    clip, spliced = with_segments(keyed, clip, inserts, path, replace(shot, rig=plain), edits)
    clip = with_flat_plants(plain, clip, spliced.spans)
    clip = on_own_controls(rig, fit_to_ground(plain, clip, path.track, shot.ground, clip).clip, still=True)
    keyed = walk_on(spliced.keyed, on_own_controls(rig, spliced.keyed.clip) if spliced.edits else clip, hers)
    edits = tuple(replace(each, control=hers[each.control]) for each in spliced.edits)
    return clip, replace(spliced, keyed=keyed, edits=edits)


def _within_reach(rig: Rig, keyed: KeyedWalk, edits: tuple[FootprintEdit, ...]) -> KeyedWalk:
    """A segment stops and starts him harder than his gait does, so a foot may have to land later or leave sooner."""
    clip, trims = keyed.clip, []
    beyond = beyond_reach(rig, clip, carried_pose(rig, clip, clip.frames, leg_joints(rig)))
    for leg, missed in zip(rig.legs, beyond.T, strict=True):
        contacts = keyed.contacts.effectors[leg.control]
        hers = matched_edits(edits, leg.control, contacts.anchors, rig.leg_length)
        for plant, (first, last) in enumerate(contacts.spans.tolist() if missed.any() else ()):
            own = missed[(clip.frames >= first) & (clip.frames <= last)]
            if plant not in hers and own.any() and not own.all():
                late, early = float(own.argmin()), float(own[::-1].argmin())
                trims.append(FootprintEdit(leg.control, tuple(contacts.anchors[plant]), landing=late, lift_off=-early))
    return replace(keyed, clip=retime_steps(rig, keyed, trims)) if trims else keyed


def _of_new_plants(
    rig: Rig, keyed: KeyedWalk, spliced: KeyedWalk, edits: tuple[FootprintEdit, ...]
) -> tuple[FootprintEdit, ...]:
    found = []
    for control, contacts in spliced.contacts.effectors.items():
        before = keyed.contacts.effectors.get(control)
        for plant, edit in matched_edits(edits, control, contacts.anchors, rig.leg_length).items():
            if before is None or not (before.anchors == contacts.anchors[plant]).all(axis=1).any():
                found.append(edit)
    return tuple(found)


def _segment(insert: Insert, walk: Clip, path: SampledPath, shot: Shot) -> _Played:
    layer, rig, track, fps = insert.layer, shot.rig, shot.track, float(shot.track.fps)
    action = action_of(rig, insert.clip, layer, walk)
    playback = Playback(action, layer.speed, layer.hold)
    rows = playback.rows(fps)
    frames, notices = round(insert.first) + np.arange(len(rows), dtype=float), []
    position = interpolate_columns(frames, track.frames, track.position)
    position[:, 2] = smoothed_trend(position[:, 2], min(GLIDE_SECONDS * fps, len(frames) - 1))
    position = straightened(position, playback.frames_of(action.flights, fps))
    on_the_move = False
    if path.pacing.insert(layer.name) and action.travel.any():
        own, turn = interpolate_rows(action.root, rows), interpolate_rows(action.course, rows)
        heading = np.interp(frames, track.frames, course_of(track.position, COURSE_LEGS * rig.leg_length))
    else:  # it takes the path's travel in place of its own
        own, turn = action.along(rows), np.zeros(len(rows))
        heading = np.interp(frames, track.frames, shot.heading)
        covered, travel = float(length(position[-1] - position[0])), float(length(action.travel))
        if frames[-1] >= track.frames[-1] and not layer.fade_out and covered < MAX_DRIFT_LEGS * rig.leg_length:
            own = 0 * own  # he never walks on, so he may stay where it takes him, as after a fall
        elif abs(covered - travel) > MAX_DRIFT_LEGS * rig.leg_length and frames[0] < track.frames[-1]:
            on_the_move = not travel
            text = f"The path covers {covered:.1f} m during the insert {layer.name}, " + (
                "and cannot stop for it, so only the upper body plays it. For the whole body, give the path a pause."
                if on_the_move
                else f"whose clip covers {travel:.1f} m. "
                "Move it to where the path has room and goes its way, or retime the path to match."
            )
            notices.append(Notice(text, float(frames[0]), last_frame=float(frames[-1])))
    own = own - interpolate_rows(action.corrections, rows)
    times, fades = action.source.start + rows, (layer.fade_in * fps, layer.fade_out * fps)
    segment = Segment.along(action.source, frames[0], times, own, turn, position, heading, *fades)
    return _Played(replace(segment, weight=layer.weight), not on_the_move, notices)
