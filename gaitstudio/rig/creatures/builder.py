"""From a design to a rig."""

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import UP, Floats
from gaitstudio.model.rig import Leg, Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.creatures.anatomy import AHEAD, ANKLE_HEIGHT, anatomy_of, leg_radius
from gaitstudio.rig.creatures.design import Design
from gaitstudio.rig.creatures.shapes import Sculpture
from gaitstudio.rig.creatures.trunks import LOOKS, SCULPTORS, head_place
from gaitstudio.rig.recognition.facing import USUAL_FORWARD, leg_names

ROOT, BODY, HEAD = range(3)


def build_creature(design: Design) -> Rig:
    anatomy, clay = anatomy_of(design), Sculpture()
    names, parents = ["root", "body", "head"], [-1, ROOT, BODY]
    places = [np.zeros(3), anatomy.centre, head_place(anatomy, design.trunk)]
    SCULPTORS[design.trunk](clay, anatomy, BODY, HEAD)
    legs = []
    for index, name in leg_names(np.array([leg[-1] for leg in anatomy.legs]), USUAL_FORWARD):
        points, toe = anatomy.legs[index], None if anatomy.toes is None else anatomy.toes[index]
        hip, foot = len(names), len(names) + design.segments
        names += [*(f"leg_{name}_{segment + 1}" for segment in range(design.segments)), f"foot_{name}"]
        parents += [BODY, *range(hip, foot)]
        places += list(points)
        if toe is not None:
            names, parents, places = [*names, f"toe_{name}"], [*parents, foot], [*places, toe]
        toes = () if toe is None else (foot + 1,)
        legs.append(Leg(name, tuple(range(hip, foot)), foot, toes, f"foot_ik_{name}", f"contact_{name}"))
        _sculpt_leg(clay, design, hip, points, padded=toe is not None)

    world, count = np.array(places), len(names)
    offsets = (world - world[np.maximum(parents, 0)]) * design.leg_length
    skeleton = Skeleton(
        tuple(names), np.array(parents), offsets, np.tile(quat.IDENTITY, (count, 1)), np.ones((count, 3))
    )
    return Rig(skeleton, clay.skin(world, design.leg_length), tuple(legs), BODY, ROOT, USUAL_FORWARD, design.leg_length)


def _sculpt_leg(clay: Sculpture, design: Design, hip: int, points: Floats, padded: bool) -> None:
    look, radii = LOOKS[design.trunk], leg_radius(design, points)
    for segment in range(design.segments):
        pointed = segment == design.segments - 1 and not padded
        widths = radii[segment], 0.004 if pointed else radii[segment + 1]
        clay.ball(hip + segment, points[segment], np.full(3, radii[segment] * 1.08), look.joints)
        clay.spindle(hip + segment, points[segment], points[segment + 1], widths, look.trim if pointed else look.coat)
    if padded:
        foot = hip + design.segments
        clay.ball(foot, points[-1], np.full(3, radii[-1] * 1.1), look.joints)
        middle = points[-1] + AHEAD * 0.03 - UP * ANKLE_HEIGHT / 2
        clay.ball(foot, middle, (radii[-1] + 0.025, 0.085, ANKLE_HEIGHT / 2), look.trim)
