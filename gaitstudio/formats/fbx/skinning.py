"""Writes how the joints deform a mesh: a cluster for each joint, and the bind pose."""

from collections.abc import Mapping

import numpy as np

from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument, name_of
from gaitstudio.formats.fbx.nodes import invertible
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin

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


def add_clusters(
    document: FbxDocument, geometry: Element, skin: Skin, rows: Ints, joints: Mapping[int, Element], links: Floats
) -> None:
    """Skin a geometry. `rows` are the skin's vertices that it has, and `links` the bind pose in the file's terms."""
    deformer = document.add("Deformer", name_of(geometry), "Skin").fields(Version=101, Link_DeformAcuracy=50.0)
    document.connect(deformer, geometry)
    clusters, inverses = _clusters(skin, rows, len(links)), np.linalg.inv(invertible(links))
    for joint, model in joints.items():
        vertices, weights = clusters[joint]
        cluster = document.add("Deformer", name_of(model), "Cluster", "SubDeformer")
        cluster.fields(Version=100).add("UserData", "", "")
        if len(vertices):
            cluster.fields(Indexes=vertices.astype(np.int32), Weights=weights)
        cluster.fields(Transform=inverses[joint].T, TransformLink=links[joint].T)
        document.connect(cluster, deformer)
        document.connect(model, cluster)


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
