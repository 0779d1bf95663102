"""Gathers what the unpack engine needs from a project: the cycle's controls, feet and stride, and the root's track."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.build import make_curve
from gaitstudio.curves.curve import CycleMode
from gaitstudio.engines.cycles.extract import SHORT_STANCE_LEGS
from gaitstudio.engines.unpack.engine import run
from gaitstudio.engines.unpack.gait_set import single
from gaitstudio.engines.unpack.gait_set.engine import PreparedSet
from gaitstudio.engines.unpack.inputs import Control, FootControl, UnpackInputs, WalkCycle
from gaitstudio.engines.unpack.stances import stance_phases
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import length, level_direction
from gaitstudio.model.channels import part_channels, split_channel
from gaitstudio.model.clip import Clip, ClipRole, Stride
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL, Leg, Rig
from gaitstudio.model.walk import FootPlacement, FootprintEdit, UnpackSettings, Walk
from gaitstudio.pipeline.track import PathDefaults, SampledPath
from gaitstudio.rig.controls import carried_joints, control_values, controlled_legs, flattest_row
from gaitstudio.rig.footing import flat_foot
from gaitstudio.rig.footprints import SoleOutline, sole_outline
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.soles import foot_joints, sole_of

SUFFIX = "_wu"
NATURAL_SHARE = 0.25  # of a speed-up that people take as longer strides
HIP_HEIGHT_LEGS = 0.92
SAME_STRIDE_SHARE = 0.03  # while one foot covers the derived stride this nearly, edits have not changed it
DISTANCE_TOLERANCE_SHARE = 0.05  # a typed distance this far from the measured one is probably a mistake


def placement_of(cycle: Clip, settings: UnpackSettings) -> FootPlacement:
    """How a lone cycle's feet are placed. Footprints need the holds, and suit a cycle derived from a baked clip."""
    if not settings.prevent_slip:
        return FootPlacement.AS_KEYED
    return settings.placement or (FootPlacement.FOOTPRINTS if cycle.role == ClipRole.CYCLE else FootPlacement.AS_KEYED)


def default_controls(rig: Rig, clip: Clip) -> tuple[str, ...]:
    """The targets that hang from the root: the clip's own controls, and whatever carries the rest of the skeleton."""
    own = [target for target in clip.parts if target not in rig.skeleton.indices and target != ROOT_CONTROL]
    if controlled_legs(rig, clip) or BODY_CONTROL in own:
        return tuple(dict.fromkeys([*own, BODY_CONTROL]))
    return (*own, *(rig.skeleton.names[joint] for joint in carried_joints(rig)))


def is_ready(rig: Rig, clip: Clip) -> bool:
    """Whether the clip can be unpacked as it is: it has typed controls that walk on the spot, or no skeleton."""
    feet = typed_feet(rig, clip)
    if not len(rig.skeleton) or clip.role == ClipRole.CYCLE:
        return True
    return (
        bool(feet)
        and set(feet) <= set(default_controls(rig, clip))
        and cycle_of(rig, clip, UnpackSettings())[1] is not None
    )


@cached_on("clip", 8)
def _shape(
    rig: Rig, clip: Clip, span: tuple[float, float] | None, names: tuple[str, ...] | None
) -> tuple[WalkCycle, Stride | None]:
    start, end = span or keyed_range(rig, clip)
    if not end - start >= 1:
        raise GaitError(f"The cycle {clip.name} runs from frame {start:g} to {end:g}. It must end after it starts.")
    names = default_controls(rig, clip) if names is None else names
    if not names:
        raise GaitError(f"The clip {clip.name} has no controls to move. Key a location, or choose another clip.")
    feet = typed_feet(rig, clip)
    controls = tuple(_control(rig, clip, name, name in feet) for name in dict.fromkeys(names))
    cycle = WalkCycle(_prepared(rig, clip, names), start, end, Stride(1.0, rig.forward), controls, rig.leg_length)
    if clip.stride is None:
        return cycle, _stride_of_holds(cycle)
    derived = replace(clip.stride, distance=clip.stride.distance * cycle.period / (clip.end - clip.start))
    if clip.pristine or any(_is_like(_stride_of_holds(replace(cycle, controls=(one,))), derived) for one in controls):
        return cycle, derived
    return cycle, _stride_of_holds(cycle) or derived


def _is_like(stride: Stride | None, other: Stride) -> bool:
    if stride is None:
        return False
    gap = stride.distance * level_direction(stride.direction) - other.distance * level_direction(other.direction)
    return bool(length(gap) < SAME_STRIDE_SHARE * other.distance)


