"""How he takes hold: by the prop's own shape, with a straight back if he can, and with a hand that has no wrist."""

from dataclasses import replace

import numpy as np
import pytest

import gaitstudio
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.motion import world_positions
from gaitstudio.model.terrain import Role, SetObject, Terrain
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.rig.arm_ik import hand_of
from gaitstudio.rig.pose import solve_clip
from tests.support.house import cuboids, through_the_house
from tests.support.shots import WALK, places, solved

norm = np.linalg.norm


def picking_up(**box):
    project = through_the_house()
    house = project.terrain("House")
    objects = tuple(replace(each, **box) if each.name == "Box" else each for each in house.objects)
    preview = solved(with_hold(project.with_terrain(replace(house, objects=objects)), WALK, HoldRequest(carry="Box")))
    return preview, int(preview.hand_spans[0].first)


def test_a_lamp_is_held_by_its_stem_and_not_by_the_air_above_its_foot():
    foot, stem = ((-0.12, -0.2, 0), (0.12, 0.2, 0.02)), ((-0.05, -0.05, 0), (0.05, 0.05, 0.3))
    gaps = []
    for mesh in (cuboids(foot, stem), cuboids((foot[0], (0.12, 0.2, 0.3)))):
        preview, row = picking_up(mesh=mesh)
        gaps.append(norm(np.diff(places(preview, "hand_l", "hand_r")[row], axis=0)))
    assert gaps[1] - gaps[0] == pytest.approx(0.3, abs=0.005)


def test_a_box_well_in_on_a_table_takes_a_lean_and_no_deep_bow():
    preview, row = picking_up(location=(1.25, -1.3, 0.75))
    hips, *shoulders = places(preview, "pelvis", "upperarm_l", "upperarm_r")[row]
    back = np.mean(shoulders, axis=0) - hips
    assert np.degrees(np.arccos(back[2] / norm(back))) < 30 and not preview.notices
    assert places(preview, "pelvis")[row - 40, 0, 2] - hips[2] < 0.04


def test_a_box_does_not_sink_through_a_high_counter():
    project = through_the_house()
    house, counter = project.terrain("House"), cuboids(((-0.35, -0.6, 0), (0.35, 0.6, 1.2)))
    changes = {"Table": {"mesh": counter}, "Box": {"location": (1.12, -1.3, 1.2)}}
    house = replace(house, objects=tuple(replace(each, **changes.get(each.name, {})) for each in house.objects))
    box = solved(with_hold(project.with_terrain(house), WALK, HoldRequest(carry="Box"))).props["Box"]
    corners = np.einsum("fij,cj->fci", box, np.insert(house.object("Box").mesh.vertices, 3, 1, axis=1))
    above = (corners[..., 0] > 0.95) & (np.abs(corners[..., 1] + 1.3) < 0.6)
    assert corners[above][:, 2].min() > 1.19 and np.abs(np.diff(box[:, 2, 3])).max() < 0.04


def test_a_hand_without_a_wrist_carries_a_box(shared_data):
    project = gaitstudio.load(shared_data / "gltf/RobotExpressive.glb")
    project, _ = gaitstudio.unpack(project, "Walking", [(0, 0), (0, -12)], idle="Idle")
    table = SetObject("Table", cuboids(((-0.5, -1, 0), (0.5, 1, 1.5))), Role.OBSTACLE, (3, -5, 0))
    box = SetObject("Box", cuboids(((-0.4, -0.5, 0), (0.4, 0.5, 0.6))), Role.PROP, (2.9, -5, 1.5))
    [walk], skeleton = project.walks.values(), project.rig.skeleton
    project = project.with_terrain(Terrain("Set", (table, box))).with_walk(replace(walk, terrain="Set"))
    preview = preview_walk(with_hold(project, walk.name, HoldRequest(carry="Box")), walk.name)
    held, knuckle = preview.hand_contacts["contact_hand_l"], skeleton.index("Middle1L")
    points = world_positions(skeleton, solve_clip(preview.rig, preview.clip), [knuckle])[held, 0]
    on_box = np.linalg.solve(preview.props["Box"][held], np.insert(points, 3, 1, axis=1)[..., None])[:, :3, 0]
    assert np.ptp(on_box, axis=0).max() < 0.005 and 0.5 < abs(on_box[0, 1]) < 0.6
    assert hand_of(preview.rig, skeleton.index("ThumbL")) == knuckle
