"""Small files of our own making, built without the product's writers, with poses that can be worked out by hand."""

import io
import json
import struct

import numpy as np

from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import open_file
from gaitstudio.maths import transform
from gaitstudio.model.motion import world_matrices, world_positions
from gaitstudio.rig.pose import solve_clip

HALF = np.sqrt(0.5)
LEG = """\
  JOINT {side}UpLeg
  {{
    OFFSET {x} 0 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    JOINT {side}Leg
    {{
      OFFSET 0 -45 0
      CHANNELS 3 Zrotation Xrotation Yrotation
      JOINT {side}Foot
      {{
        OFFSET 0 -45 0
        CHANNELS 3 Zrotation Xrotation Yrotation
        End Site
        {{
          OFFSET 0 -5 15
        }}
      }}
    }}
  }}
"""
# Centimetres, Y up. The hips go 10 cm forward each frame. On frame 1 the left thigh has swung forward by a right
# angle; on frame 2 it has then also turned a right angle about Z.
BVH = (
    "HIERARCHY\nROOT Hips\n{\n  OFFSET 0 95 0\n"
    "  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation\n"
    + LEG.format(side="Left", x=10)
    + LEG.format(side="Right", x=-10)
    + "}\nMOTION\nFrames: 3\nFrame Time: 0.033333\n"
    + "".join(f"0 95 {10 * n} 0 0 0 {turn} 0" + " 0" * 15 + "\n" for n, turn in enumerate(("0 0", "0 -90", "90 -45")))
)
BVH_LEFT_FOOT = np.array([[0.1, 0, 0.05], [0.1, -1.0, 0.95], [0.1 + 0.9 * HALF, -0.2 - 0.9 * HALF, 0.95]])
KEYS = """\
channel,frame,value,type,interpolation,left_type,left_frame,left_value,right_type,right_frame,right_value
pied_é.location.x,1,0.25,EXTREME,LINEAR,,,,,,
pied_é.location.x,5,1.5,JITTER,BEZIER,FREE,4.5,1.25,FREE,6.5,1.75
pied_é.location.x,11,-0.5,KEYFRAME,BEZIER,,,,,,
pied_é.rotation.z,1,30,KEYFRAME,LINEAR,,,,,,
pied_é.rotation.z,11,90.5,BREAKDOWN,LINEAR,,,,,,
"""
SAMPLES = "frame,time,contact_é,hips.rotation.z\n0,0,1,0\n1,0.04,0.5,22.5\n2,0.08,0,45\n3,0.12,0.25,90\n"
PATH = "time,x,y,heading\n0,0,0,0\n0.5,0.25,-1.5,12.5\n1,1.5,-2.25,45\n2,3.125,-2.5,90\n"
OBJ = "# a ramp\nv 0 0 0\nv 2 0 0\nv 2 1 -3\nv 0 1 -3\nvn 0 1 0\nf 1//1 2//1 3//1 4//1\n"


