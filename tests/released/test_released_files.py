"""The CSV layouts, the Blender exchange file and the version 1 projects of release 0.1.0."""

import gzip
import json
import re
import zipfile
from collections.abc import Mapping
from enum import Enum
from fractions import Fraction
from itertools import accumulate, pairwise
from math import prod
from pathlib import Path

import numpy as np
import pytest

import gaitstudio

PROJECTS = {  # clips, paths, terrains, walks
    "unpacked.gait": (["Walk", "Run", "Walk_cycle", "Path_wu"], ["Path"], ["ramp"], ["Walk on Path"]),
    "stepped.gait": (["Step curve", "Path_step"], ["Path"], [], ["Steps"]),
    "contacts.gait": (["Walk", "Run"], [], [], []),
    "shot.gait": (
        ["Walk", "Run", "Idle", "Nod", "Walk_cycle", "Run_cycle", "Offsets", "Marks_wu"],
        ["Marks"],
        [],
        ["Walk on Marks"],
    ),
    "walks.gait": (
        ["Walk", "Run", "Walk_cycle", "Bend_wu", "Step curve", "Bend_step", "Step curve_2", "Offsets"],
        ["Bend"],
        [],
        ["Walk on Bend", "Steps", "Steps_2", "Run with layers"],
    ),
    "marked.gait": (["Painted", "Baked", "Imported"], [], [], []),
    "banner-glb.gait": (["Flap"], [], [], []),
    "banner-fbx.gait": (["Flap"], [], [], []),
}
BAKES = {"Path_wu": "unpacked", "Path_step": "stepped", "Marks_wu": "shot", "Bend_wu": "walks", "Bend_step": "walks"}
# Fields that an upgrade may move. test_released_projects.py and test_project_upgrades.py check their values.
MIGRATED = re.compile(r"/walks/[^/]+/(unpack/lean|follow_through/lean|root_motion)|/rig/skin/materials/\d+/clamped")


@pytest.mark.parametrize("layout", ["samples", "keys", "unreal-table", "unreal-curve"])
def test_csv_layouts(run, layout):
    run(f"export curves.csv --layout {layout} -o out.csv")
    assert Path("out.csv").read_bytes() == Path(f"layout-{layout}.csv").read_bytes()


def test_the_positions_layout(run, rows):
    run("export biped.glb --range 0:2 --layout positions -o out.csv")
    written, frozen = rows("out.csv"), rows("layout-positions.csv")
    assert written[0] == frozen[0]
    assert np.array(written[1:], float) == pytest.approx(np.array(frozen[1:], float), abs=1e-6)


@pytest.mark.parametrize("layout", ["samples", "keys"])
def test_csv_layouts_read_back(run, layout):
    assert (
        run(f"export layout-{layout}.csv --layout {layout} -o -").encode() == Path(f"layout-{layout}.csv").read_bytes()
    )


def missing(old, new, place=""):
    """The places in the JSON `old` that `new` lacks or has changed. More keys in `new` are fine."""
    if isinstance(old, dict) and isinstance(new, dict):
        return [lost for key in old for lost in missing(old[key], new.get(key, ...), f"{place}/{key}")]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [
            lost for index, pair in enumerate(zip(old, new, strict=True)) for lost in missing(*pair, f"{place}/{index}")
        ]
    return [] if old == new else [place]


def test_the_exchange_with_blender(run):
    run("export sent.gaitx --clip Walk -o out.gaitx")
    frozen, written = (json.loads(gzip.decompress(Path(name).read_bytes())) for name in ("result.gaitx", "out.gaitx"))
    assert missing(frozen, written) == []


def stored(file):
    """A project's JSON, and its arrays and embedded files by index."""
    with zipfile.ZipFile(file) as archive:
        document, arrays, files = (
            json.loads(archive.read("project.json")),
            *map(archive.read, ("arrays.bin", "files.bin")),
        )
    blobs, start = {}, 0
    for index, (kind, *shape) in enumerate(document["arrays"]):
        blobs[index] = array = np.frombuffer(arrays, kind, prod(shape), start).reshape(shape)
        start += array.nbytes + -array.nbytes % 8
    return document, blobs, [files[first:last] for first, last in pairwise(accumulate(document["files"], initial=0))]


def lost(old, loaded, arrays, files, place=""):
    """The places in a project's JSON whose values are not in what was loaded from it."""
    if MIGRATED.fullmatch(place):
        return []
    if isinstance(old, dict) and re.fullmatch("/terrains/[^/]+", place):  # its mesh is now its one object's
        mesh = {part: old[part] for part in ("vertices", "triangles")}
        old = {key: old[key] for key in old.keys() - mesh.keys()} | {"objects": [{"mesh": mesh}]}
    if isinstance(old, dict):
        parts = [
            (key, loaded.get(key, ...) if isinstance(loaded, Mapping) else getattr(loaded, key, ...)) for key in old
        ]
    elif isinstance(loaded, tuple | frozenset) and isinstance(old, list) and len(old) == len(loaded):
        parts = enumerate(sorted(loaded) if isinstance(loaded, frozenset) else loaded)
    else:
        return [] if is_stored_as(loaded, old, arrays, files) else [place]
    return [found for key, part in parts for found in lost(old[key], part, arrays, files, f"{place}/{key}")]


def is_stored_as(value, old, arrays, files):
    if isinstance(value, np.ndarray):
        return np.array_equal(value, arrays[old], equal_nan=True)
    if isinstance(value, bytes):
        return value == files[old]
    if isinstance(value, Fraction):
        return value == Fraction(*old)
    return old == (value.name if isinstance(value, Enum) else value)


@pytest.mark.parametrize("file", PROJECTS)
def test_a_version_1_project_opens_whole(file):
    project, (document, arrays, files) = gaitstudio.load(file), stored(file)
    assert tuple(map(list, (project.clips, project.paths, project.terrains, project.walks))) == PROJECTS[file]
    assert document["version"] == 1 and lost(document["project"], project, arrays, files) == []
    gaitstudio.save(project, "again.gait")
    assert lost(document["project"], gaitstudio.load("again.gait"), arrays, files) == []


@pytest.mark.parametrize("clip", BAKES)
def test_a_saved_bake_plays_as_it_did(run, rows, clip):
    run(f"export {BAKES[clip]}.gait --clip {clip} --layout positions --rate 2 -o out.csv")
    written, frozen = rows("out.csv"), rows(f"played-{clip}.csv")
    assert written[0] == frozen[0]
    assert np.array(written[1:], float) == pytest.approx(np.array(frozen[1:], float), abs=0.005)


def test_saved_contacts_keep_their_override():
    project = gaitstudio.load("contacts.gait")
    for clip in (project.clips["Walk"], gaitstudio.bake_contacts(project, "Walk")[1]):
        assert clip.curves["contact_l"].values[20:23].tolist() == [1, 1, 1]
