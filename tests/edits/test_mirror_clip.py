from dataclasses import replace

import numpy as np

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