class Gltf:
    """Two bones in centimetres under an Armature scaled by 0.01, a skinned triangle, a prop, and two clips.

    In `Kick`, keyed on frames 1 and 25 at 24 fps, Hips goes 2 m along the file's Z and turns a right angle about it.
    """

    def __init__(self):
        self.buffer = b""
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": [], "scene": 0}
        corners = self.add([[0, 1, 0], [0, 0.5, 0], [0.1, 0.5, 0]], bounds=True)
        binds = [np.diag([100.0, 100, 100, 1]), np.diag([100.0, 100, 100, 1])]
        binds[0][1, 3], binds[1][1, 3] = -100, -50
        body = {
            "POSITION": corners,
            "JOINTS_0": self.add([[0, 0, 0, 0], [1, 0, 0, 0], [0, 1, 0, 0]], "u1"),
            "WEIGHTS_0": self.add([[1, 0, 0, 0], [1, 0, 0, 0], [0.5, 0.5, 0, 0]]),
            "TEXCOORD_0": self.add([[0.25, 0.5], [0.75, 0.5], [1.25, 0.5]]),
        }
        morph = {"POSITION": self.add(np.eye(3), bounds=True)}
        times = self.add([[1 / 24], [25 / 24]], bounds=True)
        self.json |= {
            "scenes": [{"nodes": [0, 3]}],
            "nodes": [
                {"name": "Armature", "scale": [0.01] * 3, "children": [1]},
                {"name": "Hips", "translation": [0, 100, 0], "children": [2]},
                {"name": "Knee", "translation": [0, -50, 0], "children": [4]},
                {"name": "Body", "mesh": 0, "skin": 0},
                {"name": "Prop", "mesh": 1, "translation": [0, 0, 20], "scale": [100] * 3},
            ],
            "skins": [{"joints": [1, 2], "inverseBindMatrices": self.add([bind.T.ravel() for bind in binds])}],
            "meshes": [
                {"primitives": [{"attributes": body, "material": 0, "targets": [morph]}], "weights": [0]},
                {"primitives": [{"attributes": {"POSITION": corners}, "material": 1}]},
            ],
            "materials": [
                {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}},
                {"pbrMetallicRoughness": {"baseColorFactor": [0, 1, 0.2140, 1]}},
            ],
            "textures": [{"source": 0}],
            "images": [{"bufferView": self.view(red_and_blue_png()), "mimeType": "image/png"}],
            "animations": [],
        }
        self.animate(
            "Kick",
            (1, "translation", times, self.add([[0, 100, 0], [0, 100, 200]])),
            (1, "rotation", times, self.add([[0, 0, 0, 1], [0, 0, HALF, HALF]])),
            (3, "weights", times, self.add([[0], [1]])),
        )
        every_frame = self.add(np.arange(5)[:, None] / 24, bounds=True)
        self.animate("Sink", (1, "translation", every_frame, self.add([[0, 100 - 10 * n, 0] for n in range(5)])))

    def view(self, data):
        self.json["bufferViews"].append({"buffer": 0, "byteOffset": len(self.buffer), "byteLength": len(data)})
        self.buffer += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def add(self, rows, kind="<f4", bounds=False, **more):
        rows = np.array(rows, kind)
        accessor = {
            "bufferView": self.view(rows.tobytes()),
            "componentType": {"<f4": 5126, "u1": 5121, "<i2": 5122}[kind],
            "count": len(rows),
            "type": {1: "SCALAR", 2: "VEC2", 3: "VEC3", 4: "VEC4", 16: "MAT4"}[rows.shape[1]],
        }
        limits = {"min": rows.min(0).tolist(), "max": rows.max(0).tolist()} if bounds else {}
        self.json["accessors"].append(accessor | limits | more)
        return len(self.json["accessors"]) - 1

    def animate(self, name, *channels, interpolation="LINEAR"):
        samplers = [{"input": c[2], "output": c[3], "interpolation": interpolation} for c in channels]
        targets = [{"sampler": n, "target": {"node": c[0], "path": c[1]}} for n, c in enumerate(channels)]
        self.json["animations"].append({"name": name, "samplers": samplers, "channels": targets})

    def glb(self):
        text = json.dumps({"buffers": [{"byteLength": len(self.buffer)}]} | self.json).encode()
        text += b" " * (-len(text) % 4)
        chunks = struct.pack("<I4s", len(text), b"JSON") + text + struct.pack("<I4s", len(self.buffer), b"BIN")
        return struct.pack("<4sII", b"glTF", 2, 12 + len(chunks) + len(self.buffer)) + chunks + self.buffer

    def text(self, uri):
        return json.dumps(self.json | {"buffers": [{"byteLength": len(self.buffer), "uri": uri}]})


def red_and_blue_png():
    from PIL import Image

    saved = io.BytesIO()
    Image.fromarray(np.array([[[255, 0, 0], [0, 0, 255]]], np.uint8)).save(saved, "PNG")
    return saved.getvalue()


def glb_document(content):
    return json.loads(content[20 : 20 + struct.unpack_from("<I", content, 12)[0]])


def put(folder, name, content):
    path = folder / name
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def opened(folder, name, content, **options):
    return open_file(put(folder, name, content), ReadOptions(**options)).project


def track(project, joint, clip=None, frames=None):
    """A joint's world position on each frame of a clip, by default the first."""
    skeleton = project.rig.skeleton
    motion = solve_clip(project.rig, project.clips[clip or next(iter(project.clips))], frames)
    return world_positions(skeleton, motion)[:, skeleton.index(joint)]


def skinned(project, clip, frame):
    skin, motion = project.rig.skin, solve_clip(project.rig, project.clips[clip], np.array([float(frame)]))
    matrices = world_matrices(project.rig.skeleton, motion)[0, skin.slot_joints] @ skin.inverse_bind
    return (transform.apply(matrices[skin.slots], skin.vertices[:, None]) * skin.weights[..., None]).sum(axis=1)
