"""Gathers what the leg step engine needs from a project, and runs it."""

from fractions import Fraction
from functools import lru_cache

from gaitstudio.curves.curve import Curve
from gaitstudio.engines.cycles.standing import standing_clip
from gaitstudio.engines.stepper.build import Build
from gaitstudio.engines.stepper.course import TICK_RATE
from gaitstudio.engines.stepper.measure import measure_build
from gaitstudio.engines.stepper.rules import beat_of, rules_for
from gaitstudio.engines.stepper.run import StepInputs, run
from gaitstudio.engines.stepper.stance import abreast, risen
from gaitstudio.engines.stepper.step_curve import parabola
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import STEP_CURVE_CHANNEL
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.track import root_track
from gaitstudio.rig.ground import ground_of

SUFFIX = "_step"
LOWEST_HIPS = 0.01  # legs above the ankles; a spider's are six times that
STROLL = 0.85  # metres per second on legs of one metre. Animals of all sizes walk at this times the root of their legs


def natural_speed(rig: Rig) -> float:
    return STROLL * rig.leg_length / beat_of(rig.leg_length)


def walk_fps(project: Project, walk: Walk) -> Fraction:
    """The stance clip's rate, or else the keyed path's."""
    name = walk.clip or project.path(walk.path).clip
    return DEFAULT_FPS if name is None else project.clip(name).fps


def standing(project: Project, walk: Walk) -> tuple[Clip, Build]:
    """The walk's stance, and the creature's build in it."""
    return _standing(project.rig, None if walk.clip is None else project.clip(walk.clip))


@lru_cache(maxsize=4)
def _standing(rig: Rig, clip: Clip | None) -> tuple[Clip, Build]:
    stance = standing_clip(rig, clip, DEFAULT_FPS)
    build = measure_build(rig, stance)
    if any(leg.chain for leg in rig.legs) and (build.hips - build.ankles)[:, 2].mean() < LOWEST_HIPS * rig.leg_length:
        raise GaitError(
            f"Stance: in {'the rest pose' if clip is None else clip.name} the hips are not above the feet. "
            "Choose a clip in which the character stands."
        )
    # A clip that crouches was chosen for that, and a rest pose that staggers its feet was built so.
    ready = risen(stance, build) if clip is None else abreast(rig, stance, build)
    return ready, build if ready is stance else measure_build(rig, ready)


def key_walk(project: Project, walk: Walk, cancel: Cancel = never_cancel) -> tuple[KeyedWalk, RootTrack, Floats | None]:
    """The keyed result, the root's track, and the frame on which the root reaches each waypoint."""
    rig, fps = project.rig, walk_fps(project, walk)
    rules_for(rig, walk.step)  # bad settings are named before anything else can go wrong
    stance, build = standing(project, walk)
    ground = None if walk.terrain is None else ground_of(project.terrain(walk.terrain))
    track, point_frames = root_track(project, walk.path, fps, natural_speed(rig), build.forward, ground)
    fine, _ = root_track(project, walk.path, Fraction(TICK_RATE), natural_speed(rig), build.forward, None)
    # A drawn path is stretched a little to end on a frame; a keyed one is cut there.
    drawn = project.path(walk.path).clip is None
    rate = (len(track) - 1) / (len(fine) - 1) if drawn else float(fps) / TICK_RATE
    curve, edits = _step_curve(project, walk), walk.footprint_edits
    inputs = StepInputs(walk.path + SUFFIX, rig, stance, build, curve, track, fine, rate, ground, edits)
    return run(inputs, walk.step, cancel), track, point_frames


def _step_curve(project: Project, walk: Walk) -> Curve:
    if walk.step.curve is None:
        return parabola()
    clip = project.clip(walk.step.curve)
    if STEP_CURVE_CHANNEL not in clip.curves:
        raise GaitError(f"Step curve: {clip.name} has no {STEP_CURVE_CHANNEL} keys. Undo, or reset the step curve.")
    return parabola() if STEP_CURVE_CHANNEL in clip.muted else clip.curves[STEP_CURVE_CHANNEL]
