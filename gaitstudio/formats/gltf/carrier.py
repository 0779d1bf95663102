"""The bone that carries the travel in a glTF.

Godot takes root motion in that bone's own axes and scale, so it must rest at the origin, unturned and unscaled in
glTF's world. A root that does not gets a new bone above it. Godot also drops the bone's first pose, and with it any
turn that the clip starts with. For Godot that turn goes to the bone's children.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.joints import read_joints
from gaitstudio.formats.gltf.nodes import read_nodes
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths import quat
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.motion import Motion, rest_matrices, rest_motion
from gaitstudio.model.project import free_name
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.model.skin import Skin
from gaitstudio.model.source import Source
from gaitstudio.rig.posing import Posing

NAME = "root_motion"


@dataclass(frozen=True)
class Carrier:
    rig: Rig
    joint: int | None = None  # in the written skeleton, if the writer must lay it along the file's axes
    added: bool = False
    starts_unturned: bool = False

    @classmethod
    def of(
        cls, rig: Rig, clips: Sequence[Clip], options: ExportSettings, asset: Asset | None, source: Source | None
    ) -> "Carrier":
        if rig.root is None or not (options.travel == Travel.ROOT or any(ROOT_CONTROL in clip.parts for clip in clips)):
            return cls(rig)
        if options.godot and _carries_skin(rig):  # which would not get the turn
            return cls(rig, 0, added=True, starts_unturned=True)
        return replace(cls._on_root(rig, rig.root, asset, source), starts_unturned=options.godot)

    @classmethod
    def _on_root(cls, rig: Rig, root: int, asset: Asset | None, source: Source | None) -> "Carrier":
        if asset is not None and source is not None:
            to_world, nodes = file_to_world(source.unit, source.up), read_nodes(asset)
            joints = read_joints(asset, nodes, to_world)
            if (own := joints.skeleton.indices.get(rig.skeleton.names[root])) is None:
                return cls(rig, root)  # one that was added here
            axes = file_to_world(1.0, "y").T @ to_world @ nodes.world[joints.nodes[own]]
            is_bone = all(joints.nodes[own] in skin.joints for skin in asset.document.skins)
            if is_bone and np.allclose(axes, np.eye(4), atol=1e-4):
                return cls(rig)
        elif rig.skeleton.parents[root] < 0 and np.allclose(rest_matrices(rig.skeleton)[root], np.eye(4)):
            return cls(rig, root)
        return cls(rig, 0, added=True)

    def skeleton(self, own: Skeleton) -> Skeleton:
        return own.under_root(free_name(NAME, own.indices)) if self.added else own

    def skin(self, own: Skin | None) -> Skin | None:
        return replace(own, slot_joints=own.slot_joints + 1) if self.added and own else own

    def motion(self, own: Motion) -> Motion:
        """The motion with the root's movement on the carrier, and every joint below the root where it was."""
        if self.rig.root is None:
            return own
        motion = self._on_new_bone(own, self.rig.root) if self.added else own
        if not self.starts_unturned:
            return motion
        skeleton, joint = self.skeleton(self.rig.skeleton), 0 if self.added else self.rig.root
        turn = quat.multiply(quat.inverse(skeleton.rest_rotation[joint]), motion.rotation[0, joint])
        location, rotation, children = motion.location.copy(), motion.rotation.copy(), skeleton.parents == joint
        rotation[:, joint] = quat.multiply(rotation[:, joint], quat.inverse(turn))
        location[:, children] = quat.rotate(turn, location[:, children])
        rotation[:, children] = quat.multiply(turn, rotation[:, children])
        return Motion(motion.frames, motion.fps, location, rotation, motion.scale)

    def _on_new_bone(self, own: Motion, root: int) -> Motion:
        old = self.rig.skeleton
        now, rest = (Posing(old, each).world(root) for each in (own, rest_motion(old)))
        turn = quat.multiply(now.rotation, quat.inverse(rest.rotation))
        shift, undo = now.position - quat.rotate(turn, rest.position), quat.inverse(turn)[:, None]
        location, rotation, tops = own.location.copy(), own.rotation.copy(), old.parents < 0
        location[:, tops] = quat.rotate(undo, location[:, tops] - shift[:, None])
        rotation[:, tops] = quat.multiply(undo, rotation[:, tops])
        parts = (shift, location), (turn, rotation), (np.ones_like(shift), own.scale)
        return Motion(own.frames, own.fps, *(np.hstack([first[:, None], others]) for first, others in parts))


def _carries_skin(rig: Rig) -> bool:
    return rig.skin is not None and bool(rig.skin.weights[rig.skin.slot_joints[rig.skin.slots] == rig.root].any())
