"""A carried prop and the hands' contacts in the files that a walk is written to."""

import csv
import json

import numpy as np
import pytest

import gaitstudio
from gaitstudio.cli.main import main
from gaitstudio.edits.baking import bake_walk
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import world_positions
from gaitstudio.pipeline.run import preview_clip
from gaitstudio.rig.pose import solve_clip
from tests.support.house import ON_SHELF, carrying, rail_top, through_the_house
from tests.support.shots import solved


def box_and_hand(file):
    project = gaitstudio.load(file)
    skeleton, clip = project.rig.skeleton, next(iter(project.clips.values()))
    places = world_positions(skeleton, solve_clip(project.rig, clip), [skeleton.index("Box"), skeleton.index("hand_l")])
    return places.swapaxes(0, 1), clip


def test_the_prop_moves_in_the_file_as_in_the_viewport(tmp_path):
    preview = solved(project := carrying())
    project, name = bake_walk(project, preview)
    gaitstudio.export(project, name, file := tmp_path / "shot.glb", alone=True)
    (box, hand), clip = box_and_hand(file)
    assert box == pytest.approx(preview.props["Box"][:, :3, 3], abs=1e-4)
    assert np.linalg.norm(box - hand, axis=1)[preview.hand_contacts["contact_hand_l"]].max() < 0.3
    assert {"contact_hand_l", "contact_hand_r"} <= set(clip.curves)
    assert preview_clip(project, name).props["Box"] == pytest.approx(preview.props["Box"], abs=1e-6)


def test_formats_without_props_take_the_rest(tmp_path):
    project, clip = gaitstudio.hold(through_the_house(), carry="Box", put=ON_SHELF)
    files = [tmp_path / f"shot.{suffix}" for suffix in ("bvh", "anim", "csv")]
    assert gaitstudio.export(project, clip, *files) == files


def test_the_command_carries_as_the_api_does(tmp_path):
    gaitstudio.export(open_biped(), "Walk", tmp_path / "biped.glb")
    gaitstudio.export_scene(through_the_house(), tmp_path / "a.glb", each=True, with_set=True)
    (tmp_path / "path.csv").write_text("x,y,z,pause\n0,1,0,0.3\n0,-3,0,0\n0,-6.6,1.02,0.3\n")
    words = (
        f"unpack {tmp_path}/biped.glb --clip Walk --idle Idle --path {tmp_path}/path.csv --terrain {tmp_path}/a_set.glb"
    )
    more = [
        "--carry",
        "Box",
        *ON_SHELF,
        "--rail",
        *rail_top(-4.4),
        "-o",
        tmp_path / "o.glb",
        "--contacts",
        tmp_path / "c.csv",
    ]
    assert main([*words.split(), *map(str, more)]) == 0
    assert box_and_hand(tmp_path / "o.glb")[0][0, -1] == pytest.approx(ON_SHELF, abs=1e-4)
    with (tmp_path / "c.csv").open() as file:
        held = np.array([float(row["contact_hand_r"]) for row in csv.DictReader(file)])
    assert (np.diff(held) == 1).sum() == 3  # the box, the rail, and the box again


def test_unreal_gets_the_props_in_a_file_beside_the_character(tmp_path):
    preview = solved(project := carrying())
    project, name = bake_walk(project, preview)
    alone = gaitstudio.export(project, name, tmp_path / "a.fbx", unreal=True)
    scene = gaitstudio.export_scene(project, tmp_path / "b.fbx", unreal=True)
    assert [file.name for file in (alone[-1], scene[-1])] == ["a_props.fbx", "b_props.fbx"]
    assert "Box" not in gaitstudio.load(alone[0]).rig.skeleton.names
    for file in (alone[-1], scene[-1]):
        read = gaitstudio.load(file)
        skeleton, motion = read.rig.skeleton, solve_clip(read.rig, next(iter(read.clips.values())))
        box = world_positions(skeleton, motion, [skeleton.index("Box")])[:, 0]
        assert box == pytest.approx(preview.props["Box"][:, :3, 3], abs=1e-4)


def test_a_walk_without_a_hold_has_the_hands_nodes_and_reads_back_as_before(tmp_path):
    project, name = bake_walk(project := through_the_house(), solved(project))
    gaitstudio.export(project, name, file := tmp_path / "shot.gltf")
    assert {"contact_hand_l", "contact_hand_r"} <= {node["name"] for node in json.loads(file.read_text())["nodes"]}
    read = gaitstudio.load(file)
    assert read.rig.skeleton.names == project.rig.skeleton.names and "contact_hand_l" not in read.clip(name).curves
