"""An FBX as a set: an object for each visible mesh, at rest."""

from pathlib import Path
from typing import Any

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.fbx.materials import MaterialReader, read_images
from gaitstudio.formats.fbx.meshes import split_corners
from gaitstudio.formats.fbx.nodes import matrix_of
from gaitstudio.formats.fbx.process import ADVICE, load_records
from gaitstudio.formats.fbx.reader import file_space
from gaitstudio.formats.images import texture_warning
from gaitstudio.formats.polygons import triangulated
from gaitstudio.formats.set_objects import Placed, objects_of
from gaitstudio.formats.types import ReadOptions
from gaitstudio.limits import MAX_MAGNITUDE, check_objects, check_vertices
from gaitstudio.model.skin import Material
from gaitstudio.model.terrain import UNPAINTED, SetMesh, Terrain


def read_set(path: Path, content: bytes, options: ReadOptions, warnings: list[str]) -> Terrain:
    records = load_records(path.name, content, options)
    scene, shown = records[0][1], [record for kind, record in records if kind == "mesh" and record["visible"]]
    check_objects(len(shown), path.name)
    check_vertices(sum(len(record["vertices"]) // 24 for record in shown), path.name)
    pictures = sorted((record for kind, record in records if kind == "image"), key=lambda each: len(each["content"]))
    reader = MaterialReader(read_images(path, pictures, None), scene["from_blender"])
    materials, meshes, found = list[Material](), dict[tuple, SetMesh](), list[Placed]()
    for record in shown:
        options.cancel()
        matrix = matrix_of(record["to_world"])
        if not all((np.abs(each) <= MAX_MAGNITUDE).all() for each in (matrix, np.frombuffer(record["vertices"]))):
            raise GaitError(f"{path.name} has transforms or vertices that are not numbers. {ADVICE}")
        own = [reader.read(each, [name for name, _ in record["uv_sets"]]) for each in record["materials"]]
        for material in own:
            materials += [material] * (material not in materials)
        numbers = tuple(map(materials.index, own)) or (UNPAINTED,)
        if (key := (record["mesh"], numbers)) not in meshes:
            meshes[key] = _mesh(record, numbers)
        found.append(Placed(scene["nodes"][record["node"]]["name"], meshes[key], matrix))
    warnings += [f"{path.name}: {note}" for each in reader.images if (note := texture_warning(each.name, each.content))]
    objects = objects_of(found, file_space(scene, options).to_world)
    return Terrain(path.stem, objects, materials=tuple(materials), images=tuple(reader.images))


def _mesh(record: dict[str, Any], materials: tuple[int, ...]) -> SetMesh:
    split = split_corners(record, len(materials), len(record["uv_sets"]), mirrored=False)
    vertices = np.frombuffer(record["vertices"]).reshape(-1, 3)[split.originals]
    counts = np.bincount(split.materials, split.sizes - 2, len(materials)).astype(int).tolist()
    return SetMesh(
        vertices,
        split.corners[triangulated(vertices[split.corners], split.sizes)].astype(np.int32),
        split.normals,
        tuple(uvs.astype(np.float32) for uvs in split.uv_sets),
        None if record["paint"] is None else split.paint.astype(np.float32),
        tuple((material, count) for material, count in zip(materials, counts, strict=True) if count),
    )
