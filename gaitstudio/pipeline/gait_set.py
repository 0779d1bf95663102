"""Gathers a walk's idle and cycles for the gait set engine."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.cycles.aligning import aligned_cycle, aligned_idle, cycle_motion
from gaitstudio.engines.unpack.gait_set.engine import PreparedSet, prepare, run
from gaitstudio.engines.unpack.gait_set.mixing import Rule
from gaitstudio.engines.unpack.inputs import UnpackInputs, WalkCycle
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.limits import MAX_GAITS
from gaitstudio.model.clip import Clip, Stride
from gaitstudio.model.gaits import ForcedGait
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import FootprintEdit, UnpackSettings, Walk
from gaitstudio.pipeline.track import PathDefaults, SampledPath
from gaitstudio.pipeline.unpack import HIP_HEIGHT_LEGS, SUFFIX, checked_cycle, cycle_of
from gaitstudio.rig.controls import controlled_legs
from gaitstudio.rig.ground import Ground

STANDING_LEGS_PER_SECOND = 0.3  # a slower root sways rather than travels, and does not turn the character
CORNER_SECONDS = 0.45  # to each side of a corner: a turn takes a step or two
MAX_BRAKING = 3.5  # metres per second squared: a runner needs several steps to stop


@dataclass(frozen=True)
class GaitSetEngine:
    gaits: PreparedSet
    forced: tuple[ForcedGait, ...]
    settings: UnpackSettings
    edits: tuple[FootprintEdit, ...]
    measured: Stride | None  # of the first cycle
    cycle_range: tuple[float, float]
    phase: float

    @classmethod
    def of(cls, project: Project, walk: Walk) -> "GaitSetEngine":
        gaits, (first, measured) = (
            gait_set_of(project, walk),
            cycle_of(project.rig, project.clip(walk.clip or ""), walk.unpack),
        )
        return cls(
            gaits, walk.gaits.forced, walk.unpack, walk.footprint_edits, measured, (first.start, first.end), walk.phase
        )

    def path_defaults(self) -> PathDefaults:
        first, member = self.gaits.cycles[0], self.gaits.members[0]
        standing = STANDING_LEGS_PER_SECOND * first.leg_length
        frames, facing = self.settings.path_range, self.gaits.forward
        return PathDefaults(
            first.clip.fps, member.speed, facing, frames, facing, standing, CORNER_SECONDS, MAX_BRAKING, member.seconds
        )._replace(climbs=not self.settings.sync_speed)

    def key_walk(self, path: SampledPath, ground: Ground | None, cancel: Cancel) -> KeyedWalk:
        names = [gait.clip for gait in self.gaits.gaits[:-1]]
        forced = [
            (names.index(each.clip), path.frame_of(each.start), path.frame_of(each.end))
            for each in self.forced
            if each.clip in names
        ]
        inputs = UnpackInputs(
            path.source.path.name + SUFFIX, self.gaits.cycles[0], path.track, ground, self.edits, self.phase
        )
        keyed = run(inputs, self.gaits, forced, path.settings_on(ground, self.settings), cancel)
        return replace(keyed, stride=self.measured, cycle_range=self.cycle_range)


def gait_set_of(project: Project, walk: Walk) -> PreparedSet:
    gaits = walk.gaits.with_first(walk.clip or "")
    if len(gaits) > MAX_GAITS:
        raise GaitError(f"{walk.name} has {len(gaits)} cycles, more than the limit of {MAX_GAITS}. Remove some.")
    idle = None if walk.gaits.idle is None else project.clip(walk.gaits.idle)
    own = walk.unpack
    first = UnpackSettings(own.cycle_range, own.distance, own.direction, own.controls)
    rules = tuple(Rule(gait.takeover, gait.forced_only) for gait in gaits)
    return prepared_set(project.rig, tuple(project.clip(gait.clip) for gait in gaits), rules, idle, first)


@cached_on("rig", 32)
def prepared_set(
    rig: Rig, clips: tuple[Clip, ...], rules: tuple[Rule, ...], idle: Clip | None, first: UnpackSettings
) -> PreparedSet:
    """Align and tabulate the clips. `first` holds what the user has said about the first cycle."""
    settings = [first, *[UnpackSettings(controls=first.controls)] * (len(clips) - 1)]
    cycles = [checked_cycle(rig, clip, each)[0] for clip, each in zip(clips, settings, strict=True)]
    standing = None if idle is None else cycle_of(rig, idle, settings[-1])[0] if _on_own_controls(rig, clips) else None
    forward = cycles[0].stride.direction
    if not _on_own_controls(rig, clips):
        soled = clips[int(np.argmin([cycle.metres_per_phase * float(cycle.clip.fps) for cycle in cycles]))]
        cycles = [_aligned(rig, clip, each, clips[0], first, soled) for clip, each in zip(clips, settings, strict=True)]
        standing = None if idle is None else _aligned_idle(rig, idle, clips[0], first, soled)
    return prepare(cycles, rules, standing, forward, HIP_HEIGHT_LEGS * cycles[0].leg_length, rig.gravity)


def _on_own_controls(rig: Rig, clips: tuple[Clip, ...]) -> bool:
    """Such clips were keyed to go together, and have no soles to agree on."""
    return not rig.legs or any(len(controlled_legs(rig, clip)) < len(rig.legs) for clip in clips)


@cached_on("clip", 8)
def _aligned(
    rig: Rig, clip: Clip, settings: UnpackSettings, first: Clip, first_settings: UnpackSettings, soled: Clip
) -> WalkCycle:
    own, lead = cycle_of(rig, clip, settings)[0], cycle_of(rig, first, first_settings)[0]
    pattern = cycle_motion(rig, first, (lead.start, lead.end))[0], lead.stride.direction
    aligned = aligned_cycle(rig, clip, (own.start, own.end), own.stride, pattern, soled)
    return replace(cycle_of(rig, aligned, UnpackSettings())[0], stride=aligned.stride or own.stride)


@cached_on("idle", 8)
def _aligned_idle(rig: Rig, idle: Clip, first: Clip, first_settings: UnpackSettings, soled: Clip) -> WalkCycle:
    lead = cycle_of(rig, first, first_settings)[0]
    aligned = aligned_idle(rig, idle, cycle_motion(rig, first, (lead.start, lead.end))[0], soled)
    return cycle_of(rig, aligned, UnpackSettings())[0]
