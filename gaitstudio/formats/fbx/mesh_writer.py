"""Writes a skin's meshes: their polygons, layers and morph targets."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gaitstudio.formats.fbx.as_phong import WHITE, Phong, as_phong
from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument, name_of
from gaitstudio.formats.fbx.material_writer import MaterialWriter
from gaitstudio.formats.images import to_linear
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, owners_and_ranks
from gaitstudio.model.skin import Material, Mesh, Morph, Polygons, Skin

MAX_MATERIALS = 16  # with more colours than this, they go into a vertex colour layer


WrittenMaterials = dict[tuple[int, bool], tuple[Element, Phong]]  # by a skin's number for each, and whether it is white


class WrittenMesh(NamedTuple):
    model: Element
    geometry: Element
    rows: Ints  # for each of its points, one of the skin's vertices that lie there
    materials: list[Element]


class _Faces(NamedTuple):
    sizes: Ints
    corners: Ints  # in the mesh's own vertices
    materials: Ints  # the skin's


def add_model(document: FbxDocument, name: str, parent: Element | None, *properties: tuple) -> Element:
    model = document.add("Model", name, "Mesh").fields(Version=232)
    model.properties(
        ("DefaultAttributeIndex", "int", "Integer", "", 0), ("InheritType", "enum", "", "", 1), *properties
    )
    document.connect(model, parent)
    return model.fields(Shading=True, Culling="CullingOff")


class MeshWriter:
    """Writes a skin's meshes. `to_file` has a matrix for each slot, which puts its vertices in the file's space."""

    def __init__(
        self,
        document: FbxDocument,
        materials: MaterialWriter,
        skin: Skin,
        to_file: Floats,
        mirrored: bool,
        known: WrittenMaterials | None = None,
    ):
        """Skins that have the same materials may share `known`."""
        self._document, self._material_writer, self._skin, self._mirrored = document, materials, skin, mirrored
        self._blend, self._materials = skin.blended(to_file), {} if known is None else known
        self._polygons = skin.polygons or Polygons(
            np.full(len(skin.triangles), 3), skin.triangles.ravel(), np.arange(len(skin.vertices))
        )
        self.morphs: dict[str, tuple[Morph, Element]] = {}  # by channel

    def add(self, mesh: Mesh, name: str, model: Element | None = None) -> WrittenMesh:
        document, faces = self._document, self._faces(mesh)
        _, firsts, point_of = np.unique(self._polygons.points[mesh.vertices], return_index=True, return_inverse=True)
        rows, corners, ends = mesh.vertices[firsts], point_of[faces.corners].astype(np.int32), faces.sizes.cumsum() - 1
        corners[ends] = ~corners[ends]
        model = model or add_model(document, name, None)
        points = transform.apply(self._blend[rows], self._skin.vertices[rows].astype(float))
        geometry = document.add("Geometry", name, "Mesh")
        geometry.fields(GeometryVersion=124, Vertices=points, PolygonVertexIndex=corners)
        document.connect(geometry, model)
        materials = self._add_layers(mesh, geometry, faces)
        for material in materials:
            document.connect(material, model)
        if mesh.morphs:
            self._add_morphs(mesh, geometry, rows)
        return WrittenMesh(model, geometry, rows, materials)

    def _faces(self, mesh: Mesh) -> _Faces:
        parts, sizes = [part for part, _ in self._skin.part_ranges()], self._polygons.sizes
        part_of = np.searchsorted(np.cumsum([part.count for part in parts]), np.cumsum(sizes - 2))
        own = np.array([part.mesh == mesh.name for part in parts])[part_of]
        firsts, sizes = (np.cumsum(sizes) - sizes)[own], sizes[own]
        face, step = owners_and_ranks(sizes)
        corners = self._polygons.corners[firsts[face] + (-step % sizes[face] if self._mirrored else step)]
        materials = np.array([part.material for part in parts])[part_of[own]]
        return _Faces(sizes, np.searchsorted(mesh.vertices, corners).astype(np.int32), materials)

    def _add_layers(self, mesh: Mesh, geometry: Element, faces: _Faces) -> list[Element]:
        """Returns the materials that they number."""

        def layer(
            kind: str, mapping: str, reference: str = "IndexToDirect", name: str = "", number: int = 0
        ) -> Element:
            kinds.setdefault(number, []).append(f"LayerElement{kind}")
            element = geometry.add(f"LayerElement{kind}", number).fields(Version=101, Name=name)
            return element.fields(MappingInformationType=mapping, ReferenceInformationType=reference)

        skin, rows, kinds = self._skin, mesh.vertices, dict[int, list[str]]()
        normals = transform.turned_normals(self._blend[rows], skin.normals[rows]).astype(float)
        if skin.polygons is None:
            layer("Normal", "ByVertice", "Direct").fields(Normals=normals)
        else:
            layer("Normal", "ByPolygonVertex", "Direct").fields(Normals=normals[faces.corners])
        uv_names = max((part.uv_names for part, _ in mesh.parts), key=len)[: len(skin.uv_sets)]
        materials, numbers, painted = self._mesh_materials(mesh, faces, uv_names)
        for number, name in enumerate(uv_names):
            uvs = skin.uv_sets[number][rows].astype(float)
            for index, (_, phong) in enumerate(materials):
                if number in phong.in_uvs:
                    own = np.unique(faces.corners[np.repeat(numbers == index, faces.sizes)])
                    uvs[own] = phong.in_uvs[number].apply(skin.uv_sets[number][rows[own]])
            element = layer("UV", "ByPolygonVertex", name=name, number=number)
            element.fields(UV=uvs * [1, -1] + [0, 1], UVIndex=faces.corners)
        if painted:
            paint = (
                np.column_stack([skin.colours[rows], np.ones(len(rows))]) if skin.paint is None else skin.paint[rows]
            )
            layer("Color", "ByPolygonVertex").fields(Colors=paint.astype(float), ColorIndex=faces.corners)
        layer("Material", "ByPolygon").fields(Materials=numbers.astype(np.int32))
        for number, own_kinds in kinds.items():
            stack = geometry.add("Layer", number).fields(Version=100)
            for kind in own_kinds:
                stack.add("LayerElement").fields(Type=kind, TypedIndex=number)
        return [material for material, _ in materials]

    def _mesh_materials(
        self, mesh: Mesh, faces: _Faces, uv_names: tuple[str, ...]
    ) -> tuple[list[tuple[Element, Phong]], Ints, bool]:
        """A mesh's materials, each polygon's number among them, and whether it needs vertex colours as well."""

        def added(material: Material) -> tuple[Element, Phong]:
            phong = as_phong(skin, material)
            return self._material_writer.add(material.name, phong, uv_names), phong

        skin, painted = self._skin, any(part.painted for part, _ in mesh.parts)
        if not skin.parts:  # engines show materials, but not always vertex colours
            colours = skin.colours[mesh.vertices[faces.corners[faces.sizes.cumsum() - faces.sizes]]].astype(float)
            codes = np.round(colours * 255) @ [1, 256, 256**2]
            _, first, numbers = np.unique(codes, return_index=True, return_inverse=True)
            if len(first) <= MAX_MATERIALS:
                plain, palette = skin.materials[0], enumerate(to_linear(colours[first]).tolist(), 1)
                own = [replace(plain, name=f"{plain.name}_{at}", colour=(r, g, b, 1.0)) for at, (r, g, b) in palette]
                return list(map(added, own)), numbers, False
        white = painted and skin.paint is None  # the vertices' colours hold the material's already
        used, numbers = np.unique(faces.materials, return_inverse=True)
        for index in (index for index in used.tolist() if (index, white) not in self._materials):
            material = skin.materials[index]
            colour = (*WHITE, material.colour[3]) if white else material.colour
            self._materials[index, white] = added(replace(material, colour=colour))
        return [self._materials[index, white] for index in used.tolist()], numbers, painted

    def _add_morphs(self, mesh: Mesh, geometry: Element, rows: Ints) -> None:
        document = self._document
        deformer = document.add("Deformer", name_of(geometry), "BlendShape").fields(Version=100)
        document.connect(deformer, geometry)
        for morph in mesh.morphs:
            offsets = np.einsum("vab,vb->va", self._blend[rows, :3, :3], self._skin.morph_offsets(morph)[rows])
            moved = np.flatnonzero(offsets.any(axis=1)) if offsets.any() else np.zeros(1, int)  # none may be empty
            shape, offsets = document.add("Geometry", morph.name, "Shape"), offsets[moved].astype(float)
            shape.fields(Version=100, Indexes=moved.astype(np.int32), Vertices=offsets, Normals=0 * offsets)
            channel = document.add("Deformer", morph.name, "BlendShapeChannel", "SubDeformer")
            channel.properties(("DeformPercent", "Number", "", "A", 100.0 * morph.weight))
            channel.fields(Version=100, DeformPercent=100.0 * morph.weight, FullWeights=np.array([100.0]))
            document.connect(channel, deformer)
            document.connect(shape, channel)
            self.morphs[morph.channel] = morph, channel
