"""Feet hold under an armature that is scaled unevenly."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.stepping import add_step_walk
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.edits.walks import add_unpack_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import quat
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.motion import rest_motion, world_positions
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import RootMotion
from gaitstudio.pipeline.contacts import remove_sliding
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.posing import Posing
from tests.support.gaits import sliding_walk

SCALES = [(1.3, 0.9, 1.3), (0.8, 1.3, 0.8), (1.4, 1.0, 0.7)]
ENGINES = {
    "unpack": lambda project: add_unpack_walk(project, "Walk"),
    "step": lambda project: add_step_walk(project, None, None, StepSettings(natural=None)),
    "natural": lambda project: add_step_walk(project, None, None, StepSettings(natural=NaturalStyle())),
}


def stretched(project, scale):
    rig, scales = project.rig, project.rig.skeleton.rest_scale.copy()
    scales[0] *= scale
    return project.with_character(rig=replace(rig, skeleton=replace(rig.skeleton, rest_scale=scales)))


def test_a_pose_is_exact_under_any_scale():
    chance, skeleton = np.random.default_rng(0), open_biped().rig.skeleton
    rest = rest_motion(skeleton)
    posing = Posing(skeleton, replace(rest, scale=chance.uniform(0.7, 1.4, rest.scale.shape)))
    for joint in chance.integers(len(skeleton), size=12).tolist():
        posing.place(joint, place := chance.normal(size=3), quat.from_rotation_vector(chance.normal(size=3)))
        exact = world_positions(skeleton, posing.motion())[0]
        assert exact[joint] == pytest.approx(place)
        assert np.vstack([posing.world(each).position for each in range(len(skeleton))]) == pytest.approx(exact)


@pytest.mark.parametrize("root_motion", [RootMotion.NONE, RootMotion.ROOT])
@pytest.mark.parametrize("scale", SCALES)
@pytest.mark.parametrize("engine", ENGINES)
def test_a_walk_holds_its_feet(engine, scale, root_motion):
    project, name = ENGINES[engine](stretched(open_biped(), scale))
    preview = preview_walk(project.with_walk(replace(project.walk(name), root_motion=root_motion)), name)
    assert len(preview.footprints) > 5 and preview.worst_slide < 2e-3 and not preview.notices


@pytest.mark.parametrize("scale", SCALES)
def test_clean_holds_the_feet(scale):
    project = stretched(sliding_walk(), scale)
    plants = remove_sliding(project.rig, *project.clips.values(), ContactSettings()).plants
    assert max(plant.before for plant in plants) > 0.02 and max(plant.after for plant in plants) < 1e-3


def test_a_foot_holds_on_a_slope():
    project, name = ENGINES["natural"](stretched(open_biped(), (1.3, 1.3, 0.9)))
    preview = preview_walk(lay_terrain(project, name, BuiltIn.BUMPS), name)
    assert preview.worst_slide < 2e-3 and not preview.notices
