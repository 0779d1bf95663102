"""Rigs and poses that were not made for the stepper."""

from dataclasses import replace

import numpy as np
import pytest

from gaitstudio.edits.keyed_path import key_path
from gaitstudio.edits.keys import set_keys
from gaitstudio.edits.rigs import set_control
from gaitstudio.edits.stepping import add_step_walk, usual_stance
from gaitstudio.errors import GaitError
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths.arrays import runs
from gaitstudio.model.motion import world_positions
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.project import Project
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.creatures.builder import build_creature
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.pose import solve_clip

AHEAD_AND_STOP = RootPath("Ahead", (Waypoint((0, 0, 0)), Waypoint((0, -3, 0), pause=3.0)))


def stepped(project, clip=None):
    return preview_walk(*add_step_walk(project.with_path(AHEAD_AND_STOP), "Ahead", clip))


def test_a_stance_with_one_foot_forward_does_not_limp():
    project = open_biped()
    rig, lunge = project.rig, replace(project.clip("Walk"), name="Lunge", end=0.0)
    feet = [leg.foot for leg in rig.legs]
    assert np.ptp(world_positions(rig.skeleton, solve_clip(rig, lunge), feet)[0, :, 1]) > 0.4
    preview = stepped(project.with_clip(lunge), "Lunge")
    assert np.ptp(world_positions(rig.skeleton, preview.motion, feet)[-1, :, 1]) < 0.1
    steps = -np.diff([plant.position[1] for plant in sorted(preview.footprints, key=lambda plant: plant.start)])
    assert steps[2:6] == pytest.approx(steps[2:6].mean(), rel=0.2)


def test_a_folded_rest_pose_stands_up_and_keeps_its_knees_off_the_floor():
    project = open_biped()
    rig, squat = project.rig, replace(project.clip("Idle"), curves={}, end=0.0)
    squat = set_keys(squat, {"body_control.location.z": 0.35}, 0.0)
    for leg in rig.legs:
        squat = set_keys(squat, {f"{leg.control}.location.z": 0.0}, 0.0)
    pose = solve_clip(rig, squat)
    skeleton = replace(rig.skeleton, rest_location=pose.location[0], rest_rotation=pose.rotation[0])
    preview = stepped(Project.of(replace(rig, skeleton=skeleton)))
    hips, knees = (
        world_positions(skeleton, preview.motion, [leg.chain[link] for leg in rig.legs])[..., 2] for link in (0, 1)
    )
    assert hips.min() > 0.7 and knees.min() > 0.25
    assert preview.worst_slide < 1e-3


def test_a_beetles_steps_are_long_enough_to_see():
    preview = preview_walk(*add_step_walk(Project.of(build_creature(Design(legs=6, leg_length=0.01)))))
    assert not preview.notices
    assert np.diff(runs(~preview.planted[:, 0])[1:-1]).min() >= 2


@pytest.mark.parametrize(("clip", "stance"), [("Walk", "Take 001"), ("Idle", None)])
def test_a_files_only_clip_is_the_stance_if_it_walks(clip, stance):
    project = open_biped()
    only = replace(project.clip(clip), name="Take 001")
    assert usual_stance(project.with_clips({only.name: only})) == stance


def test_a_rig_with_its_own_foot_controls_is_refused_before_a_walk_is_made():
    rig = open_biped().rig
    with pytest.raises(GaitError, match=r"own controls, such as hand_l.*glTF or FBX"):
        add_step_walk(Project.of(set_control(rig, 0, rig.skeleton.index("hand_l"))))


def test_root_curves_offer_a_tilt_that_walks_up_a_wall():
    wall = RootPath("Wall", (Waypoint((0, 0, 0)), Waypoint((0, 0, 4))))
    project, walk = add_step_walk(open_biped().with_path(wall), "Wall")
    project, keys = key_path(project, walk)
    assert "root_control.rotation.x" in project.clip(keys).curves
    tilted = set_keys(project.clip(keys), {"root_control.rotation.x": -np.pi / 2}, 0.0)
    places = np.array([plant.position for plant in preview_walk(project.with_clip(tilted), walk).footprints])
    assert np.ptp(places[:, 1]) < 1e-6 and np.ptp(places[:, 2]) > 3
