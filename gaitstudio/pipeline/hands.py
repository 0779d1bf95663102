"""The last stage of a walk: its holds. Each stretch of them is solved by itself, and kept until it is edited."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.hands.engine import Held, hold_on
from gaitstudio.engines.hands.reach import Reach
from gaitstudio.engines.layers.look_at import LookAt
from gaitstudio.engines.layers.placed import Shot, with_parts
from gaitstudio.maths import quat, transform
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_plan import ContactPlan, Contacts
from gaitstudio.model.holds import SIDE_NAMES, HoldKind, hand_control
from gaitstudio.model.layers import Layer, audible
from gaitstudio.model.motion import Motion, with_joints
from gaitstudio.model.project import Project
from gaitstudio.model.results import HandSpan, Notice
from gaitstudio.model.sampling import Sampled, sample_part, sample_rotation
from gaitstudio.model.terrain import Terrain
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.layers import Effect
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.props import hold_span, missing_object, place_of, put_matrix, space_of
from gaitstudio.pipeline.staging import Sights
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.rig.arm_ik import fingered_sides, jointed_arms
from gaitstudio.rig.controls import controlled_legs, has_control
from gaitstudio.rig.followers import follow_ik_bones, ik_bones
from gaitstudio.rig.foot_keys import plant_types
from gaitstudio.rig.holds import spans_of
from gaitstudio.rig.ik import solve_leg
from gaitstudio.rig.pose import carried_pose, leg_joints
from gaitstudio.rig.posing import Posing

KEPT_STRETCHES = 24  # more than a shot has, and few enough that a drag does not fill the memory
KEY_SECONDS = 0.5  # between the keys of a hold
MAX_MISS_LEGS = 0.005  # between a hand and what it holds, before it shows


class PlacedHolds(NamedTuple):
    reaches: tuple[Reach, ...] = ()
    notices: tuple[Notice, ...] = ()


def place_holds(project: Project, walk: Walk, path: SampledPath, sights: Sights) -> PlacedHolds:
    """The walk's holds at their frames and in the world, in the order of its layers."""
    terrain, fps = project.terrains.get(walk.terrain or ""), float(path.track.fps)
    layers = [layer for layer in audible(walk.layers) if layer.hand is not None]
    reaches, notices, latest = dict[str, Reach](), list[Notice](), dict[str, Reach]()
    for layer in sorted(layers, key=lambda layer: hold_span(layer, path)):
        hold, (first, last) = layer.hand, hold_span(layer, path)
        if hold is None or last < first:  # outside the shot, which has been said
            continue
        backwards = hold.prop and last == first and "he would put it down before picking it up. Reorder the waypoints."
        if reason := backwards or _impossible(project, layer, terrain, sights, first, latest):
            notices.append(Notice(f"{layer.name} is left out: {reason}", first, last_frame=last))
            continue
        reach = Reach(layer.name, hold, first, last, layer.fade_in * fps, layer.fade_out * fps, np.zeros((1, 3)))
        reaches[layer.name] = _in_the_world(reach, layer, terrain, path, sights, latest.get(hold.prop or ""))
        if hold.prop is not None:
            latest[hold.prop] = reaches[layer.name]
    return PlacedHolds(tuple(reaches[layer.name] for layer in layers if layer.name in reaches), tuple(notices))


def _impossible(
    project: Project, layer: Layer, terrain: Terrain | None, sights: Sights, first: float, carried: dict[str, Reach]
) -> str | None:
    assert layer.hand is not None
    sides = set(layer.hand.sides)
    if layer.hand.kind == HoldKind.NOTHING:
        return (
            None
            if sides <= set(fingered_sides(project.rig))
            else "that hand has no fingers. Choose them in the Rig panel."
        )
    if lacking := sides - jointed_arms(project.rig).keys():
        return f"there is no {SIDE_NAMES[min(lacking)]} arm with an elbow and a hand. Choose them in the Rig panel."
    if name := missing_object(layer, terrain):
        return f"the walk's set has no object named {name}. Put the walk on that set again, or delete the hold."
    if layer.hand.kind == HoldKind.HAND and ("hand", layer.name) not in sights:
        return f"{layer.actor} has no walk or no such hand, or the scene is not being played. Choose another actor."
    for prop, earlier in carried.items() if layer.hand.prop else ():
        if first <= earlier.last and (prop == layer.hand.prop or sides & set(earlier.hold.sides)):
            return f"he is still carrying {prop}. Put that down first."
    return None


