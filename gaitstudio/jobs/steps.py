"""Starts a stepped walk."""

from dataclasses import replace

from gaitstudio.edits.stepping import reset_step_curve
from gaitstudio.engines.stepper.rules import rules_for
from gaitstudio.errors import GaitError
from gaitstudio.jobs.walks import add_default_path, default_root_motion
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.cycle import measure_gait
from gaitstudio.pipeline.step import standing
from gaitstudio.rig.recognition.names import words

PLAIN_WORDS = {"loop", "cycle", "anim", "fwd", "forward", "a"}  # in a clip's name, these say nothing of its pose
LONGEST_STRIDE = 3.0  # legs, of a walk; the average pose of a run leans and has its knees up
LONGEST_GUESS = 15.0  # seconds; a longer clip is a performance, and slow to analyse


def add_step_walk(
    project: Project, path_name: str | None = None, clip_name: str | None = None, settings: StepSettings | None = None
) -> tuple[Project, str]:
    """Along the named path, or a new one. The clip gives the stance and the facing; without it the rest pose does."""
    settings = settings or StepSettings()
    rules_for(project.rig, settings)
    if path_name is None:
        project, path_name = add_default_path(project)
    stance = None if clip_name is None else project.clip(clip_name).name
    walk = Walk(free_name("Steps", project.walks), Engine.STEP, project.path(path_name).name, stance)
    project = project.with_walk(replace(walk, step=settings, root_motion=default_root_motion(project.rig)))
    return project if settings.curve else reset_step_curve(project, walk.name), walk.name


def usual_stance(project: Project) -> str | None:
    """The plainest walk or idle, or a file's only clip if that is a walk. A rest pose often holds its arms out."""
    animations = [clip.name for clip in project.clips.values() if clip.role is ClipRole.ANIMATION and clip.parts]
    for wanted in ({"walk", "walking"}, {"idle", "stand", "standing"}):
        if fitting := [name for name in animations if words(name) & wanted and words(name) <= wanted | PLAIN_WORDS]:
            return min(fitting, key=len)
    return animations[0] if len(animations) == 1 and _is_walk(project.rig, project.clip(animations[0])) else None


def _is_walk(rig: Rig, clip: Clip) -> bool:
    """A capture, or a Mixamo download, is seldom named for what it holds."""
    try:
        return clip.duration < LONGEST_GUESS and 0 < measure_gait(rig, clip).distance < LONGEST_STRIDE * rig.leg_length
    except GaitError:
        return False


def with_facing(project: Project, walk_name: str, forward: float) -> Project:
    """The project with its rig facing `forward` from +X when it is in that walk's stance."""
    turn = forward - standing(project, project.walk(walk_name))[1].forward
    return replace(project, rig=replace(project.rig, forward=project.rig.forward + turn))
