"""A room with a table and a box on it, a flight of stairs with a rail, and a shelf on the landing."""

from dataclasses import replace

import numpy as np

from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.terrain import Role, SetMesh, SetObject, Terrain
from tests.support.shots import WALK, places, shot

STEPS, TREAD, RISE, FOOT = 6, 0.3, 0.17, -3.5  # the flight rises along -Y from there
TOP, LANDING = FOOT - STEPS * TREAD, STEPS * RISE
RAIL_X, RAIL_HEIGHT = -0.45, 0.92
TABLE_TOP, SHELF_TOP = 0.75, LANDING + 0.8
ON_SHELF = (0.0, -7.55, SHELF_TOP)
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def cuboids(*boxes, slope=0.0):
    """Each is its least and its greatest corner. `slope` shears them upwards along Y."""
    vertices = np.array(
        [
            [low, high][side][axis]
            for low, high in boxes
            for corner in np.ndindex(2, 2, 2)
            for axis, side in enumerate(corner)
        ],
        float,
    ).reshape(-1, 3)
    vertices[:, 2] += slope * vertices[:, 1]
    one = np.array([each for a, b, c, d in _FACES for each in ((a, b, c), (a, c, d))])
    return SetMesh(vertices, np.concatenate([one + 8 * at for at in range(len(boxes))]))


def house():
    treads = [((-0.55, FOOT - (at + 1) * TREAD, 0), (0.7, FOOT - at * TREAD, (at + 1) * RISE)) for at in range(STEPS)]
    rail = cuboids(((-0.025, TOP - FOOT, -0.05), (0.025, 0, 0)), slope=-RISE / TREAD)
    return Terrain(
        "House",
        (
            SetObject("Floor", cuboids(((-3, FOOT, -0.1), (3, 2, 0)))),
            SetObject("Stairs", cuboids(*treads)),
            SetObject("Landing", cuboids(((-2, -8.5, 0), (2, TOP, LANDING)))),
            SetObject("Rail", rail, Role.OBSTACLE, (RAIL_X, FOOT, RAIL_HEIGHT + RISE / 2)),
            SetObject("Table", cuboids(((-0.35, -0.6, 0), (0.35, 0.6, TABLE_TOP))), Role.OBSTACLE, (1.3, -1.3, 0)),
            SetObject("Box", cuboids(((-0.12, -0.15, 0), (0.12, 0.15, 0.2))), Role.PROP, (1.12, -1.3, TABLE_TOP)),
            SetObject("Shelf", cuboids(((-0.5, -0.2, 0), (0.5, 0.2, 0.8))), Role.OBSTACLE, (0, -7.6, LANDING)),
        ),
    )


def rail_top(y):
    return np.array([RAIL_X, y, RAIL_HEIGHT + RISE / 2 + (FOOT - y) * RISE / TREAD])


def through_the_house(project=None, walk=WALK):
    """The biped, or another's walk, past the table and up the stairs."""
    path = shot((0, 1, {"pause": 0.3}), (0, -3), (0, -5.6), (0, -6.6, {"pause": 0.3})).path("Path")
    points = [replace(each, position=(*each.position[:2], LANDING * (each.position[1] < TOP))) for each in path.points]
    project = (project or shot((0, 0), (0, -1))).with_terrain(house())
    project = project.with_path(replace(path, name=project.walk(walk).path, points=tuple(points)))
    return project.with_walk(replace(project.walk(walk), terrain="House"))


def carrying(project=None, walk=WALK):
    """The box from the table to the shelf, with a hand on the rail."""
    project = with_hold(project or through_the_house(), walk, HoldRequest(carry="Box", put=ON_SHELF))
    return with_hold(project, walk, HoldRequest(rail=rail_top(-4.4)))


def off_the_box(preview, hand, rows):
    """How far a joint moves on the box."""
    wrist = np.append(places(preview, hand)[rows, 0], np.ones((len(preview.motion), 1))[rows], axis=1)
    return np.ptp(np.linalg.solve(preview.props["Box"][rows], wrist[..., None]), axis=0).max()