def _in_the_world(
    reach: Reach, layer: Layer, terrain: Terrain | None, path: SampledPath, sights: Sights, earlier: Reach | None
) -> Reach:
    hold, space = reach.hold, space_of(layer, terrain)
    if hold.kind == HoldKind.RAIL:
        return replace(reach, points=transform.apply(space, np.array(hold.rail)))
    if hold.kind == HoldKind.HAND:
        meeting = sights["hand", layer.name].at(np.arange(reach.first, reach.last + 0.5) / float(path.track.fps))
        return replace(reach, points=meeting[:, :3], normals=meeting[:, 3:])
    if hold.prop is not None and terrain is not None:
        lying = terrain.object_matrices[terrain.index(hold.prop)] if not earlier or earlier.put is None else earlier.put
        if left := sights.get(("lying", layer.name)):  # by another actor
            lying = left.values.reshape(4, 4)
        mesh = terrain.object(hold.prop).mesh
        return replace(reach, points=mesh.box, shape=mesh, lying=lying, put=put_matrix(layer, lying, terrain, path))
    normals = None if hold.normal is None else transform.turned_normals(space, np.array([hold.normal]))
    return replace(reach, points=place_of(layer, terrain)[None], normals=normals)


def looks_apart(effects: tuple[Effect, ...], holds: PlacedHolds) -> tuple[tuple[Effect, ...], tuple[LookAt, ...]]:
    """Looks come after holds, since a hold moves the head and what it may be looking at."""
    late = tuple(each for each in effects if isinstance(each, LookAt) and holds.reaches)
    return tuple(each for each in effects if each not in late), late


def looks_after(looks: Sequence[LookAt], preview: Preview) -> tuple[Effect, ...]:
    """They follow what he carries, and leave his chest alone while his hands are busy."""
    busy, aimed = tuple((span.first, span.last) for span in preview.hand_spans), list[Effect]()
    for look in looks:
        if look.prop is not None and look.prop[0] in preview.props:
            places = transform.apply(preview.props[look.prop[0]], np.array(look.prop[1]))
            look = replace(look, target=tuple(map(tuple, places.tolist())))
        aimed.append(replace(look, steady=busy))
    return tuple(aimed)


def with_holds(preview: Preview, reaches: tuple[Reach, ...], shot: Shot) -> Preview:
    """The preview with its hands, its props and their findings. Only the joints that they move are keyed again."""
    if not reaches:
        return preview
    frames, stretches = preview.motion.frames, [_solved(preview, shot, each) for each in _overlapping(reaches)]
    clip, motion = _merged(preview, stretches)
    spans = [span for stretch in stretches for span in _spans(stretch, frames)]
    props: dict[str, Floats] = {}
    for rows, held in stretches:
        for reach in sorted((each for each in reaches if each.name in held.props), key=lambda each: each.first):
            own = held.props[reach.name][np.clip(np.arange(len(frames)) - rows.start, 0, rows.stop - rows.start - 1)]
            name = reach.hold.prop or ""
            props[name] = np.where((frames >= reach.first)[:, None, None], own, props.get(name, own))
    notices = [notice for stretch in stretches for notice in _findings(stretch, frames, preview.rig.leg_length)]
    spans.sort(key=lambda span: span.first)
    return replace(
        preview,
        clip=clip,
        motion=motion,
        hands=_plan(spans),
        hand_spans=tuple(spans),
        props=props,
        notices=tuple(notices),
    )


def typed_keys(preview: Preview, side: str) -> tuple[Floats, Ints]:
    """The frames and types of a hand's keys: EXTREME where it takes hold, and JITTER until it lets go."""
    spans, step = preview.hands.effectors[hand_control(side)].spans, KEY_SECONDS * float(preview.motion.fps)
    own = [np.linspace(first, last, max(round((last - first) / step), 1) + 1).round() for first, last in spans.tolist()]
    frames = np.unique(np.concatenate(own))
    return frames, plant_types(frames, spans)


class _Stretch(NamedTuple):
    rows: slice
    held: Held


def _overlapping(reaches: tuple[Reach, ...]) -> list[tuple[Reach, ...]]:
    groups, until = list[set[str]](), -np.inf
    for reach in sorted(reaches, key=lambda reach: reach.window):
        if reach.window[0] > until + 1:
            groups.append(set())
        groups[-1].add(reach.name)
        until = max(until, reach.window[1])
    return [tuple(reach for reach in reaches if reach.name in group) for group in groups]


@cached_on("preview", KEPT_STRETCHES)
def _solved(preview: Preview, shot: Shot, reaches: tuple[Reach, ...]) -> _Stretch:
    windows = np.array([reach.window for reach in reaches])
    rows = slice(*preview.motion.frames.searchsorted([windows.min(), windows.max()]).tolist())
    motion = preview.motion.take(rows)
    held = hold_on(shot.rig, motion, shot.heading[rows], reaches)
    if held.changes.locations:
        held = replace(held, changes=_on_the_same_feet(preview, motion, held.changes))
    return _Stretch(rows, held)


