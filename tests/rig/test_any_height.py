"""Moving a rig up or down, clips and all, must not change its walk."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.recognition.legs import recognise
from tests.support.stepping import creature, stepped_project

PATH = RootPath("Path", (Waypoint((0, 0, 0)), Waypoint((0, -2, 0)), Waypoint((1, -3, 0))))
ENGINES = {
    "unpack": lambda project: add_unpack_walk(project, "Walk", "Path"),
    "step": lambda project: add_step_walk(project, "Path", None, StepSettings()),
    "natural": lambda project: add_step_walk(project, "Path", None, StepSettings(natural=NaturalStyle())),
}


@cache
def character(name):
    """A rig and its walk as plain joint curves. The six feet rest at heights that differ by 3% of a leg."""
    if name == "biped":
        project = open_biped()
        return project.rig, solve_clip(project.rig, project.clip("Walk"))
    rig = creature()
    location = rig.skeleton.rest_location.copy()
    location[[leg.chain[0] for leg in rig.legs], 2] -= np.linspace(0, 0.03, 6)
    rig = replace(rig, skeleton=replace(rig.skeleton, rest_location=location))
    project = stepped_project(rig, [0, 5], [0, 4])
    project, baked = bake_walk(project, preview_walk(project, "walk"))
    return rig, solve_clip(rig, project.clip(baked))


def feet_and_hips(name, engine, skinned, lift):
    """Of the walk of a character that is opened `lift` metres higher, and recognised there."""
    rig, motion = character(name)
    shift = np.outer(rig.skeleton.parents < 0, [0, 0, lift])
    skeleton = replace(rig.skeleton, rest_location=rig.skeleton.rest_location + shift)
    curves = motion_curves(skeleton, replace(motion, location=motion.location + shift))
    clip = Clip("Walk", curves, motion.frames[0], motion.frames[-1])
    project = Project.of(recognise(skeleton, rig.skin if skinned else None, [clip])).with_clip(clip).with_path(PATH)
    walk = preview_walk(*ENGINES[engine](project))
    return world_positions(skeleton, walk.motion, [joint for leg in rig.legs for joint in (leg.chain[0], leg.foot)])


@pytest.mark.parametrize("skinned", [True, False], ids=["skin", "bare"])
@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize("name", ["biped", "hexapod"])
def test_a_rig_walks_the_same_from_any_height(name, engine, skinned):
    chance = np.random.default_rng([len(name), len(engine), skinned])
    level = feet_and_hips(name, engine, skinned, 0.0)
    assert level[:, 1::2, 2].min() == pytest.approx(0.04, abs=0.07)
    for lift in (
        -0.05,
        chance.uniform(-0.1, 0),
        chance.uniform(0, 0.3),
        chance.uniform(-1.5, -0.3),
        chance.uniform(1, 9),
    ):
        assert feet_and_hips(name, engine, skinned, lift) == pytest.approx(level, abs=1e-4), lift
