"""Writes the skin: its meshes and morph targets, a cluster for each joint, and the bind pose."""

import numpy as np

from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.fbx.materials import MaterialWriter
from gaitstudio.formats.fbx.nodes import invertible
from gaitstudio.formats.images import to_linear
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Mesh, Skin

MAX_MATERIALS = 16  # with more colours than this, they go into a vertex colour layer
BIND_TOLERANCE = 1e-3
WHITE = (1.0, 1.0, 1.0)


def bind_pose(skeleton: Skeleton, skin: Skin) -> Floats:
    """(joints, 4, 4): a pose in which the skin is not deformed, or the rest pose if its meshes agree on none.

    One cluster for each joint deforms exactly as the skin does only if it is bound in such a pose.
    """
    rest = rest_matrices(skeleton)
    blended = skin.weights * (skin.weights.max(axis=1, keepdims=True) < 1)
    load = np.bincount(skin.slots.ravel(), blended.ravel(), len(skin.slot_joints))
    used = np.flatnonzero(load)
    if not len(used):
        return rest
    joints, binds = skin.slot_joints[used], invertible(skin.inverse_bind[used])
    placed = rest[joints.min()] @ binds[joints.argmin()]
    bound = dict(zip(joints.tolist(), placed @ np.linalg.inv(binds), strict=True))
    pose = rest.copy()
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint in bound:
            pose[joint] = bound[joint]
        elif parent >= 0:
            pose[joint] = pose[parent] @ np.linalg.solve(invertible(rest[parent]), rest[joint])
    agreed = np.abs(pose[joints] @ binds - placed).max() <= BIND_TOLERANCE * np.abs(placed[:3]).max()
    return pose if agreed else rest


