"""What a layer needs of the rest of the scene: another's hand, a prop that others carry too, or a camera.

It all goes by their routes, so that nobody's solve waits for another's.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths import transform
from gaitstudio.maths.arrays import UP, Floats, cross, length, unit
from gaitstudio.model.holds import HoldKind
from gaitstudio.model.layers import Layer, LayerKind, audible
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import Rig
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.terrain import Terrain
from gaitstudio.pipeline.cameras import camera_places
from gaitstudio.pipeline.performance import Clock
from gaitstudio.pipeline.props import carrying_layers, hold_span, missing_object, put_matrix, scaled_matrices
from gaitstudio.pipeline.routes import Route
from gaitstudio.pipeline.staging import Timed
from gaitstudio.rig.arm_ik import back_length, jointed_arms

MEETING_ARMS = 0.95  # from each shoulder to the joined palms
MIN_BELOW_ARMS = 0.45
CARRIED_HEIGHT_SHARE, LIFT_SECONDS = 0.7, 0.8  # of his eyes' height: about where another sees what he carries

RootAt = Callable[[str, Floats], Floats]  # an actor's places in the world, at these seconds


@dataclass
class Company:
    routes: dict[str, Route]  # with the holds that others have on each, and without those that cannot be
    sights: dict[str, dict[str | tuple[str, str], Timed]] = field(default_factory=dict)  # by actor, at his own size
    refused: list[tuple[tuple[str, str], str, float]] = field(default_factory=list)  # who, why, and at what second

    def show(self, actor: str, what: tuple[str, str], seconds: Floats, values: Floats) -> None:
        self.sights.setdefault(actor, {})[what] = Timed(seconds, values)

    def set_layers(self, actor: str, layers: tuple[Layer, ...]) -> None:
        route = self.routes[actor]
        walk = replace(route.walk, layers=layers)
        self.routes[actor] = replace(route, project=route.project.with_walk(walk), walk=walk)


def company_of(
    project: Project, clock: Clock, routes: Mapping[str, Route], terrains: Mapping[str, Terrain], root_at: RootAt
) -> Company:
    company = Company(dict(routes))
    for name, route in routes.items():
        for layer in audible(route.walk.layers):
            if layer.hand and layer.hand.kind == HoldKind.HAND and layer.actor in routes.keys() - {name}:
                _join_hands(company, name, layer, root_at)
            elif layer.camera is not None and layer.camera in project.cameras:
                camera = project.camera(layer.camera)
                terrain = terrains.get(followed := camera.follows or "")
                eyes = routes[followed].size.eyes if terrain else 0.0
                eye = camera_places(camera, clock, root_at, terrain, eyes) / route.project.actor.scale
                company.show(name, ("look", layer.name), (clock.frames - clock.zero) / float(clock.fps), eye)
    _pass_props(company, root_at)
    return company


def _join_hands(company: Company, name: str, layer: Layer, root_at: RootAt) -> None:
    hold, other = layer.hand, layer.actor or ""
    assert hold is not None
    route, partner, sides = company.routes[name], company.routes[other], (hold.sides, hold.other_side)
    first, last = hold_span(layer, route.path)
    if last < first or any(
        side not in jointed_arms(r.project.rig) for r, side in zip((route, partner), sides, strict=True)
    ):
        return
    seconds = np.arange(first, last + 0.5) / float(route.fps)
    roots = np.array([root_at(name, seconds), root_at(other, seconds)])
    sizes = [
        np.array(_arm_size(r.project.rig, side)) * r.project.actor.scale
        for r, side in zip((route, partner), sides, strict=True)
    ]
    (heights, widths, arms), between = np.array(sizes).T, (roots[1] - roots[0]) * [1, 1, 0]
    beside = hold.sides != hold.other_side  # else they face each other, and shake hands
    gap, towards, shares = length(between) - widths.sum() * beside, unit(between), arms / arms.sum()
    level = np.hypot(gap * shares[:, None], widths[:, None] * (not beside))
    below = np.sqrt(np.maximum((MEETING_ARMS * arms[:, None]) ** 2 - level**2, (MIN_BELOW_ARMS * arms[:, None]) ** 2))
    point = roots[0] + towards * (widths[0] * beside + gap * shares[0])[:, None]
    point[:, 2] = (roots[..., 2] + heights[:, None] - below).max(axis=0)  # the taller reaches down no further
    normal = -towards if beside else cross(UP, towards) * (1 if hold.sides == "l" else -1)
    start, end = (ShotTime(float(round(second * partner.fps))) for second in seconds[[0, -1]].tolist())
    answer = replace(
        layer,
        name=free_name(f"{name}'s hand", {each.name for each in partner.walk.layers}),
        start=start,
        end=end,
        actor=name,
        hand=replace(hold, sides=hold.other_side, other_side=hold.sides, elbow=0.0),
        solo=any(each.solo for each in partner.walk.layers),
    )
    company.set_layers(other, (*partner.walk.layers, answer))
    for actor, own, sign in ((name, layer, 1), (other, answer, -1)):
        scale = company.routes[actor].project.actor.scale
        company.show(actor, ("hand", own.name), seconds, np.hstack([point / scale, sign * normal]))


@cached_on("rig", 2)
def _arm_size(rig: Rig, side: str) -> tuple[float, float, float]:
    """The shoulder's height and its distance from the middle, and the arm's length. By bones, so any rest pose does."""
    points, arms = rest_matrices(rig.skeleton)[:, :3, 3], jointed_arms(rig)
    chest = points[[arm.upper for arm in arms.values()]].mean(axis=0)
    arm = points[list(arms[side].chain)]
    height = float(back_length(rig) + rig.leg_bones(points).max(initial=0) + 0.05 * rig.leg_length)
    return height, float(length(arm[0] - chest)), float(length(np.diff(arm, axis=0)).sum())


def _pass_props(company: Company, root_at: RootAt) -> None:
    """Tell each carrier where the last one left the prop, and each onlooker where it is."""
    carries = [
        (first / float(route.fps), last / float(route.fps), name, layer)
        for name, route in company.routes.items()
        for layer in carrying_layers(route.walk)
        for first, last in [hold_span(layer, route.path)]
    ]
    latest: dict[tuple[str | None, str], tuple[str, float, Floats | None]] = {}
    ways: dict[tuple[str | None, str], list[tuple[str, float, Floats]]] = {}
    for first, last, name, layer in sorted(carries, key=lambda each: each[:2]):
        route, prop = company.routes[name], (layer.hand and layer.hand.prop) or ""
        terrain, scale = route.project.terrains.get(route.walk.terrain or ""), route.project.actor.scale
        if terrain is None or missing_object(layer, terrain) or last < first:
            continue
        key, lying = (route.walk.terrain, prop), terrain.object_matrices[terrain.index(prop)]
        carrier, until, left = latest.get(key, (name, -np.inf, scaled_matrices(lying, scale)))
        if left is None or first <= until:
            if carrier != name:  # his own solve says so otherwise
                text = f"{name} cannot pick up {prop} while {carrier} carries it. Let {carrier} put it down first."
                company.refused.append(((name, carrier), text, first))
                company.set_layers(name, tuple(each for each in route.walk.layers if each.name != layer.name))
            continue
        lying = scaled_matrices(left, 1 / scale)
        company.show(name, ("lying", layer.name), np.zeros(1), lying.reshape(1, 16))
        put = put_matrix(layer, lying, terrain, route.path)
        latest[key] = name, last, None if put is None else scaled_matrices(put, scale)
        middle, seconds = (
            terrain.object(prop).mesh.box.mean(axis=0),
            np.arange(first + LIFT_SECONDS, last - LIFT_SECONDS, 0.1),
        )
        carried = root_at(name, seconds) + CARRIED_HEIGHT_SHARE * route.size.eyes * UP if len(seconds) else []
        way = [(first, transform.apply(left, middle)), *zip(seconds.tolist(), carried, strict=True)]
        way += [] if put is None else [(last, transform.apply(put, middle) * scale)]
        ways.setdefault(key, []).extend((name, second, place) for second, place in way)
    for name, route in company.routes.items():
        for layer in audible(route.walk.layers):
            stops = ways.get((route.walk.terrain, layer.object or ""), [])
            if layer.kind == LayerKind.LOOK_AT and any(carrier != name for carrier, *_ in stops):
                seconds, places = (np.array([stop[at] for stop in stops]) for at in (1, 2))
                company.show(name, ("look", layer.name), seconds, places / route.project.actor.scale)
