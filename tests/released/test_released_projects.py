"""What the projects of release 0.1.0 mean: the values that load, and walks that still solve.

These read private fields. Follow a rename here, and keep the values.
"""

import io
import json
import re
import zipfile
from enum import Enum
from fractions import Fraction
from pathlib import Path

import numpy as np
import PIL.Image
import pytest

import gaitstudio
from gaitstudio.errors import never_cancel
from gaitstudio.formats.project_file import load_project, load_with_view
from gaitstudio.pipeline.run import preview_walk

pytestmark = pytest.mark.filterwarnings("ignore::gaitstudio.GaitWarning")
# What an upgrade step moves or rewrites. Each has a test of its own.
UPGRADED = re.compile(r"/(lean|clamped)$|^/walks/.*/root_motion$|^/terrains/.*/(vertices|triangles)$")


def holds(record, **values):
    assert {name: getattr(record, name) for name in values} == values


def saved_values(file):
    """The file's JSON, arrays and files, read without the product."""
    archive = zipfile.ZipFile(file)
    document, arrays, files = json.loads(archive.read("project.json")), [], io.BytesIO(archive.read("files.bin"))
    data, at = archive.read("arrays.bin"), 0
    for kind, *shape in document["arrays"]:
        arrays.append(np.ndarray(shape, kind, data, at))
        at += -(-arrays[-1].nbytes // 8) * 8
    return document["project"], arrays, [files.read(size) for size in document["files"]]


def changes(saved, now, arrays, files, place=""):
    """The places whose saved value is not the one that has loaded."""
    if isinstance(saved, dict):
        for key, value in saved.items():
            own = now.get(key) if hasattr(now, "keys") else getattr(now, key, "gone")
            yield from changes(value, own, arrays, files, f"{place}/{key}")
    elif isinstance(now, Fraction):
        yield from [place] * (now != Fraction(*saved))
    elif isinstance(saved, list) and len(saved) == len(now):
        for value, own in zip(saved, sorted(now) if isinstance(now, frozenset) else now, strict=True):
            yield from changes(value, own, arrays, files, place)
    elif isinstance(now, np.ndarray):
        yield from [place] * (not np.array_equal(now, arrays[saved]))
    else:
        saved = files[saved] if isinstance(now, bytes) else saved
        yield from [place] * (saved != (now.name if isinstance(now, Enum) else now))


@pytest.mark.parametrize("file", sorted(each.name for each in Path(__file__).with_name("files").glob("*.gait")))
def test_every_saved_value_loads(file):
    saved, *stored = saved_values(file)
    assert [place for place in changes(saved, load_project(file), *stored) if not UPGRADED.search(place)] == []


def test_a_terrain_and_a_material_keep_what_has_moved():
    saved, arrays, _ = saved_values("settings.gait")
    ((mesh,),) = ([each.mesh for each in own.objects] for own in gaitstudio.load("settings.gait").terrains.values())
    (terrain,) = saved["terrains"].values()
    assert all(np.array_equal(getattr(mesh, part), arrays[terrain[part]]) for part in ("vertices", "triangles"))
    (material,) = load_project("surface.gait").rig.skin.materials
    assert material.emission == (1, 1, 1) and [each.name for each in material.mappings["colour"].wrap] == ["CLAMP"] * 2


def test_a_shot_keeps_its_marks_gaits_and_step_edit():
    project, view = load_with_view("shot.gait")
    holds(view, walk="Walk on Marks", frame=60, preview_range=(10, 100))
    start, mark, fast, end = project.paths["Marks"].points
    holds(start, position=(0, 0, 0), pause=0.5)
    holds(mark, position=(0, -2, 0), arrival=2.5, tag=1)
    holds(fast, position=(0.5, -4.5, 0), speed=3)
    holds(end, position=(1, -7, 0), pause=1.5, face=(4, -9), tag=2)
    walk = project.walks["Walk on Marks"]
    holds(walk, clip="Walk_cycle", root_motion="root")
    holds(walk.follow_through, weight=0.8, head_lead=1.2, spine_bend=0.6, loose_parts=0.4, slope=1)
    assert walk.gaits.idle == "Idle"
    assert [(gait.clip, gait.takeover) for gait in walk.gaits.cycles] == [("Walk_cycle", None), ("Run_cycle", 2.2)]
    (forced,) = walk.gaits.forced
    assert (forced.clip, forced.end.frame) == ("Run_cycle", 110)
    holds(forced.start, frame=90, waypoint=1, offset=pytest.approx(15))
    holds(*walk.footprint_edits, control="foot_ik_l", offset=(0.08, 0, 0), turn=0.2, landing=1, lift_off=-1)


def test_a_shot_keeps_every_kind_of_layer_and_its_ties():
    project = gaitstudio.load("shot.gait")
    offsets, overlay, insert, look, muted = project.walks["Walk on Marks"].layers
    holds(offsets, kind="offset", clip="Offsets")
    keys = project.clips["Offsets"].curves["spine_02.rotation.x"]
    assert (keys.frames.tolist(), keys.values.tolist()) == ([45, 60, 75], [0, 0.3, 0])
    holds(overlay, kind="overlay", clip="Nod", joint="spine_03", in_root_axes=True, weight=0.75, fade_in=0.2)
    assert (overlay.start.frame, overlay.end.frame) == (20, 44)
    holds(insert, kind="insert", clip="Nod")
    holds(insert.start, frame=203, waypoint=2)
    holds(look, kind="look at", target=(3, -4, 1.6), muted=False)
    holds(look.start, frame=70, waypoint=1, offset=pytest.approx(-5))
    holds(look.end, frame=120, waypoint=1, offset=pytest.approx(45))
    holds(muted, kind="look at", muted=True)


def test_walks_keep_their_lean_style_and_root_motion():
    leaning, natural, radius, layered = gaitstudio.load("walks.gait").walks.values()
    assert leaning.follow_through.weight == 0.5
    assert leaning.root_motion in ("hips", "none") and leaning.unpack.stride_share == 0.25  # both give the same curves
    holds(natural.step.natural, stride=0.9, crouch=0.3, limp=0.2, bounce=1)
    holds(natural.follow_through, weight=1, head_lead=1)
    holds(radius.step, natural=None, step_radius=0.25)
    holds(radius.follow_through, weight=0, head_lead=0)
    holds(layered, engine="play", clip="Run")


@pytest.mark.parametrize(
    ("file", "walk", "root_travels"),
    [
        ("shot.gait", "Walk on Marks", True),
        ("walks.gait", "Walk on Bend", False),
        ("walks.gait", "Steps", False),
        ("walks.gait", "Steps_2", False),
        ("unpacked.gait", "Walk on Path", None),
        ("stepped.gait", "Steps", None),
        *(("settings.gait", walk, None) for walk in ("Round", "Keyed", "Steps", "Radii", "alternate")),
    ],
)
def test_a_live_walk_solves_and_arrives(rows, file, walk, root_travels):
    project = gaitstudio.load(file)
    preview = preview_walk(project, walk, never_cancel)
    gaitstudio.export(project, preview.clip, "out.csv", layout="positions")
    places = np.array(rows("out.csv")[1:], float)[:, 2:].reshape(-1, len(project.rig.skeleton.names), 3)
    path = project.paths[project.walks[walk].path]
    last_point = path.points[0 if path.closed else -1].position
    assert places[-1, project.rig.body, :2] == pytest.approx(last_point[:2], abs=0.25)
    assert preview.planted.any(axis=0).all() and not preview.planted.all(axis=0).any()
    if root_travels is not None:
        assert (np.ptp(places[:, 0, 1]) > 1) == root_travels


def test_a_live_shot_meets_its_mark_and_applies_its_step_edit():
    preview = preview_walk(gaitstudio.load("shot.gait"), "Walk on Marks", never_cancel)
    assert preview.point_frames[1] == pytest.approx(75, abs=0.5)
    shifts = [np.subtract(plant.position, plant.anchor)[0] for plant in preview.footprints]
    assert [shift for shift in shifts if abs(shift) > 0.04] == pytest.approx([0.08], abs=0.02)


def test_a_layer_over_a_clip_still_moves_it(rows):
    project = gaitstudio.load("walks.gait")
    pitches = []
    for clip in (project.clips["Run"], preview_walk(project, "Run with layers", never_cancel).clip):
        gaitstudio.export(project, clip, "out.csv")
        header, *frames = rows("out.csv")
        pitches.append(float(frames[10][header.index("head.rotation.x")]))
    assert pitches[1] - pitches[0] == pytest.approx(np.degrees(0.4), abs=1)


def left_contact(run, line):
    header, *frames = (row.split(",") for row in run(f"{line} -o -").splitlines())
    return [float(row[header.index("contact_l")]) for row in frames]


def test_painted_contacts_reach_the_file(run):
    contact = left_contact(run, "contacts marked.gait --clip Painted")
    assert (contact[4:11], contact[23:28]) == ([1, 1, 0, 0, 0, 1, 1], [0, 1, 1, 1, 0])


def test_baked_contacts_keep_a_key_that_was_edited(run):
    assert left_contact(run, "export marked.gait --clip Baked") == [1] * 20 + [0] * 5 + [1] + [0] * 6 + [1]
    clip = gaitstudio.load("marked.gait").clips["Baked"]
    assert [(marker.frame, marker.name) for marker in clip.markers] == [(0, "step_l"), (16, "step_r")]
    assert "gait_phase" in clip.curves


def test_imported_contacts_stay(run):
    assert left_contact(run, "export marked.gait --clip Imported") == [0] * 2 + [1] * 11 + [0] * 20


def test_a_corrected_retarget_map_stays():
    (chains,) = gaitstudio.load("marked.gait").retarget_maps
    assert chains.source == {"arm_l": ("LeftArm", "LeftForeArm", "LeftHand"), "tail": ()}
    holds(chains, target={"arm_l": ("upperarm_l", "lowerarm_l", "hand_l")}, arm_spacing=0.2)


@pytest.mark.parametrize("written", ["gait", "glb", "fbx"])
@pytest.mark.parametrize("source", ["glb", "fbx"])
def test_textures_and_morphs_stay_and_are_exported(source, written):
    project = gaitstudio.load(f"banner-{source}.gait")
    assert project.hidden_meshes == {"Banner"}
    gaitstudio.export(project, "Flap", file := Path(f"out.{written}"))
    project = gaitstudio.load(file)
    skin = project.rig.skin
    (material,), (morph,) = skin.materials, skin.morphs
    holds(material, name="Cloth", cutoff=0.5)
    picture = PIL.Image.open(io.BytesIO(skin.images[material.maps["colour"]].content))
    assert (picture.size, picture.getpixel((0, 0)), picture.getpixel((31, 31))[3]) == ((32, 32), (255, 0, 0, 255), 0)
    assert sorted(map(tuple, skin.uvs.tolist())) == [(0, 0), (0, 1), (1, 0), (1, 1)]
    assert skin.weights[0, :6] == pytest.approx([0.3, 0.25, 0.15, 0.12, 0.1, 0.08], abs=1e-5)
    assert (morph.name, len(morph.vertices)) == ("Raise", 4)
    assert project.clips["Flap"].curves["morph[Banner/Raise]"].values.max() == pytest.approx(1)