class SkinWriter:
    """`pose` is the bind pose in our world, and `links` the same in the file's terms."""

    def __init__(
        self, document: FbxDocument, skin: Skin, pose: Floats, to_file: Floats, joints: list[Element], links: Floats
    ) -> None:
        self._document, self._skin, self._joints, self._links = document, skin, joints, links
        self._blend = skin.blended(to_file @ pose[skin.slot_joints] @ skin.inverse_bind)
        self._mirrored, self._materials = np.linalg.det(to_file) < 0, MaterialWriter(document, skin)
        self.models: list[Element] = []
        self.morphs: dict[str, Element] = {}  # by channel

    def add_mesh(self, mesh: Mesh, name: str) -> None:
        document, rows = self._document, mesh.vertices
        triangles = np.concatenate([each for _, each in mesh.parts])[:, :: -1 if self._mirrored else 1]
        model = document.add("Model", name, "Mesh").fields(Version=232)
        model.properties(("DefaultAttributeIndex", "int", "Integer", "", 0), ("InheritType", "enum", "", "", 1))
        model.fields(Shading=True, Culling="CullingOff")
        geometry, corners = document.add("Geometry", name, "Mesh"), triangles.astype(np.int32)
        corners[:, 2] = ~corners[:, 2]  # marks the end of each polygon
        points = transform.apply(self._blend[rows], self._skin.vertices[rows].astype(float))
        geometry.fields(GeometryVersion=124, Vertices=points, PolygonVertexIndex=corners)
        document.connect(model, None)
        document.connect(geometry, model)
        self._add_layers(mesh, model, geometry, triangles.astype(np.int32))
        self._add_clusters(mesh, geometry, name)
        if mesh.morphs:
            self._add_morphs(mesh, geometry, name)
        self.models.append(model)

    def _directions(self, vectors: Floats, mesh: Mesh) -> Floats:
        return np.einsum("vab,vb->va", self._blend[mesh.vertices, :3, :3], vectors[mesh.vertices]).astype(float)

    def _add_layers(self, mesh: Mesh, model: Element, geometry: Element, triangles: Ints) -> None:
        def layer(kind: str, mapping: str, reference: str, name: str = "") -> Element:
            kinds.append(f"LayerElement{kind}")
            element = geometry.add(kinds[-1], 0).fields(Version=101, Name=name)
            return element.fields(MappingInformationType=mapping, ReferenceInformationType=reference)

        skin, kinds = self._skin, list[str]()
        layer("Normal", "ByVertice", "Direct").fields(Normals=unit(self._directions(skin.normals, mesh)))
        if skin.uvs is not None:
            uvs = skin.uvs[mesh.vertices].astype(float) * [1, -1] + [0, 1]
            layer("UV", "ByPolygonVertex", "IndexToDirect", "UVMap").fields(UV=uvs, UVIndex=triangles)
        colours, painted = skin.colours[mesh.vertices].astype(float), any(part.painted for part, _ in mesh.parts)
        codes = np.round(colours[triangles[:, 0]] * 255) @ [1, 256, 256**2]
        _, first, numbers = np.unique(codes, return_index=True, return_inverse=True)
        if not skin.parts and len(first) <= MAX_MATERIALS:  # engines show materials, but not always vertex colours
            palette = to_linear(colours[triangles[first, 0]]).tolist()
            materials = [self._materials.material(0, tuple(each), f"_{at}") for at, each in enumerate(palette, 1)]
        else:
            own = [part.material for part, _ in mesh.parts]
            used = list(dict.fromkeys(own))
            numbers = np.repeat([used.index(each) for each in own], [part.count for part, _ in mesh.parts])
            materials = [
                self._materials.material(at, WHITE if painted else skin.materials[at].colour[:3]) for at in used
            ]
            if painted:
                opaque = np.column_stack([colours, np.ones(len(colours))])
                layer("Color", "ByPolygonVertex", "IndexToDirect").fields(Colors=opaque, ColorIndex=triangles)
        layer("Material", "ByPolygon", "IndexToDirect").fields(Materials=numbers.astype(np.int32))
        stack = geometry.add("Layer", 0).fields(Version=100)
        for kind in kinds:
            stack.add("LayerElement").fields(Type=kind, TypedIndex=0)
        for material in materials:
            self._document.connect(material, model)

    def _add_clusters(self, mesh: Mesh, geometry: Element, name: str) -> None:
        document = self._document
        deformer = document.add("Deformer", name, "Skin").fields(Version=101, Link_DeformAcuracy=50.0)
        document.connect(deformer, geometry)
        clusters = _clusters(self._skin, mesh.vertices, len(self._joints))
        for joint, link, (vertices, weights) in zip(self._joints, self._links, clusters, strict=True):
            cluster = document.add("Deformer", joint.values[1].partition("\x00")[0], "Cluster", "SubDeformer")
            cluster.fields(Version=100).add("UserData", "", "")
            if len(vertices):
                cluster.fields(Indexes=vertices.astype(np.int32), Weights=weights)
            cluster.fields(Transform=np.linalg.inv(invertible(link)).T, TransformLink=link.T)
            document.connect(cluster, deformer)
            document.connect(joint, cluster)

    def _add_morphs(self, mesh: Mesh, geometry: Element, name: str) -> None:
        document = self._document
        deformer = document.add("Deformer", name, "BlendShape").fields(Version=100)
        document.connect(deformer, geometry)
        for morph in mesh.morphs:
            offsets = self._directions(self._skin.morph_offsets(morph), mesh)
            rows = np.flatnonzero(offsets.any(axis=1)) if offsets.any() else np.zeros(1, int)  # none may be empty
            shape = document.add("Geometry", morph.name, "Shape")
            shape.fields(Version=100, Indexes=rows.astype(np.int32), Vertices=offsets[rows], Normals=0 * offsets[rows])
            channel = self.morphs[morph.channel] = document.add(
                "Deformer", morph.name, "BlendShapeChannel", "SubDeformer"
            )
            channel.properties(("DeformPercent", "Number", "", "A", 100.0 * morph.weight))
            channel.fields(Version=100, DeformPercent=100.0 * morph.weight, FullWeights=np.array([100.0]))
            document.connect(channel, deformer)
            document.connect(shape, channel)


def add_bind_pose(document: FbxDocument, models: list[Element], matrices: list[Floats]) -> None:
    pose = document.add("Pose", "BindPose", "BindPose").fields(Type="BindPose", Version=100, NbPoseNodes=len(models))
    for model, matrix in zip(models, matrices, strict=True):
        pose.add("PoseNode").fields(Node=model.values[0], Matrix=matrix.T)


def _clusters(skin: Skin, rows: Ints, joints: int) -> list[tuple[Ints, Floats]]:
    """Each joint's vertices, counted within these rows, and their weights."""
    count, used = len(rows), skin.weights[rows] > 0
    pairs = skin.slot_joints[skin.slots[rows][used]].astype(np.int64) * count + np.nonzero(used)[0]
    pairs, inverse = np.unique(pairs, return_inverse=True)
    weights = np.bincount(inverse, skin.weights[rows][used])
    cuts = np.searchsorted(pairs, np.arange(1, joints) * count)
    return list(zip(np.split(pairs % count, cuts), np.split(weights, cuts), strict=True))
