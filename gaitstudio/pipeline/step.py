"""Gathers what the leg step engine needs from a project, and runs it."""

from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.curves.curve import Curve
from gaitstudio.engines.cycles.standing import standing_clip
from gaitstudio.engines.natural.proportions import BodyProportions
from gaitstudio.engines.natural.trunk import Trunk
from gaitstudio.engines.stepper.course import TICK_RATE
from gaitstudio.engines.stepper.geometry import LegGeometry
from gaitstudio.engines.stepper.measure import measure_geometry, with_feet_abreast, with_legs_unfolded
from gaitstudio.engines.stepper.rules import rules_for, time_scale
from gaitstudio.engines.stepper.run import StepInputs, run
from gaitstudio.engines.stepper.step_curve import parabola
from gaitstudio.errors import Cancel, GaitError
from gaitstudio.maths.arrays import interpolate_rows
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.step_settings import STEP_CURVE_CHANNEL, StepSettings
from gaitstudio.model.walk import FootprintEdit, Walk
from gaitstudio.pipeline.locked_path import locks_on
from gaitstudio.pipeline.pacing import NO_PACING
from gaitstudio.pipeline.track import PathDefaults, SampledPath, sample_path
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.pose import solve_clip

SUFFIX = "_step"
MIN_HIP_HEIGHT_LEGS = 0.01  # legs above the ankles; a spider's are six times that
WALK_METRES_PER_SECOND = 0.85  # on legs of one metre; it grows with the square root of their length


def natural_speed(rig: Rig) -> float:
    return WALK_METRES_PER_SECOND * rig.leg_length / time_scale(rig.felt_leg_length)


def walk_fps(project: Project, walk: Walk) -> Fraction:
    """The walk's own rate, or else the stance clip's, or the keyed path's."""
    if walk.step.fps:
        return walk.step.fps
    name = walk.clip or project.path(walk.path).clip
    return DEFAULT_FPS if name is None else project.clip(name).fps


def standing(project: Project, walk: Walk) -> tuple[Clip, LegGeometry]:
    """The walk's stance, and the creature's geometry in it."""
    return stance_of(project.rig, None if walk.clip is None else project.clip(walk.clip), walk.step.stance_frame)


@cached_on("rig", 32)
def stance_of(rig: Rig, clip: Clip | None, frame: float | None) -> tuple[Clip, LegGeometry]:
    stance = standing_clip(rig, clip, DEFAULT_FPS, frame)
    geometry = measure_geometry(rig, stance)
    if (
        any(leg.chain for leg in rig.legs)
        and (geometry.hips - geometry.ankles)[:, 2].mean() < MIN_HIP_HEIGHT_LEGS * rig.leg_length
    ):
        raise GaitError(
            f"Stance: in {'the rest pose' if clip is None else clip.name} the hips are not above the feet. "
            "Choose a clip in which the character stands, or one frame of it."
        )
    # A clip that crouches was chosen for that, and a rest pose that staggers its feet was built so.
    ready = with_legs_unfolded(stance, geometry) if clip is None else with_feet_abreast(rig, stance, geometry)
    return ready, geometry if ready is stance else measure_geometry(rig, ready)


@cached_on("stance", 4)
def _with_arms_hanging(rig: Rig, stance: Clip, forward: float) -> Clip:
    """A rest pose holds its arms out for the rigger's sake. On an upright biped they hang, as in the natural idle."""
    build = BodyProportions(rig, solve_clip(rig, stance, np.zeros(1)), dict(stance.soles), forward)
    if not (build.parts.arms and build.upright):
        return stance
    posing = build.standing.copy()
    Trunk(build, posing, None, NaturalStyle(arm_swing=0.0), np.zeros(1)).swing_arms()
    joints = {joint for arm in build.parts.arms for joint in (arm.upper, *rig.skeleton.descendants(arm.upper))}
    names = {rig.skeleton.names[joint] for joint in joints}
    posed = motion_curves(rig.skeleton, posing.motion())
    kept = {name: curve for name, curve in stance.curves.items() if split_channel(name).target not in names}
    return replace(stance, curves=kept | {name: posed[name] for name in posed if split_channel(name).target in names})


@dataclass(frozen=True)
class StepEngine:
    rig: Rig
    stance: Clip | None
    fps: Fraction
    settings: StepSettings
    curve: Curve
    edits: tuple[FootprintEdit, ...]

    @classmethod
    def of(cls, project: Project, walk: Walk) -> "StepEngine":
        fps, stance = walk_fps(project, walk), None if walk.clip is None else project.clip(walk.clip)
        rules_for(project.rig, walk.step)  # bad settings are named before anything else can go wrong
        return cls(project.rig, stance, fps, walk.step, _step_curve(project, walk), walk.footprint_edits)

    def path_defaults(self) -> PathDefaults:
        return PathDefaults(
            self.fps, natural_speed(self.rig), stance_of(self.rig, self.stance, self.settings.stance_frame)[1].forward
        )

    def key_walk(self, path: SampledPath, ground: Ground | None, cancel: Cancel) -> KeyedWalk:
        (stance, geometry), source, track = (
            stance_of(self.rig, self.stance, self.settings.stance_frame),
            path.source,
            path.track,
        )
        if self.stance is None:
            stance = _with_arms_hanging(self.rig, stance, geometry.forward)
        if locks_on(path) or path.pacing is not NO_PACING:  # these go by the walk's own frames
            fine = _on_ticks(track)
        else:
            fine = sample_path(source, self.path_defaults()._replace(fps=Fraction(TICK_RATE)), ground).track
        # A drawn path is stretched a little to end on a frame; a keyed one is cut there.
        rate = (len(track) - 1) / (len(fine) - 1) if source.clip is None else float(self.fps) / TICK_RATE
        name = source.path.name + SUFFIX
        inputs = StepInputs(name, self.rig, stance, geometry, self.curve, track, fine, rate, ground, self.edits)
        return run(inputs, self.settings, cancel)


def _on_ticks(track: RootTrack) -> RootTrack:
    rows = np.linspace(0, len(track) - 1, round((len(track) - 1) * TICK_RATE / track.fps) + 1)
    position, heading, tilt = (interpolate_rows(each, rows) for each in (track.position, track.heading, track.tilt))
    return RootTrack(np.arange(len(rows), dtype=float), Fraction(TICK_RATE), position, heading, tilt)


def _step_curve(project: Project, walk: Walk) -> Curve:
    if walk.step.curve is None:
        return parabola()
    clip = project.clip(walk.step.curve)
    if STEP_CURVE_CHANNEL not in clip.curves:
        raise GaitError(f"Step curve: {clip.name} has no {STEP_CURVE_CHANNEL} keys. Undo, or reset the step curve.")
    return parabola() if STEP_CURVE_CHANNEL in clip.muted else clip.curves[STEP_CURVE_CHANNEL]
