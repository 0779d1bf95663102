"""Sets as files."""

import numpy as np

import gaitstudio as gs
from gaitstudio.formats.images import encode_png
from tests.support.sample_files import put
from tests.support.small_projects import walking_biped

ROOM = """mtllib my room.mtl
o Ground
v -20 0 20
v 20 0 20
v 20 0 -20
v -20 0 -20
vt 0 0
vt 1 0
vt 1 1
vt 0 1
usemtl Wood
f 1/1 2/2 3/3 4/4
o Sign
v 0 1 5
v 1 1 5
v 1 2 5
v 0 2 5
vn 0 0 1
usemtl Glass
f -4//1 -3//1 -2//1
usemtl Unknown
f -4//1 -2//1 -1//1
"""
ROOM_MTL = "newmtl Wood\nKd 0.5 0.5 0.5\nmap_Kd -s 2 3 1 wood grain.png\n\nnewmtl Glass\n\tKd 0.1 0.2 0.3\nd 0.5\n"


def furnished(folder):
    """The sample's walk on the set `room`, which has two flights of stairs that share a mesh. One is mirrored."""
    put(folder, "my room.mtl", ROOM_MTL)
    put(folder, "wood grain.png", encode_png(np.full((2, 2, 4), 200, np.uint8)))
    project, name = gs.add_set(walking_biped(), put(folder, "room.obj", ROOM))
    project = gs.set_object(project, name, "Sign", role="seen")
    project, stairs = gs.add_block(project, name, "stairs", at=(12, 0, 0), heading=np.radians(30))
    project, copy = gs.duplicate_object(project, name, stairs)
    project = gs.set_object(
        project, name, copy, location=(-12, 3, 0), rotation=np.radians((0, 0, 70)), scale=(1, -1, 1)
    )
    return gs.scene([project], terrain=name)


def obj_of(objects, per_metre=1.0):
    """With Y up. The objects' own placements are ignored."""
    lines, count = [], 1
    for each in objects:
        lines += [f"o {each.name}", *(f"v {x} {z} {-y}" for x, y, z in (each.mesh.vertices * per_metre).tolist())]
        lines += ["f {} {} {}".format(*face) for face in (each.mesh.triangles + count).tolist()]
        count += len(each.mesh.vertices)
    return "\n".join(lines) + "\n"
