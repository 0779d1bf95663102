"""The three kinds of trunk. Each is sculpted around the hips of any anatomy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.rig.creatures.anatomy import AHEAD, Anatomy
from gaitstudio.rig.creatures.design import Trunk
from gaitstudio.rig.creatures.shapes import Colour, Sculpture

LEFT = np.array([1.0, 0.0, 0.0])
EYE: Colour = (0.06, 0.06, 0.08)
LAMP: Colour = (1.0, 0.66, 0.14)


@dataclass(frozen=True)
class Look:
    coat: Colour
    trim: Colour
    joints: Colour


LOOKS = {
    Trunk.INSECT: Look((0.2, 0.58, 0.56), (0.93, 0.7, 0.28), (0.17, 0.22, 0.26)),
    Trunk.BEAST: Look((0.8, 0.52, 0.29), (0.95, 0.87, 0.74), (0.66, 0.41, 0.22)),
    Trunk.BUILDING: Look((0.52, 0.55, 0.6), (0.68, 0.27, 0.2), (0.25, 0.26, 0.3)),
}


def head_place(anatomy: Anatomy, trunk: Trunk) -> Floats:
    forward, up = {Trunk.INSECT: (0.2, 0.04), Trunk.BEAST: (0.32, 0.38), Trunk.BUILDING: (0.1, 0.2)}[trunk]
    return anatomy.centre + AHEAD * (anatomy.half_length + forward) + UP * up


def _insect(clay: Sculpture, anatomy: Anatomy, body: int, head: int) -> None:
    look, centre, half, width = LOOKS[Trunk.INSECT], anatomy.centre, anatomy.half_length, anatomy.half_width
    clay.ball(body, centre + UP * 0.02, (width * 1.2, half * 1.12 + 0.13, 0.125), look.coat)
    clay.ball(body, centre - AHEAD * (half + 0.33) + UP * 0.07, (0.2, 0.3, 0.165), look.coat, look.trim)
    place = head_place(anatomy, Trunk.INSECT)
    clay.ball(head, place, (0.115, 0.12, 0.095), look.coat)
    for side in (LEFT, -LEFT):
        clay.ball(head, place + side * 0.075 + AHEAD * 0.06 + UP * 0.035, (0.042, 0.048, 0.045), EYE)
        bend = place + side * 0.09 + AHEAD * 0.17 + UP * 0.2
        clay.spindle(head, place + side * 0.03 + AHEAD * 0.06, bend, (0.01, 0.007), look.joints)
        clay.spindle(head, bend, bend + side * 0.1 + AHEAD * 0.17 - UP * 0.02, (0.007, 0.004), look.joints)
        jaw = place + AHEAD * 0.09 - UP * 0.04
        clay.spindle(head, jaw + side * 0.05, jaw + side * 0.015 + AHEAD * 0.11, (0.022, 0.004), look.trim)


def _beast(clay: Sculpture, anatomy: Anatomy, body: int, head: int) -> None:
    look, half, width = LOOKS[Trunk.BEAST], anatomy.half_length, anatomy.half_width
    centre, place = anatomy.centre + UP * 0.05, head_place(anatomy, Trunk.BEAST)
    chest, rump = centre + AHEAD * half * 0.85, centre - AHEAD * half * 0.85
    clay.ball(body, centre, (width * 1.2, half * 1.1 + 0.15, 0.19), look.coat)
    clay.ball(body, chest - UP * 0.01, (width * 1.25, 0.27, 0.225), look.coat)
    clay.ball(body, rump + UP * 0.01, (width * 1.22, 0.24, 0.19), look.coat)
    clay.ball(body, chest + AHEAD * 0.14, (0.115, 0.15, 0.16), look.trim)
    clay.spindle(body, chest + AHEAD * 0.06, place, (0.135, 0.095), look.coat)
    tip = rump - AHEAD * 0.5 + UP * 0.27
    clay.spindle(body, rump - AHEAD * 0.17 + UP * 0.08, tip, (0.04, 0.05), look.coat)
    clay.spindle(body, tip + AHEAD * 0.01, tip - AHEAD * 0.14 + UP * 0.08, (0.052, 0.006), look.trim)
    clay.ball(head, place + AHEAD * 0.03, (0.115, 0.14, 0.11), look.coat)
    clay.ball(head, place + AHEAD * 0.17 - UP * 0.035, (0.058, 0.115, 0.052), look.trim)
    clay.ball(head, place + AHEAD * 0.28 - UP * 0.02, (0.026, 0.022, 0.02), EYE)
    for side in (LEFT, -LEFT):
        clay.ball(head, place + side * 0.062 + AHEAD * 0.125 + UP * 0.04, (0.018, 0.018, 0.02), EYE)
        clay.spindle(
            head, place + side * 0.06 + UP * 0.06, place + side * 0.11 + UP * 0.23, (0.048, 0.005), look.joints
        )


def _building(clay: Sculpture, anatomy: Anatomy, body: int, head: int) -> None:
    look, wall, centre = LOOKS[Trunk.BUILDING], (0.83, 0.78, 0.68), anatomy.centre
    halves = np.array([anatomy.half_width + 0.02, max(anatomy.half_length + 0.1, 0.25)])
    clay.block(body, centre - UP * 0.13, halves * 0.7, 0.17, look.joints, top=1 / 0.7)
    clay.block(body, centre + UP * 0.04, halves + 0.04, 0.03, look.coat)
    base = centre + UP * 0.07
    for shrink, floors in ((0.92, 2), (0.55, 2)):
        size = halves * shrink
        clay.block(body, base, size, 0.13 * floors, wall)
        for floor in range(floors):
            _windows(clay, body, base + UP * (0.13 * floor + 0.04), size)
        base = base + UP * 0.13 * floors
        clay.block(body, base, size + 0.025, 0.05, look.trim, top=0.8)
        base = base + UP * 0.03
    clay.block(body, base + UP * 0.02, size * 0.85, 0.2, look.trim, top=0.0)
    clay.block(body, base + LEFT * size[0] * 0.5 - AHEAD * size[1] * 0.5, (0.022, 0.022), 0.24, look.joints)
    place = head_place(anatomy, Trunk.BUILDING)
    clay.block(head, place - UP * 0.1, (0.1, 0.07), 0.12, look.coat)
    clay.block(head, place - UP * 0.06, (0.085, 0.074), 0.05, LAMP)


def _windows(clay: Sculpture, joint: int, base: Floats, halves: Floats) -> None:
    """Thin slabs right through the storey, which show on two walls each."""
    for axis, direction in enumerate((LEFT, AHEAD)):
        count = max(int(halves[axis] / 0.055), 1)
        for index, share in enumerate((np.arange(count) + 0.5) / count * 2 - 1):
            size = np.where(np.arange(2) == axis, 0.02, halves + 0.004)
            clay.block(
                joint, base + direction * share * halves[axis], size, 0.06, LAMP if index % 3 else (0.2, 0.26, 0.34)
            )


SCULPTORS: dict[Trunk, Callable[[Sculpture, Anatomy, int, int], None]] = {
    Trunk.INSECT: _insect,
    Trunk.BEAST: _beast,
    Trunk.BUILDING: _building,
}