def keyed_range(rig: Rig, clip: Clip) -> tuple[float, float]:
    """The frames over which the feet's curves repeat, if they agree on them; else the clip's own."""
    curves = (clip.curves.get(name) for foot in typed_feet(rig, clip) for name in part_channels(foot, "location"))
    ranges = {
        (float(curve.frames[0]), float(curve.frames[-1])) if curve.cycle_after != CycleMode.NONE else None
        for curve in curves
        if curve is not None and len(curve) > 1
    }
    found = ranges.pop() if len(ranges) == 1 else None
    # A clip may be meant to hold several repeats, and a cycle that is only shifted in time is the same cycle.
    repeats = (clip.end - clip.start) / (found[1] - found[0]) if found else 1.0
    return found if found and abs(repeats - round(repeats)) > 1e-6 else (clip.start, clip.end)


def cycle_of(rig: Rig, clip: Clip, settings: UnpackSettings) -> tuple[WalkCycle, Stride | None]:
    """The cycle with the stride in force, and the stride as measured, if it could be."""
    cycle, measured = _shape(rig, clip, settings.cycle_range, settings.controls)
    usual = measured or Stride(0.0, rig.forward)
    distance = usual.distance if settings.distance is None else settings.distance
    stride = Stride(distance, usual.direction if settings.direction is None else settings.direction)
    # Bare controls have no legs to measure; a stride is a little longer than a leg.
    return replace(cycle, stride=stride, leg_length=rig.leg_length if rig.legs else 0.8 * distance), measured


def checked_cycle(rig: Rig, clip: Clip, settings: UnpackSettings) -> tuple[WalkCycle, Stride | None]:
    """`cycle_of`, refusing a cycle that covers no ground."""
    cycle, measured = cycle_of(rig, clip, settings)
    if settings.distance is None and measured is None:
        raise GaitError(
            f"The distance of the cycle {clip.name} cannot be measured, because no foot is held while it moves "
            "back. Type its keys EXTREME and JITTER, or give the distance."
        )
    if not cycle.stride.distance > 0:
        raise GaitError(f"The distance that one cycle covers must be more than 0, not {cycle.stride.distance:g}.")
    return cycle, measured


def _prepared(rig: Rig, clip: Clip, controls: tuple[str, ...]) -> Clip:
    """Drop muted and baked channels and the root's keys, and key each axis of a control that has none."""
    roots = {ROOT_CONTROL, *([] if rig.root is None else [rig.skeleton.names[rig.root]])} - set(controls)
    left_out = {*clip.muted, *clip.contacts.replaced}  # a bake's curves describe the cycle, not the walk
    curves = {
        name: curve
        for name, curve in clip.curves.items()
        if name not in left_out and not (split_channel(name).part and split_channel(name).target in roots)
    }
    for control in controls:
        for name, value in control_values(rig, clip, control, clip.start).items():
            if split_channel(name).part == "location" and name not in curves:
                curves[name] = make_curve([clip.start], value)
    return replace(clip, curves=curves, muted=frozenset())


def _control(rig: Rig, clip: Clip, name: str, is_foot: bool) -> Control:
    skeleton = rig.skeleton
    leg = rig.leg_of_control(name)
    foot = (FootControl() if leg is None else _foot(rig, clip, leg)) if is_foot else None
    if name in skeleton.indices:
        location, rotation, _ = transform.decompose(rest_matrices(skeleton)[skeleton.indices[name]])
        return Control(name, location, rotation, foot)
    if name not in clip.parts and name != BODY_CONTROL:
        raise GaitError(
            f"The clip {clip.name} has no control {name}. Choose from {', '.join(default_controls(rig, clip))}."
        )
    return Control(name, foot=foot)


def _foot(rig: Rig, clip: Clip, leg: Leg) -> FootControl:
    if leg.control in rig.skeleton.indices:
        return FootControl(SoleOutline(yaw=rig.forward))
    flat = clip.frames[[flattest_row(clip, leg.control, clip.frames)]]
    posing = carried_pose(rig, clip, flat, foot_joints(leg))
    points = flat_foot(posing, leg, sole_of(rig, clip, leg)).points[0]
    chain, toes = (tuple(rig.skeleton.names[joint] for joint in part) for part in (leg.chain, leg.toes))
    return FootControl(sole_outline(points, rig.forward, rig.leg_length), chain, toes, _leg_share(rig, leg))


def _leg_share(rig: Rig, leg: Leg) -> float:
    bones = rig.leg_bones(rest_matrices(rig.skeleton)[:, :3, 3])
    own = bones[rig.legs.index(leg)]
    return min(float(own / bones.mean()), 1.0) if own else 1.0


