"""A VRM avatar made without the product's writers: a stick figure in the T-pose, whose names tell nothing."""

import numpy as np

from tests.support.sample_files import Gltf

_TRUNK = {"hips": (None, 0, 0.95, 0), "spine": ("hips", 0, 0.1, 0), "chest": ("spine", 0, 0.15, 0)}
_TRUNK |= {"neck": ("chest", 0, 0.25, 0), "head": ("neck", 0, 0.1, 0)}
_LEFT = {
    "UpperLeg": ("hips", 0.1, -0.05, 0),
    "LowerLeg": ("UpperLeg", 0, -0.42, 0),
    "Foot": ("LowerLeg", 0, -0.4, 0),
    "Toes": ("Foot", 0, -0.06, 0.13),
    "Shoulder": ("chest", 0.03, 0.2, 0),
    "UpperArm": ("Shoulder", 0.14, 0, 0),
    "LowerArm": ("UpperArm", 0.28, 0, 0),
    "Hand": ("LowerArm", 0.25, 0, 0),
    "ThumbMetacarpal": ("Hand", 0.02, 0, 0.02),
    "ThumbProximal": ("ThumbMetacarpal", 0.03, 0, 0.03),
    "MiddleProximal": ("Hand", 0.09, 0, 0),
    "MiddleIntermediate": ("MiddleProximal", 0.04, 0, 0),
}
BONES = _TRUNK | {  # the parent, and the offset from it
    side + bone: (parent if parent in _TRUNK else side + parent, sign * x, y, z)
    for side, sign in (("left", 1), ("right", -1))
    for bone, (parent, x, y, z) in _LEFT.items()
}
NODES = {bone: node for node, bone in enumerate(BONES)}
NAMES = {bone: f"J{node}" for bone, node in NODES.items()}


def avatar(version=1):
    """Its clip `Wink` closes the left eye on frame 10, and both on frame 20. A VRM 0 faces backwards."""
    file, turn, face = Gltf(), np.array([1, 1, 1] if version else [-1, 1, -1]), len(BONES)
    nodes, places = [], {None: np.zeros(3)}
    for bone, (parent, *offset) in BONES.items():
        nodes.append({"name": NAMES[bone], "translation": (turn * offset).tolist()})
        places[bone] = places[parent] + turn * offset
        if parent:
            nodes[NODES[parent]].setdefault("children", []).append(NODES[bone])
    corners = np.concatenate([places[bone] + 0.02 * (np.eye(3) - 1) for bone in BONES])
    attributes = {
        "POSITION": file.add(corners, bounds=True),
        "JOINTS_0": file.add(np.outer(np.arange(len(corners)) // 3, [1, 0, 0, 0]), "u1"),
        "WEIGHTS_0": file.add(np.tile([1, 0, 0, 0], (len(corners), 1))),
    }
    targets = [{"POSITION": file.add(np.full(corners.shape, size), bounds=True)} for size in (0.01, 0.02)]
    binds = file.add([[*np.eye(4)[:3].ravel(), *-places[bone], 1] for bone in BONES])
    extension = {"VRMC_vrm": _stated(face)} if version else {"VRM": _stated_in_version_0()}
    file.json |= {
        "nodes": [*nodes, {"name": "Face", "mesh": 0, "skin": 0}],
        "scenes": [{"nodes": [0, face]}],
        "skins": [{"joints": list(NODES.values()), "inverseBindMatrices": binds}],
        "meshes": [{"primitives": [{"attributes": attributes, "targets": targets}]}],
        "animations": [],
        "extensions": extension,
        "extensionsUsed": list(extension),
    }
    for kind in ("materials", "textures", "images"):
        del file.json[kind]
    times = file.add([[0], [1 / 3], [2 / 3]], bounds=True)
    file.animate("Wink", (face, "weights", times, file.add([[0], [0], [1], [0], [1], [1]])))
    file.json["animations"][0]["extras"] = {"fps": 30}
    return file.glb()


_EYES = {("blink", "blink"): (0, 1), ("blinkLeft", "blink_l"): (0,), ("blinkRight", "blink_r"): (1,)}


def _stated(face):
    binds = {name: [{"node": face, "index": at, "weight": 1} for at in own] for (name, _), own in _EYES.items()}
    return {
        "specVersion": "1.0",
        "meta": {"name": "Stick", "authors": ["Gait Studio"], "licenseUrl": "https://vrm.dev/licenses/1.0/"},
        "humanoid": {"humanBones": {bone: {"node": node} for bone, node in NODES.items()}},
        "expressions": {"preset": {name: {"morphTargetBinds": own} for name, own in binds.items()}},
    }


def _stated_in_version_0():
    bones = [bone.replace("bProximal", "bIntermediate").replace("Metacarpal", "Proximal") for bone in BONES]
    groups = [
        {"name": name, "presetName": name, "binds": [{"mesh": 0, "index": at, "weight": 100} for at in own]}
        for (_, name), own in _EYES.items()
    ]
    return {
        "meta": {"title": "Stick"},
        "humanoid": {"humanBones": [{"bone": bone, "node": node} for node, bone in enumerate(bones)]},
        "blendShapeMaster": {"blendShapeGroups": groups},
    }
