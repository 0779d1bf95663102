"""The sample biped with a banner: a second mesh with a cut-out texture, a morph target and six weights a vertex."""

import io
from dataclasses import replace
from functools import cache

import numpy as np
import PIL.Image

from gaitstudio.curves.build import make_curve
from gaitstudio.jobs.samples import open_biped
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.skin import COLOUR_MAP, Image, Material, Morph, Part, Skin

# In front of the chest, from its top left as it is seen from the front.
CORNERS = np.array([(-0.4, -0.4, 1.7), (0.4, -0.4, 1.7), (-0.4, -0.4, 0.9), (0.4, -0.4, 0.9)])
CARRIERS = ("pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "head")


def banner_png():
    """Red and green above; blue and a hole below."""
    quarters = np.array([[(255, 0, 0, 255), (0, 255, 0, 255)], [(0, 0, 255, 255), (255, 255, 255, 0)]], np.uint8)
    PIL.Image.fromarray(quarters.repeat(16, 0).repeat(16, 1)).save(packed := io.BytesIO(), "PNG")
    return packed.getvalue()


@cache
def dressed():
    """Its clip Idle raises the banner by a metre on frame 60."""
    project = open_biped()
    old, skeleton = project.rig.skin, project.rig.skeleton
    first, joints = len(old.vertices), [skeleton.index(name) for name in CARRIERS]
    rows = first + np.arange(4)

    def joined(own, more):
        return np.concatenate([own, np.broadcast_to(more, (4, own.shape[1]))]).astype(own.dtype)

    morph = Morph("Banner", "Raise", rows, np.tile([0, 0, 1.0], (4, 1)).astype(np.float32))
    to_mesh = rest_matrices(skeleton)[old.slot_joints[0]] @ old.inverse_bind[0]
    skin = Skin(
        joined((old.vertices @ to_mesh[:3, :3].T + to_mesh[:3, 3]).astype(np.float32), CORNERS),
        joined((old.normals @ to_mesh[:3, :3].T).astype(np.float32), [0, -1, 0]),
        joined(old.colours, 1),
        np.vstack([old.triangles, rows[[[0, 2, 1], [1, 2, 3]]]]),
        joined(np.pad(old.slot_joints[old.slots], ((0, 0), (0, 4))), [*joints, 0, 0]),
        joined(np.pad(old.weights, ((0, 0), (0, 4))), [0.3, 0.25, 0.15, 0.12, 0.1, 0.08, 0, 0]),
        np.arange(len(skeleton)),
        np.linalg.inv(rest_matrices(skeleton)),
        joined(old.uvs, [(0, 0), (1, 0), (0, 1), (1, 1)]),
        (*old.parts, Part("Banner", len(old.materials), 2)),
        (*old.materials, Material("Cloth", maps={COLOUR_MAP: 0}, cutoff=0.5)),
        (Image("banner.png", banner_png()),),
        (morph,),
    )
    idle = project.clip("Idle").with_curves({morph.channel: make_curve([0.0, 60.0, 120.0], [0.0, 1.0, 0.0])})
    return project.with_character(rig=replace(project.rig, skin=skin), source=None).with_clip(idle)
