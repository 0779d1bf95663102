"""Writes a set into an FBX: a null of its name, and under that a model for each object. Instances share their mesh."""

from dataclasses import replace

import numpy as np

from gaitstudio.formats.cameras import moves
from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.fbx.keys import Keys, add_curves, ticks_of
from gaitstudio.formats.fbx.material_writer import MaterialWriter
from gaitstudio.formats.fbx.mesh_writer import MeshWriter, WrittenMaterials, WrittenMesh, add_model
from gaitstudio.formats.file_set import FileSet
from gaitstudio.formats.set_skin import skin_of, welded
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.skin import Polygons
from gaitstudio.model.terrain import SetMesh

_PARTS = {"T": "Lcl Translation", "R": "Lcl Rotation", "S": "Lcl Scaling"}


def add_set(
    document: FbxDocument, layer: Element, materials: MaterialWriter, written: FileSet, to_file: Floats
) -> None:
    top = document.add("Model", written.terrain.name, "Null").fields(Version=232)
    document.connect(top, None)
    document.connect(document.add("NodeAttribute", written.terrain.name, "Null").fields(TypeFlags="Null"), top)
    meshes: dict[SetMesh, WrittenMesh] = {}
    known: WrittenMaterials = {}
    for placed, location, rotation, scale in written.objects(to_file):
        tracks = dict(zip(_PARTS, (location, np.degrees(quat.to_euler_track(rotation)), scale), strict=True))
        rest = [(prop, prop, "", "A", *tracks[part][0].tolist()) for part, prop in _PARTS.items()]
        model = add_model(document, placed.name, top, *rest)
        if placed.mesh in meshes:
            for element in (meshes[placed.mesh].geometry, *meshes[placed.mesh].materials):
                document.connect(element, model)
        else:
            skin = skin_of(written.terrain, [placed])
            polygons = Polygons(np.full(len(skin.triangles), 3), skin.triangles.ravel(), welded(skin.vertices))
            writer = MeshWriter(document, materials, replace(skin, polygons=polygons), np.eye(4)[None], False, known)
            meshes[placed.mesh] = writer.add(skin.meshes[0], placed.name, model)
        for part, values in tracks.items():
            if len(values) > 1 and moves(values):
                keys = Keys.of(ticks_of(written.frames, written.fps))
                curves = [(axis, keys, column) for axis, column in zip("XYZ", values.T, strict=True)]
                add_curves(document, layer, (model, _PARTS[part]), part, curves)
