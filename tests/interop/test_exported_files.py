"""Other people's readers open our files: Blender's importers, ufbx and the Khronos validator."""

import json
import subprocess
import sys

import numpy as np
import pytest

from gaitstudio.formats.safe_write import write_files
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export_source import ExportSource, export_source
from gaitstudio.jobs.opening import open_file
from gaitstudio.maths.arrays import length
from gaitstudio.model.clip import Travel
from gaitstudio.pipeline.run import preview_walk
from tests.support.puppet import joint_places, puppet, skin_places
from tests.support.small_projects import biped_walk

TOLERANCE = 1e-4  # metres
FRAMES = [0, 7, 23]
FORMATS = ("fbx", "glb", "bvh")
SUBJECTS = ("walk", "puppet", "rooted")
READ_CONTACTS = """
import json, os, sys, ufbx
kept = [ufbx.load_file(sys.argv[1])]
def keep(wrapper):
    kept.append(wrapper)
    return wrapper
found = {}
for prop in keep(list(keep(keep(keep(kept[0].anim_layers)[0]).anim_props))):
    if prop.prop_name.startswith("contact"):
        value = keep(prop.anim_value)
        samples = [value.evaluate_real(time) for time in json.loads(sys.argv[2])]
        found[prop.prop_name] = [value.name, keep(prop.element).node_depth, samples]
print(json.dumps(found), flush=True)
os._exit(0)
"""


@pytest.fixture(scope="module")
def sources():
    """Our sample's walk, which came from a GLB, and a figure that came from no file."""
    project, walk = biped_walk()
    figure = puppet()
    spin = ExportSource(figure, figure.clip("Spin"))
    return {"walk": export_source(project, preview_walk(project, walk)), "puppet": spin, "rooted": spin}


@pytest.fixture(scope="module")
def files(sources, tmp_path_factory):
    folder, written = tmp_path_factory.mktemp("exported"), {}
    for name, source in sources.items():
        settings = ExportSettings(travel=Travel.ROOT, root_bone=name == "rooted")
        for kind in FORMATS:
            written[name, kind] = folder / f"{name}.{kind}"
            write_files(source.render(written[name, kind], settings))
    return written


@pytest.fixture(scope="module")
def in_blender(blender, sources, files):
    request = {}
    for (name, kind), path in files.items():
        unit = open_file(path).project.source.unit if kind == "bvh" else 1.0
        request[path.name] = {"path": path, "fps": int(sources[name].clip.fps), "frames": FRAMES, "unit": unit}
    return blender("import_files.py", request)


@pytest.mark.parametrize("kind", FORMATS)
@pytest.mark.parametrize("name", SUBJECTS)
def test_blender_puts_every_joint_within_a_tenth_of_a_millimetre(in_blender, sources, name, kind):
    rig, clip = sources[name].project.rig, sources[name].clip
    joints = [joint for joint in range(len(rig.skeleton)) if joint != rig.root]
    found = [[pose["joints"][rig.skeleton.names[joint]] for joint in joints] for pose in in_blender[f"{name}.{kind}"]]
    assert length(np.array(found) - joint_places(rig, clip)[FRAMES][:, joints]).max() < TOLERANCE


@pytest.mark.parametrize("kind", ["fbx", "glb"])
@pytest.mark.parametrize("name", SUBJECTS)
def test_blender_has_the_skinned_mesh_in_place(in_blender, sources, name, kind):
    rig, clip = sources[name].project.rig, sources[name].clip
    for ours, pose in zip(skin_places(rig, clip, FRAMES), in_blender[f"{name}.{kind}"], strict=True):
        theirs, step = np.array(pose["vertices"]), len(ours) // 200 + 1
        assert length(ours[::step, None] - theirs).min(axis=1).max() < TOLERANCE
        assert length(theirs[::step, None] - ours).min(axis=1).max() < TOLERANCE


def test_ufbx_reads_the_contact_curves_from_the_root(sources, files):
    project, clip = sources["walk"].project, sources["walk"].clip
    times = json.dumps((clip.frames / float(clip.fps) + 1e-6).tolist())
    done = subprocess.run(
        [sys.executable, "-c", READ_CONTACTS, files["walk", "fbx"], times], capture_output=True, check=True
    )
    found, preview = json.loads(done.stdout), preview_walk(project, next(iter(project.walks)))
    assert list(found) == ["contact_l", "contact_r"]
    for (name, (curve_node, depth, samples)), planted in zip(found.items(), preview.planted.T, strict=True):
        assert (curve_node, depth) == (name, 1)
        assert samples == pytest.approx(planted.astype(float), abs=1e-3)


@pytest.mark.parametrize("name", SUBJECTS)
def test_the_khronos_validator_finds_no_error(validator_errors, files, name):
    assert validator_errors(files[name, "glb"]) == []