def _stride_of_holds(cycle: WalkCycle) -> Stride | None:
    """Measure the stride: on the spot, a held foot goes back as fast as the character goes forward."""
    moved, time = np.zeros(3), 0.0
    for control in cycle.controls:
        stances = stance_phases(cycle, control) if control.foot else np.zeros((0, 2))
        if len(stances):
            moved += (cycle.location(control, stances[:, 0]) - cycle.location(control, stances[:, 1])).sum(axis=0)
            time += float(np.diff(stances).sum())
    if not time or length(moved) < 1e-4 * cycle.leg_length:
        return None
    return Stride(float(length(moved)) / time * cycle.period, float(np.arctan2(moved[1], moved[0])))


@dataclass(frozen=True)
class UnpackEngine:
    rig: Rig
    clip: Clip
    settings: UnpackSettings
    edits: tuple[FootprintEdit, ...]
    phase: float

    @classmethod
    def of(cls, project: Project, walk: Walk) -> "UnpackEngine":
        if walk.clip is None:
            raise GaitError(f"The walk {walk.name} has no cycle. Choose one in the Unpack panel.")
        settings, clip = walk.unpack, project.clip(walk.clip)
        checked_cycle(project.rig, clip, settings)
        share = NATURAL_SHARE if settings.stride_share is None else settings.stride_share
        settings = replace(settings, stride_share=share, placement=placement_of(clip, settings))
        return cls(project.rig, clip, settings, walk.footprint_edits, walk.phase)

    def path_defaults(self) -> PathDefaults:
        cycle, fps = cycle_of(self.rig, self.clip, self.settings)[0], self.clip.fps
        speed, seconds = cycle.metres_per_phase * float(fps), cycle.period / float(fps)
        climbs = self.settings.placement is FootPlacement.FOOTPRINTS and not self.settings.sync_speed
        return PathDefaults(
            fps, speed, cycle.stride.direction, self.settings.path_range, stride_seconds=seconds, climbs=climbs
        )

    def key_walk(self, path: SampledPath, ground: Ground | None, cancel: Cancel) -> KeyedWalk:
        cycle, measured = cycle_of(self.rig, self.clip, self.settings)
        settings = path.settings_on(ground, self.settings)
        inputs = UnpackInputs(path.source.path.name + SUFFIX, cycle, path.track, ground, self.edits, self.phase)
        shape = UnpackSettings(settings.cycle_range, settings.distance, settings.direction, settings.controls)
        gaits = _set_of_one(self.rig, self.clip, shape) if settings.placement is FootPlacement.FOOTPRINTS else None
        keyed = run(inputs, settings, cancel) if gaits is None else single.run(inputs, gaits, settings, cancel)
        notices = (*_cycle_notices(cycle, measured), *keyed.notices)
        return replace(keyed, notices=notices, stride=measured, cycle_range=(cycle.start, cycle.end))


@cached_on("clip", 4)
def _set_of_one(rig: Rig, clip: Clip, settings: UnpackSettings) -> PreparedSet | None:
    cycle = cycle_of(rig, clip, settings)[0]
    return single.set_of_one(cycle, HIP_HEIGHT_LEGS * cycle.leg_length, rig.gravity)


def _cycle_notices(cycle: WalkCycle, measured: Stride | None) -> list[Notice]:
    if not any(control.foot for control in cycle.controls):
        return [Notice(f"No control of {cycle.clip.name} has EXTREME and JITTER keys, so nothing holds the feet.")]
    if measured is None:
        return []
    held = {foot.name: np.diff(stance_phases(cycle, foot)).sum() for foot in cycle.controls if foot.foot}
    foot = min(held, key=held.__getitem__)
    covered = held[foot] / cycle.period * measured.distance
    if cycle.clip.pristine and covered < SHORT_STANCE_LEGS * cycle.leg_length:
        return [
            Notice(
                f"{cycle.clip.origin} hardly looks like a walk: {foot} is held over only {100 * covered:.0f} cm. "
                "Choose a walk or a run, or analyse the range that has the steps."
            )
        ]
    if abs(cycle.stride.distance / measured.distance - 1) <= DISTANCE_TOLERANCE_SHARE:
        return []
    return [
        Notice(
            f"The distance is set to {cycle.stride.distance:.3g} m, but the feet of {cycle.clip.name} cover "
            f"{measured.distance:.3g} m in a cycle. Clear the distance to use the measured one."
        )
    ]
