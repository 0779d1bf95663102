"""Starts a stepped walk."""

from dataclasses import replace

from gaitstudio.edits.stepping import reset_step_curve
from gaitstudio.engines.stepper.rules import rules_for
from gaitstudio.jobs.walks import add_default_path
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import Engine, Walk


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
    project = project.with_walk(replace(walk, step=settings))
    return project if settings.curve else reset_step_curve(project, walk.name), walk.name
