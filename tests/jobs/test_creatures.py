from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.baking import bake_walk
from gaitstudio.edits.stepping import usual_stance
from gaitstudio.edits.terrains import BuiltIn, lay_terrain
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import SAMPLES, creature_project, open_biped
from gaitstudio.maths import quat
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.sampling import sample_channel
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design, Trunk
from gaitstudio.rig.ground import ground_of


@pytest.mark.parametrize("legs", range(2, 13))
@pytest.mark.parametrize("segments", [2, 3, 4])
def test_every_build_has_legs_of_the_length_asked_for_and_walks(legs, segments):
    design = Design(legs, segments, 2.0, (0.0, 0.5, 1.0)[(legs + segments) % 3], trunk=list(Trunk)[legs % 3])
    project = creature_project(design)
    places = rest_matrices(project.rig.skeleton)[:, :3, 3]
    assert [len(leg.chain) for leg in project.rig.legs] == [segments] * legs
    for leg in project.rig.legs:
        joints = places[[*leg.chain, leg.foot, *leg.toes]]
        assert np.linalg.norm(np.diff(joints, axis=0), axis=1).sum() == pytest.approx(2.0, rel=1e-3)
        assert joints[-1, 2] == pytest.approx(0, abs=1e-9)
    preview = preview_walk(project, "Steps")
    assert (preview.notices, preview.worst_slide < 1e-4) == ((), True)


@pytest.mark.parametrize("trunk", Trunk)
def test_the_skin_faces_outwards(trunk):
    skin = build_creature(Design(trunk=trunk)).skin
    volumes = np.linalg.det(skin.vertices[skin.triangles].astype(float))
    assert (np.bincount(skin.slots[skin.triangles[:, 0], 0], volumes)[1:4] > 0).all()


def test_a_design_out_of_range_is_refused():
    with pytest.raises(GaitError, match="Legs is 13"):
        Design(legs=13)


@pytest.mark.parametrize("title", SAMPLES)
def test_a_sample_walks_and_bakes_with_exact_contacts(title):
    project = SAMPLES[title]()
    preview = preview_walk(project, "Steps")
    project, name = bake_walk(project, preview)
    contacts = [sample_channel(project.clip(name), leg.curve, preview.clip.frames) for leg in project.rig.legs]
    assert (name, preview.notices) == ("Path_step", ())
    assert pytest.approx(preview.planted.astype(float)) == np.array(contacts).T


@pytest.mark.parametrize("kind", BuiltIn)
def test_a_built_in_terrain_lies_under_every_footprint_and_scales_with_the_rig(kind):
    def heights(leg_length):
        project = creature_project(Design(leg_length=leg_length), kind)
        places = np.array([each.position for each in preview_walk(project, "Steps").footprints])
        assert list(lay_terrain(project, "Steps", kind).terrains) == [kind.title()]
        return ground_of(project.terrain(kind.title())).heights(places)

    small, large = heights(0.2), heights(2.0)
    assert np.ptp(large) == pytest.approx(10 * np.ptp(small), rel=0.2)
    assert np.ptp(large) > 0.15


def test_a_plain_walk_is_the_usual_stance():
    assert usual_stance(open_biped()) == "Walk"


def test_a_rest_pose_that_does_not_stand_is_refused():
    project = creature_project(Design(legs=2, sprawl=0.0))
    rotations = project.rig.skeleton.rest_rotation.copy()
    rotations[0] = quat.from_euler(np.array([np.pi, 0, 0]))
    upside_down = replace(project.rig, skeleton=replace(project.rig.skeleton, rest_rotation=rotations))
    with pytest.raises(GaitError, match="Stance: in the rest pose"):
        preview_walk(project.with_character(rig=upside_down), "Steps")
