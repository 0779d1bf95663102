"""Writes a set into a glTF: a node of its name, and under that one for each object. Instances share their mesh."""

import numpy as np

from gaitstudio.formats.cameras import moves
from gaitstudio.formats.file_set import FileSet
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.from_rig import described_meshes
from gaitstudio.formats.gltf.nodes import TO_XYZW
from gaitstudio.formats.gltf.targets import node_transform
from gaitstudio.formats.set_skin import skin_of
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats


def add_set(builder: Builder, animation: Json, written: FileSet, to_file: Floats) -> None:
    """Its first frame is at time 0, as the actors' is."""
    objects = written.objects(to_file)
    distinct = list({each.placed.mesh: each.placed for each in reversed(objects)}.values())
    described = described_meshes(builder, skin_of(written.terrain, distinct), np.eye(4), {})
    meshes = {each.mesh: builder.add("meshes", own) for each, own in zip(distinct, described, strict=True)}
    children, times = [], None
    for placed, location, rotation, scale in objects:
        node = {"name": placed.name, "mesh": meshes[placed.mesh], **node_transform(location[0], rotation[0], scale[0])}
        children.append(builder.add("nodes", node))
        tracks = {"translation": location, "rotation": quat.continuous(rotation)[:, TO_XYZW], "scale": scale}
        for path, values in tracks.items() if len(location) > 1 else ():
            if moves(values):
                seconds = (written.frames - written.frames[0])[:, None] / float(written.fps)
                times = builder.add_accessor(seconds, bounds=True) if times is None else times
                target = {"node": children[-1], "path": path}
                animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
                animation["samplers"].append({"input": times, "output": builder.add_accessor(values)})
    builder.add_top_node({"name": written.terrain.name, "children": children})
