"""A Godot scene that plays a locomotion set: the character, an AnimationTree with its blend space, and a script."""

import json
import os
import re
from collections.abc import Sequence
from math import ceil
from pathlib import Path

import numpy as np

from gaitstudio.formats.gltf.carrier import NAME as CARRIER
from gaitstudio.formats.gltf.container import split_container
from gaitstudio.formats.gltf.godot import imported_name
from gaitstudio.formats.set_manifest import marker_times
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.resource_files import resource

# Paths are relative, since we do not know where the game's folder begins.
_SCENE = """\
[gd_scene format=3]

[ext_resource type="Script" path={script} id="1"]
[ext_resource type="PackedScene" path={model} id="2"]
[ext_resource type="AnimationRootNode" path={tree} id="3"]

[node name="Character" type="Node3D"]
script = ExtResource("1")

[node name="Model" parent="." instance=ExtResource("2")]

[node name="AnimationTree" type="AnimationTree" parent="."]
root_node = NodePath("../Model")
tree_root = ExtResource("3")
anim_player = NodePath("../Model/AnimationPlayer")
"""
# Each loop has a speed of its own, by which the script keeps gaits of different lengths in phase.
_POINT = """\
[sub_resource type="AnimationNodeAnimation" id="clip_{index}"]
animation = &{name}

[sub_resource type="AnimationNodeTimeScale" id="speed_{index}"]

[sub_resource type="AnimationNodeBlendTree" id="point_{index}"]
nodes/clip/node = SubResource("clip_{index}")
nodes/clip/position = Vector2(-200, 100)
nodes/speed/node = SubResource("speed_{index}")
nodes/speed/position = Vector2(60, 100)
node_connections = [&"speed", 0, &"clip", &"output", 0, &"speed"]
"""


def tree_files(path: Path, content: bytes, rig: Rig, clips: Sequence[Clip], space: BlendSpace) -> dict[Path, bytes]:
    """The files beside the glTF `path`, whose `content` begins with these clips.

    The tree describes the clips, and is renewed with them. The scene and its script are hers to build on.
    """
    document = split_container(content, path.name, [])[0]
    names = {clip.name: imported_name(each["name"]) for clip, each in zip(clips, document["animations"], strict=False)}
    nodes = {node.get("name") for node in document["nodes"]}
    root = CARRIER if CARRIER in nodes else rig.skeleton.names[rig.root or 0]
    tree, script = path.with_name(f"{path.stem}_tree.tres"), path.with_suffix(".gd")
    scene = _SCENE.format(script=_quoted(script.name), model=_quoted(path.name), tree=_quoted(tree.name))
    hers = {path.with_suffix(".tscn"): scene.encode(), script: resource("godot", "locomotion.gd").read_bytes()}
    new = {file: text for file, text in hers.items() if not os.path.lexists(file)}
    return {tree: _tree(space, names, clips, re.sub("[:/]", "_", root), len(rig.legs) == 2).encode(), **new}


def _tree(space: BlendSpace, names: dict[str, str], clips: Sequence[Clip], root: str, biped: bool) -> str:
    flat, reach = bool(space.triangles), ceil(float(np.abs(space.places).max()))
    along = int(np.ptp(space.places, axis=0).argmax())  # the axis of a space whose points lie on a line

    def position(right: float, ahead: float) -> str:
        return f"Vector2({right:.6f}, {ahead:.6f})" if flat else f"{(right, ahead)[along]:.6f}"

    lines = [f'[gd_resource type="AnimationNodeBlendSpace{2 if flat else 1}D" format=3]\n']
    lines += [_POINT.format(index=index, name=_quoted(names[point.clip])) for index, point in enumerate(space.points)]
    lines += ["[resource]", "sync = true", *["auto_triangles = false"] * flat]
    lines += [f"min_space = {position(-reach, -reach)}", f"max_space = {position(reach, reach)}"]
    for index, point in enumerate(space.points):
        lines.append(f'blend_point_{index}/node = SubResource("point_{index}")')
        lines.append(f"blend_point_{index}/pos = {position(point.right, point.ahead)}")
    if flat:
        lines.append(f"triangles = PackedInt32Array({', '.join(map(str, np.ravel(space.triangles)))})")
        lines += ['x_label = "right, m/s"', 'y_label = "ahead, m/s"']
    described = {
        "root_bone": root,
        "axis": along,
        "loops": [[round(float(value), 6) for value in point[1:]] for point in space.points],
        "spokes": list(space.spokes.values()),
        "crossings": space.crossings if biped else [],
        "markers": {names[clip.name]: marker_times(clip) for clip in clips},
    }
    return "\n".join([*lines, f"metadata/gait_studio = {json.dumps(described, ensure_ascii=False)}\n"])


def _quoted(text: str) -> str:
    """Godot reads a JSON string as its own, so no name can be taken for syntax."""
    return json.dumps(text, ensure_ascii=False)
