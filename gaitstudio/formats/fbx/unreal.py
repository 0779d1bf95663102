"""What Unreal's importers need of an FBX. This is read from their source (FbxMainImport.cpp, Interchange), not run."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction

import numpy as np

from gaitstudio.formats.fbx.layout import FbxLayout, JointLayout
from gaitstudio.formats.fbx.tree import Node, Tree
from gaitstudio.formats.selection import evenly_spaced, key_frames, output_rate
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import free_name
from gaitstudio.model.rig import Rig


def whole_rate(clips: Sequence[Clip], options: ExportSettings) -> Fraction:
    """The classic importer rounds the rate, and then refuses a take that does not end on a frame."""
    return Fraction(max(1, *(round(output_rate(clip, options)) for clip in clips)))


def whole_frames(clip: Clip, options: ExportSettings, rate: Fraction, joints: int) -> tuple[Floats, Floats]:
    """The clip's frames to sample, and the file's frames to put them on. A take of no length is refused too."""
    frames = evenly_spaced(key_frames(clip, replace(options, rate=rate), joints))
    frames = frames if len(frames) > 1 else frames.repeat(2)
    return frames, round(frames[0] * float(rate / clip.fps)) + np.arange(float(len(frames)))


def with_travel_on_top(tree: Tree, rig: Rig, layout: FbxLayout) -> Tree:
    """The skeleton that Unreal made of the source, with the root joint's motion on its one top node.

    Unreal takes every node above the joints for a bone, and root motion from the top one. It skips a node called
    Armature, but only in a file that Blender wrote, so we leave that one out.
    """
    nodes = dict(tree.nodes)

    def below(parent: int) -> list[int]:
        return [number for number, node in nodes.items() if node.parent == parent]

    def remove(number: int) -> None:
        nodes.update({child: replace(nodes[child], parent=nodes[number].parent) for child in below(number)})
        del nodes[number]

    for number in below(-1):
        if nodes[number].joint < 0 and nodes[number].entry.name.lower() == "armature" and len(below(number)) == 1:
            remove(number)
    if len(tops := below(-1)) > 1:  # it refuses a skeleton with several
        top, name = max(nodes) + 1, free_name("root", {node.entry.name for node in nodes.values()})
        nodes = {top: Node(JointLayout(name, 1.0), -1, np.eye(4)), **nodes}
        nodes.update({number: replace(nodes[number], parent=top) for number in tops})
    if rig.root is None or (root := tree.number_of(rig.root)) is None:
        return replace(tree, nodes=nodes)
    carriers = replace(tree, nodes=nodes).line(root)[1:]
    added = layout.joints and rig.skeleton.names[rig.root] not in layout.joints
    if carriers and added:  # a root bone of ours would be one more than the skeleton in Unreal has
        remove(root)
    return replace(tree, nodes=nodes, carriers=frozenset(carriers), root=rig.root)
