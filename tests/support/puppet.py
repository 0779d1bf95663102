"""A small skinned figure with turned joints and a wild clip, for tests of files and of retargeting."""

from dataclasses import replace
from fractions import Fraction

import numpy as np

from gaitstudio.curves.curve import Interpolation, dense_curve, dense_curves
from gaitstudio.maths import quat, transform
from gaitstudio.model.channels import part_channels
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices, world_matrices
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.rig.pose import solve_clip

JOINTS = {
    "Hips": (-1, (0, 0, 1.0)),
    "Spine": (0, (0, 0.02, 1.3)),
    "LeftUpLeg": (0, (0.1, 0, 0.9)),
    "LeftLeg": (2, (0.1, -0.05, 0.5)),
    "LeftFoot": (3, (0.1, 0, 0.1)),
    "RightUpLeg": (0, (-0.1, 0, 0.9)),
    "RightLeg": (5, (-0.1, -0.05, 0.5)),
    "RightFoot": (6, (-0.1, 0, 0.1)),
}


def puppet_skeleton(seed=0, size=1.0, prefix=""):
    """The seed chooses each joint's own axes. The joints' places are always the same."""
    parents = np.array([parent for parent, _ in JOINTS.values()])
    places = size * np.array([place for _, place in JOINTS.values()])
    world = transform.compose(places, quat.normalised(np.random.default_rng(seed).normal(size=(len(JOINTS), 4))))
    local = np.where(parents[:, None, None] < 0, world, np.linalg.inv(world[parents]) @ world)
    location, rotation, _ = transform.decompose(local)
    return Skeleton(tuple(prefix + name for name in JOINTS), parents, location, rotation, np.ones((len(JOINTS), 3)))


def puppet_skin(skeleton):
    """A triangle at each joint, shared with its parent, in two colours."""
    rest, count = rest_matrices(skeleton), len(skeleton)
    vertices = (rest[:, None, :3, 3] + 0.05 * np.eye(3)).reshape(-1, 3).astype(np.float32)
    slots = np.repeat(np.column_stack([np.arange(count), *[skeleton.parents.clip(0)] * 3]), 3, axis=0)
    weights = np.tile(np.float32([0.75, 0.25, 0, 0]), (len(vertices), 1))
    normals = np.full(vertices.shape, 3**-0.5, np.float32)
    colours = np.where(slots[:, :1] < 2, np.float32([0.8, 0.2, 0.2]), np.float32([0.2, 0.4, 0.8]))
    triangles = np.arange(len(vertices)).reshape(-1, 3)
    return Skin(vertices, normals, colours, triangles, slots, weights, np.arange(count), np.linalg.inv(rest))


def puppet_clip(skeleton):
    """The hips travel and spin twice round while every other joint sways."""
    frames, curves = np.arange(25.0), {}
    for joint, name in enumerate(skeleton.names):
        angles = 0.5 * np.sin(frames[:, None] / 4 + joint + np.arange(3)) + (not joint) * frames[:, None] * [0, 0, 0.5]
        curves.update(zip(part_channels(name, "rotation"), dense_curves(frames, angles), strict=True))
    travel = dense_curves(frames, frames[:, None] * [0.02, 0.05, -0.01])
    curves.update(zip(part_channels(skeleton.names[0], "location"), travel, strict=True))
    curves["contact_l"] = dense_curve(frames, (frames % 12 < 7).astype(float), Interpolation.CONSTANT)
    return Clip("Spin", curves, 0, 24, Fraction(24))


def puppet(seed=0, size=1.0, prefix=""):
    skeleton = puppet_skeleton(seed, size, prefix)
    return Project.of(replace(Rig(skeleton, puppet_skin(skeleton)), body=0)).with_clip(puppet_clip(skeleton))


def joint_places(rig, clip, frames=None):
    """(frames, joints, 3)."""
    return world_matrices(rig.skeleton, solve_clip(rig, clip, frames))[..., :3, 3]


def skin_places(rig, clip, rows=slice(None)):
    """(frames, vertices, 3), on all of the clip's frames or on those at `rows`."""
    skin = rig.skin
    moves = world_matrices(rig.skeleton, solve_clip(rig, clip))[rows][:, skin.slot_joints] @ skin.inverse_bind
    return (transform.apply(moves[:, skin.slots], skin.vertices[:, None]) * skin.weights[..., None]).sum(axis=2)
