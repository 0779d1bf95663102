"""Writes the skin: one mesh, its materials, a cluster for each joint, and the bind pose."""

import numpy as np

from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.fbx.meshes import GAMMA
from gaitstudio.formats.fbx.nodes import invertible
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import Floats, Ints, unit
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin

MAX_MATERIALS = 16  # with more colours than this, they came from a texture, and go into a vertex colour layer
BIND_TOLERANCE = 1e-3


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


def add_skin(
    document: FbxDocument, name: str, skin: Skin, pose: Floats, to_file: Floats, models: list[Element], links: Floats
) -> Element:
    """Returns the mesh's node. `pose` is the bind pose in our world, and `links` the same in the file's terms."""
    slots = to_file @ pose[skin.slot_joints] @ skin.inverse_bind
    blend = skin.blended(slots)
    points = transform.apply(blend, skin.vertices.astype(float))
    normals = unit(np.einsum("vab,vb->va", blend[:, :3, :3], skin.normals))
    triangles = skin.triangles[:, ::-1] if np.linalg.det(to_file) < 0 else skin.triangles

    model = document.add("Model", name, "Mesh").fields(Version=232)
    model.properties(("DefaultAttributeIndex", "int", "Integer", "", 0), ("InheritType", "enum", "", "", 1))
    model.fields(Shading=True, Culling="CullingOff")
    geometry = document.add("Geometry", name, "Mesh")
    corners = triangles.astype(np.int32)
    corners[:, 2] = ~corners[:, 2]  # marks the end of each polygon
    geometry.fields(GeometryVersion=124, Vertices=points, PolygonVertexIndex=corners)
    document.connect(model, None)
    document.connect(geometry, model)
    _add_layers(document, model, geometry, normals, skin.colours.astype(float), triangles)

    deformer = document.add("Deformer", name, "Skin").fields(Version=101, Link_DeformAcuracy=50.0)
    document.connect(deformer, geometry)
    for joint, (vertices, weights) in enumerate(_clusters(skin, len(models))):
        cluster = document.add("Deformer", models[joint].values[1].partition("\x00")[0], "Cluster", "SubDeformer")
        cluster.fields(Version=100).add("UserData", "", "")
        if len(vertices):
            cluster.fields(Indexes=vertices.astype(np.int32), Weights=weights)
        cluster.fields(Transform=np.linalg.inv(invertible(links[joint])).T, TransformLink=links[joint].T)
        document.connect(cluster, deformer)
        document.connect(models[joint], cluster)
    return model


def add_bind_pose(document: FbxDocument, models: list[Element], matrices: list[Floats]) -> None:
    pose = document.add("Pose", "BindPose", "BindPose").fields(Type="BindPose", Version=100, NbPoseNodes=len(models))
    for model, matrix in zip(models, matrices, strict=True):
        pose.add("PoseNode").fields(Node=model.values[0], Matrix=matrix.T)


def _clusters(skin: Skin, joints: int) -> list[tuple[Ints, Floats]]:
    """Each joint's vertices and weights."""
    count, used = len(skin.vertices), skin.weights > 0
    pairs = skin.slot_joints[skin.slots[used]].astype(np.int64) * count + np.nonzero(used)[0]
    pairs, inverse = np.unique(pairs, return_inverse=True)
    weights = np.bincount(inverse, skin.weights[used])
    cuts = np.searchsorted(pairs, np.arange(1, joints) * count)
    return list(zip(np.split(pairs % count, cuts), np.split(weights, cuts), strict=True))


def _add_layers(
    document: FbxDocument, model: Element, geometry: Element, normals: Floats, colours: Floats, triangles: Ints
) -> None:
    def layer(kind: str, mapping: str, reference: str) -> Element:
        kinds.append(f"LayerElement{kind}")
        element = geometry.add(kinds[-1], 0).fields(Version=101, Name="")
        return element.fields(MappingInformationType=mapping, ReferenceInformationType=reference)

    kinds: list[str] = []
    layer("Normal", "ByVertice", "Direct").fields(Normals=normals)
    codes = np.round(colours[triangles[:, 0]] * 255) @ [1, 256, 256**2]
    _, first, materials = np.unique(codes, return_index=True, return_inverse=True)
    palette = colours[triangles[first, 0]]
    if len(palette) > MAX_MATERIALS:
        palette, materials = colours.mean(axis=0, keepdims=True), materials * 0
        opaque = np.column_stack([colours, np.ones(len(colours))])
        layer("Color", "ByPolygonVertex", "IndexToDirect").fields(Colors=opaque, ColorIndex=triangles.astype(np.int32))
    layer("Material", "ByPolygon", "IndexToDirect").fields(Materials=materials.astype(np.int32))
    stack = geometry.add("Layer", 0).fields(Version=100)
    for kind in kinds:
        stack.add("LayerElement").fields(Type=kind, TypedIndex=0)
    for number, colour in enumerate((palette**GAMMA).tolist(), 1):
        material = document.add("Material", f"Colour_{number}")
        material.fields(Version=102, ShadingModel="lambert", MultiLayer=0)
        material.properties(("DiffuseColor", "Color", "", "A", *colour), ("DiffuseFactor", "Number", "", "A", 1.0))
        document.connect(material, model)
