"""Sets of boxes, as a modeller blocks them out."""

import numpy as np

from gaitstudio.jobs.scenes import on_terrain
from gaitstudio.model.terrain import Role, SetMesh, SetObject, Terrain

RISE, TREAD, STEPS = 0.175, 0.28, 14
TOP, END = STEPS * RISE, STEPS * TREAD
_FACES = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def box(name, xs, ys, zs, role=Role.WALKABLE):
    corners = np.array([(x, y, z) for x in xs for y in ys for z in zs], dtype=float)
    return SetObject(name, SetMesh(corners, _FACES[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)), role)


def set_of(*objects, turn=0.0):
    return Terrain("Set", tuple(objects), rotation=(0.0, 0.0, turn))


def floor(half=8.0):
    return box("Floor", (-half, half), (-half, half), (-0.1, 0))


def wall_with_door(width=1.0, middle=2.0):
    """Across X = 0."""
    low, high = middle - width / 2, middle + width / 2
    spans = {"Wall": ((-8, low), (0, 2.8)), "Short wall": ((high, 8), (0, 2.8)), "Lintel": ((low, high), (2.2, 2.8))}
    return [box(name, (-0.1, 0.1), *span, Role.OBSTACLE) for name, span in spans.items()]


def stairs(kind, half_width=0.8):
    """Up along +X from the origin, with the storey that they lead to."""
    steps = [(step * TREAD, (step + 1) * RISE) for step in range(STEPS)]
    shapes = {
        "columns": [((x, x + TREAD), (0, z)) for x, z in steps],
        "stacked": [((x, END), (z - RISE, z)) for x, z in steps],
        "open": [((x + 0.02, x + TREAD), (z - 0.04, z)) for x, z in steps],
    }[kind]
    treads = [box(f"Step {at}", xs, (-half_width, half_width), zs) for at, (xs, zs) in enumerate(shapes)]
    return [*treads, box("Storey", (END, END + 3.5), (-half_width, 4), (TOP - 0.15, TOP))]


def in_set(project, *objects):
    """With every actor's walk on a set of those objects."""
    return on_terrain(project.with_terrain(set_of(*objects)), "Set")


def distance_to(each, points):
    """From above, between a box and each of the points."""
    low, high = each.mesh.box[:, :2]
    return np.linalg.norm(points[:, :2] - points[:, :2].clip(low, high), axis=1)
