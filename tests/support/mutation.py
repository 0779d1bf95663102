"""Every parser of ours with a sample to damage, and what must hold of anything that one accepts."""

import copy
import random
import re
from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.project_check import check_project
from gaitstudio.formats.retarget_map import read_map
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import render
from gaitstudio.jobs.importing import import_path, import_terrain
from gaitstudio.jobs.opening import open_file
from gaitstudio.model.project import Project
from tests.support.sample_files import BVH, KEYS, OBJ, PATH, SAMPLES, Gltf, put

SAMPLES_BY_NAME = {
    "a.bvh": BVH.encode(),
    "a.glb": Gltf().glb(),
    "keys.csv": KEYS.encode(),
    "samples.csv": SAMPLES.encode(),
    "path.csv": PATH.encode(),
    "map.json": b'{"chains": {"arm_l": {"source": ["Arm", "Hand"], "target": ["upperarm_l"]}}, "arm_spacing": 5}',
    "a.obj": OBJ.encode(),
    "a.gait": (Path(__file__).parents[1] / "formats" / "frozen" / "version_1.gait").read_bytes(),
}
ODD_WORDS = [b"", b"-1", b"0", b"1e308", b"1e14", b"1e-320", b"nan", b"99999999999", b"{", b"}", b'"', b"\xff", b"1,2"]
ODD_VALUES = [None, -1, 0, 1, 2, 3, 7, 10**9, 1e300, float("nan"), "", "x", True, [], [0], [0, 0, 0], [1e-30] * 3, {}]
SHORT = 500  # frames. Longer clips are not written out, to keep the search quick


def accepts(folder, name, content):
    """True if it is read into a sound project that can be written out, False if it is refused by name."""
    file = put(folder, name, content)
    try:
        if name == "map.json":
            project = Project().with_character(retarget_maps=(read_map(file),))
        elif name == "path.csv":
            project = import_path(Project(), file)[0]
        else:
            project = import_terrain(Project(), file)[0] if name == "a.obj" else open_file(file).project
    except GaitError as error:
        assert name in str(error) and "\n" not in str(error)
        return False
    check_project(project)
    for clip in list(project.clips.values())[:1]:
        assert name == "a.gait" or all(np.isfinite(curve.values).all() for curve in clip.curves.values())
        for out in ("out.glb", "out.bvh", "out.csv") if clip.frame_count < SHORT else ():
            try:
                render(project, [clip], out, ExportSettings())
            except GaitError:
                continue
    return True


def mutated(content: bytes, chance: random.Random) -> bytes:
    start = chance.randrange(len(content))
    kind = chance.randrange(4)
    if kind == 0:
        return content[:start] + chance.randbytes(1) + content[start + 1 :]
    if kind == 1:
        return content[:start] + content[start + chance.randrange(1, 40) :]
    if kind == 2:
        return content[: start + chance.randrange(1, 40)] + content[start:]
    word = chance.choice(list(re.finditer(rb"[\w.-]+", content)))
    return content[: word.start()] + chance.choice(ODD_WORDS) + content[word.end() :]


def mutate_json(document, chance: random.Random) -> None:
    """Replaces or removes one value anywhere in it."""
    places, waiting = [], [document]
    for holder in waiting:
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            if isinstance(holder[key], dict | list):
                waiting.append(holder[key])
    holder, key = chance.choice(places)
    if chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(chance.choice(ODD_VALUES))
