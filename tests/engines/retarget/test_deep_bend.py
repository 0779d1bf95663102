"""A back whose bones differ in length from the source's still leans as far."""

import numpy as np

import gaitstudio as gs
from gaitstudio.cli.main import main
from gaitstudio.jobs.samples import biped_file
from gaitstudio.model.motion import world_positions
from gaitstudio.rig.pose import solve_clip


def lean(project, clip, *joints):
    skeleton = project.rig.skeleton
    motion = solve_clip(project.rig, clip, np.array([clip.start + 60]))
    hips, neck = world_positions(skeleton, motion, [skeleton.index(joint) for joint in joints])[0]
    return np.degrees(np.arccos((neck - hips)[2] / np.linalg.norm(neck - hips)))


def test_picking_up_a_box_keeps_its_bend(shared_data, tmp_path):
    source = next(shared_data.rglob("Male1_A5_PickUpBox.bvh"))
    assert main(["retarget", str(source), "--onto", str(biped_file()), "-o", str(tmp_path / "out.glb")]) == 0
    theirs, ours = gs.load(source, unit="cm", up="y"), gs.load(tmp_path / "out.glb")
    wanted = lean(theirs, next(iter(theirs.clips.values())), "Hips", "Neck")
    assert wanted > 80 and lean(ours, ours.clip(source.stem), "pelvis", "neck_01") > wanted - 12
