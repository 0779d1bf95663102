import re
from dataclasses import replace

import numpy as np
import pytest

import gaitstudio
from gaitstudio.edits.clips import mirror_clip
from gaitstudio.jobs.samples import open_biped
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import world_positions
from gaitstudio.model.project import Project
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.pose import solve_clip


def test_a_clip_is_mirrored_though_the_rest_pose_is_no_pose():
    biped = open_biped()
    walk, names = solve_clip(biped.rig, biped.clip("Walk")), biped.rig.skeleton.names
    turns = quat.from_rotation_vector(np.random.default_rng(0).normal(size=(len(names), 3)))
    skeleton = replace(biped.rig.skeleton, rest_rotation=turns)
    clip = Clip("Walk", motion_curves(skeleton, walk), 0.0, len(walk) - 1.0)
    project, name = mirror_clip(Project.of(replace(biped.rig, skeleton=skeleton, skin=None)).with_clip(clip), "Walk")

    before, after = (world_positions(skeleton, each) for each in (walk, solve_clip(project.rig, project.clip(name))))
    twins = [names.index(each[:-1] + "lr"[each.endswith("l")] if each[-2:] in ("_l", "_r") else each) for each in names]
    # A reflection keeps every distance and height, and turns the hips' order round.
    before, frame = before[:, twins], len(walk) // 3
    distances = [np.linalg.norm(each[:, :, None] - each[:, None], axis=3) for each in (before, after)]
    assert np.abs(distances[0] - distances[1]).max() < 1e-3 and np.abs(before[..., 2] - after[..., 2]).max() < 1e-3
    corners = [names.index(each) for each in ("thigh_l", "thigh_r", "head", "ball_l")]
    volumes = [np.linalg.det(each[frame, corners[1:]] - each[frame, corners[0]]) for each in (before, after)]
    assert volumes[0] * volumes[1] < 0


@pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
@pytest.mark.parametrize(("file", "clip"), [("RobotExpressive", "Walking"), ("quaternius_spider", "Spider_Walk")])
def test_a_rig_that_rests_in_a_lopsided_pose_is_mirrored_in_its_middle(shared_data, file, clip):
    project = gaitstudio.load(shared_data / f"gltf/{file}.glb")
    clip, skeleton = next(name for name in project.clips if name.endswith(clip)), project.rig.skeleton
    project, name = mirror_clip(project, clip)
    before, after = (world_positions(skeleton, solve_clip(project.rig, project.clip(each))) for each in (clip, name))
    swapped = (re.sub(r"[LR](?=(_end)?$)", lambda side: "LR"[side[0] == "L"], each) for each in skeleton.names)
    own, twins = np.transpose(
        [(at, skeleton.indices[each]) for at, each in enumerate(swapped) if each in skeleton.indices]
    )
    assert np.abs(before[:, twins] * [-1, 1, 1] - after[:, own]).max() < 0.05 * project.rig.leg_length