def _on_the_same_feet(preview: Preview, motion: Motion, changes: Sampled) -> Sampled:
    """The legs bend anew from the clip's own pose, as they will whenever the clip is played."""
    rig, skeleton = preview.rig, preview.rig.skeleton
    unsolved = carried_pose(rig, preview.clip, motion.frames, leg_joints(rig)).motion()
    legs = [joint for leg in rig.legs for joint in (*leg.chain, leg.foot)]
    start = Sampled(changes.locations, changes.rotations | {joint: unsolved.rotation[:, joint] for joint in legs}, {})
    before, posing = Posing(skeleton, motion), Posing(skeleton, motion, start)
    loose = [leg.foot for leg in rig.legs if leg.chain[-1] not in skeleton.ancestors(leg.foot)]
    for foot in loose:  # it hangs from elsewhere, and shows the solver where its shin ends
        shin = next(leg.chain[-1] for leg in rig.legs if leg.foot == foot)
        then, now = before.world(shin), posing.world(shin)
        turn = quat.multiply(now.rotation, quat.inverse(then.rotation))
        posing.place(foot, now.position + quat.rotate(turn, before.world(foot).position - then.position))
    for leg in rig.legs:
        solve_leg(rig, posing, leg, *before.world(leg.foot)[:2])
    solved = posing.motion()
    locations = changes.locations | {joint: solved.location[:, joint] for joint in loose}
    return Sampled(locations, changes.rotations | {joint: solved.rotation[:, joint] for joint in legs}, {})


def _merged(preview: Preview, stretches: list[_Stretch]) -> tuple[Clip, Motion]:
    rig, clip, old = preview.rig, preview.clip, preview.motion
    steered = [leg for leg in rig.legs if has_control(rig, clip, leg.control) or leg.target is not None]
    by_ik = {joint for leg in steered for joint in (*leg.chain, leg.foot)}
    locations, rotations, parts = dict[int, Floats](), dict[int, Floats](), dict[tuple[str, str], Floats]()
    for rows, held in stretches:
        for joint, rotation in held.changes.rotations.items():
            location = held.changes.locations.get(joint)
            if joint not in rotations:
                rotations[joint] = old.rotation[:, joint].copy()
            rotations[joint][rows] = rotation
            if location is not None:
                locations.setdefault(joint, old.location[:, joint].copy())[rows] = location
    for joint in sorted(rotations.keys() - by_ik):
        # The change is added to the joint's own channels, whatever a control does on top of them.
        name, frames = rig.skeleton.names[joint], old.frames
        into_channels = quat.multiply(sample_rotation(clip, name, frames), quat.inverse(old.rotation[:, joint]))
        parts[name, "quaternion"] = quat.multiply(into_channels, rotations[joint])
        if joint in locations:
            shift = quat.rotate(into_channels, locations[joint] - old.location[:, joint])
            parts[name, "location"] = sample_part(clip, name, "location", frames) + shift
    motion = replace(old, location=with_joints(old.location, locations), rotation=with_joints(old.rotation, rotations))
    if ik_bones(rig) and controlled_legs(rig, clip):
        follow_ik_bones(rig, posing := Posing(rig.skeleton, motion))
        motion = posing.motion()
    return replace(with_parts(clip, old.frames, parts), pristine=True), motion


def _spans(stretch: _Stretch, frames: Floats) -> Iterator[HandSpan]:
    own = frames[stretch.rows]
    for goal in stretch.held.goals:
        for first, last in spans_of(goal.held, own).tolist():
            x, y, z = goal.wrist[own.searchsorted(first)].tolist()
            yield HandSpan(goal.reach.name, goal.side, first, last, (x, y, z))


def _plan(spans: list[HandSpan]) -> ContactPlan:
    effectors = {}
    for side in sorted({span.side for span in spans}):
        own = [span for span in spans if span.side == side]
        times = np.array([(span.first, span.last) for span in own])
        effectors[hand_control(side)] = Contacts(times, np.array([span.wrist for span in own]))
    return ContactPlan(effectors)


def _findings(stretch: _Stretch, frames: Floats, leg_length: float) -> Iterator[Notice]:
    held, own, said = stretch.held, frames[stretch.rows], set[str]()
    for reach, lost in held.refused:
        said.add(reach.name)
        text = f"{reach.name} needs the hand that carries a prop. Carry it in the other hand, or in both."
        yield Notice(text, float(own[lost][0]), last_frame=float(own[lost][-1]))
    for goal, miss in sorted(
        zip(held.goals, held.misses, strict=True), key=lambda pair: -(pair[1] * pair[0].held).max()
    ):
        reach, off = goal.reach, miss * goal.held
        if reach.name in said:
            continue
        if off.max() > MAX_MISS_LEGS * leg_length:
            said.add(reach.name)
            text = (
                f"{reach.name}: the {SIDE_NAMES[goal.side]} hand is {100 * off.max():.0f} cm short, even with the body "
                "bent. Move the path or the hold nearer, or let go sooner."
            )
            yield Notice(text, float(own[off.argmax()]), last_frame=float(own[off > MAX_MISS_LEGS * leg_length][-1]))
        elif reach.hold.kind == HoldKind.RAIL and not goal.held.any():
            text = (
                f"{reach.name}: he never comes within reach of the rail. Move the path nearer, or use the other hand."
            )
            yield Notice(text, reach.first, last_frame=reach.last)
