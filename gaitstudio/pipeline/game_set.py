"""Gathers an idle and cycles for the game set engine, and names what it makes of them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from gaitstudio.engines.cycles.aligning import aligned_cycle, aligned_idle, cycle_motion
from gaitstudio.engines.game_set import transitions
from gaitstudio.engines.game_set.directions import loop_towards, source_for
from gaitstudio.engines.game_set.figure import Build, Figure, build_of
from gaitstudio.engines.game_set.keys import fitted_loop, keyed
from gaitstudio.engines.game_set.poses import Loop, Take, loop_of, with_yaws_near
from gaitstudio.engines.game_set.stances import with_firm_stances
from gaitstudio.engines.game_set.swings import Limits, jolt_of, spread_of
from gaitstudio.errors import GaitError
from gaitstudio.maths import quat
from gaitstudio.model.blend_space import WAYS
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.model.walk import UnpackSettings
from gaitstudio.pipeline.game_set_weight import weighted
from gaitstudio.pipeline.unpack import checked_cycle
from gaitstudio.rig.pose import carried_pose, leg_joints, solve_legs
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.travel import leave_root_behind, mean_turns

TURNS = {"Turn_L90": 90, "Turn_R90": -90, "Turn_L180": 180, "Turn_R180": -180}
FORWARD_RADIANS = np.radians(22.5)  # a cycle that is nearer to straight ahead than to a diagonal
MAX_CRAB_RADIANS = np.radians(30)  # between the hips and the travel of a forward cycle
MORE_SPREAD_LEGS, MORE_JOLT = 0.06, 1.25
LEAST_JOLT = 0.6  # of the locked cycle's, for one whose legs are keyed on their controls alone
LONG_BODY = "A long body goes the way that it faces, so it gets no strafes, and backs only at a walk."


class Recipe(NamedTuple):
    name: str
    make: Callable[[], Clip]  # may raise a GaitError
    remark: str = ""


@dataclass(frozen=True, eq=False)
class GameSetPlan:
    recipes: tuple[Recipe, ...]  # the idle comes first
    forward: float
    notes: tuple[str, ...]


def plan_game_set(rig: Rig, idle: Clip, cycles: Mapping[str, Clip]) -> GameSetPlan:
    """`cycles` are typed, and go by the names that their clips are to begin with. The first gives the frame rate."""
    first = next(iter(cycles.values()))
    soled = min(cycles.values(), key=lambda clip: _speed(rig, clip))
    aligned = _facing_front(rig, cycles, soled)
    ways = {name: clip.stride.direction for name, clip in aligned.items() if clip.stride}
    forward = rig.forward
    if len(rig.legs) > 2 and not any(_is_near(way, forward) for way in ways.values()):
        forward = next(iter(ways.values()))  # a crab, or a creature that looks the same all round
    ahead = sorted(
        (name for name in cycles if _is_near(ways[name], forward)), key=lambda name: _speed(rig, cycles[name])
    )
    if not ahead:
        raise GaitError(f"None of {', '.join(cycles)} goes forward. Add a forward walk or run to the cycles.")
    walk = aligned[ahead[0]]
    standing = aligned_idle(rig, idle, cycle_motion(rig, walk, (walk.start, walk.end))[0], soled)
    plain = tuple(dict.fromkeys(name for clip in (standing, *aligned.values()) for name in clip.plain_channels))
    rest = loop_of(rig, standing, plain, first.fps)
    figure = Figure(rig, standing.soles, plain, first.fps, forward, build_of(rig, rest, forward))
    loops = {name: with_yaws_near(loop_of(rig, clip, plain, first.fps), rest) for name, clip in aligned.items()}
    # Contacts that she has typed or edited stand as they are.
    loops |= {name: with_firm_stances(figure, loop) for name, loop in loops.items() if cycles[name].pristine}
    rest = fitted_loop(figure, replace(rest, held=np.ones_like(rest.held)))  # no key of an idle says where a foot lands
    recipes = [Recipe(idle.name, partial(keyed, figure, rest.played(0), idle.name, True))]
    for name in ahead:
        own = {other: loop for other, loop in loops.items() if other not in ahead}
        own = {other: loop for other, loop in own.items() if _goes_with(loop, {n: loops[n] for n in ahead}) == name}
        limits = _limits(figure, [cycles[each] for each in (name, *own)], standing)
        recipes += _of_cycle(replace(figure, limits=limits), name, loops[name], own, rest, name == ahead[0])
    stand = rest.at(np.zeros(1))
    figure = replace(figure, limits=_limits(figure, [cycles[ahead[0]]], standing))
    for kind, degrees in TURNS.items():
        steps = partial(transitions.turn, figure, loops[ahead[0]], stand, np.radians(degrees))
        recipes.append(_transition(figure, f"{idle.name}_{kind}", steps))
    return GameSetPlan(tuple(recipes), forward, (LONG_BODY,) * (figure.build is Build.LONG))


def _speed(rig: Rig, cycle: Clip) -> float:
    return checked_cycle(rig, cycle, UnpackSettings())[0].metres_per_phase * float(cycle.fps)


def _limits(figure: Figure, cycles: Sequence[Clip], idle: Clip) -> Limits:
    """A little more than her clips do. Their joints' own channels have the ankles as they were before any locking."""
    rig, spreads, jolts = figure.rig, [], []
    for clip in (*cycles, idle):
        posing = carried_pose(rig, clip, clip.frames, leg_joints(rig))
        hers = np.stack([posing.world(leg.foot).position for leg in rig.legs], axis=1)
        solve_legs(rig, clip, posing, clip.frames, {})
        locked = np.stack([posing.world(leg.foot).position for leg in rig.legs], axis=1)
        spreads.append(spread_of(locked))
        jolt = max(MORE_JOLT * jolt_of(hers), LEAST_JOLT * jolt_of(locked))
        jolts.append(jolt * float(clip.fps / figure.fps) ** 2)
    return Limits(max(spreads) + MORE_SPREAD_LEGS * rig.leg_length, max(jolts))


def _is_near(direction: float, forward: float) -> bool:
    return bool(abs(quat.wrapped(np.array(direction - forward))) < FORWARD_RADIANS)


def _facing_front(rig: Rig, cycles: Mapping[str, Clip], soled: Clip) -> dict[str, Clip]:
    """The cycles on one floor and the soles of `soled`, with captures turned to face as the rig does."""
    shapes = {name: checked_cycle(rig, clip, UnpackSettings())[0] for name, clip in cycles.items()}
    front, least = rest_posing(rig.skeleton), MAX_CRAB_RADIANS
    rest = front
    for name, shape in shapes.items():  # the one that goes most nearly the way of its hips shows what facing ahead is
        posing = Posing(rig.skeleton, cycle_motion(rig, cycles[name], (shape.start, shape.end))[0])
        turn = shape.stride.direction - rig.forward
        off = np.abs(quat.wrapped(np.array([turn - mean_turns(rig, posing, rest)[0], turn])))
        if (crab := min(off[0], off[1] + FORWARD_RADIANS)) < least:
            leave_root_behind(rig, posing, np.zeros(3), quat.from_yaw(-turn))
            front, least = posing, crab
    pattern = front.motion(), rig.forward
    return {
        name: aligned_cycle(rig, cycles[name], (shape.start, shape.end), shape.stride, pattern, soled)
        for name, shape in shapes.items()
    }


def _goes_with(loop: Loop, forwards: Mapping[str, Loop]) -> str:
    """The forward cycle that a strafe or a backward one is most like, in speed and in time on the ground."""

    def unlikeness(name: str) -> float:
        other = forwards[name]
        return float(abs(np.log(loop.speed / other.speed)) + abs(np.log(loop.held.mean() / other.held.mean())))

    return min(forwards, key=unlikeness)


def _of_cycle(
    figure: Figure, name: str, cycle: Loop, own: Mapping[str, Loop], rest: Loop, slowest: bool
) -> Iterator[Recipe]:
    @cache
    def longest(direction: float, source: Loop) -> tuple[float, Loop]:
        return loop_towards(figure, direction, source, cycle)

    @cache
    def towards(way: str) -> Loop:
        """A stride that has to be shortened to one side is to the other too, or she would go faster one way."""
        mirrored = way.translate(str.maketrans("LR", "RL"))
        (stride, loop), (other, _) = (longest(directions[each], sources[each]) for each in (way, mirrored))
        alike = (sources[way] is cycle) == (sources[mirrored] is cycle) and figure.build is not Build.LONG
        return (
            loop_towards(figure, directions[way], sources[way], cycle, other)[1] if alike and other < stride else loop
        )

    def loop_clip(way: str) -> Clip:
        return keyed(figure, towards(way).played(cycle.period), f"{name}_{way}", True)

    names = {loop: other for other, loop in own.items()}
    directions = {way: figure.forward + float(np.radians(degrees)) for way, degrees in WAYS.items()}
    sources = {way: source_for(figure, direction, cycle, list(names)) for way, direction in directions.items()}
    for way, source in sources.items():
        hers = source is not cycle and _is_near(source.direction, directions[way])
        if figure.build is not Build.LONG or way == "F" or hers or (way == "B" and slowest):
            remark = f"From {names[source]}." if source in names else ""
            yield Recipe(f"{name}_{way}", partial(loop_clip, way), remark)
    forward, stand = partial(towards, "F"), rest.at(np.zeros(1))
    yield _transition(figure, f"{name}_Start", lambda: transitions.start(figure, forward(), stand))
    yield _transition(figure, f"{name}_Stop_LFoot", lambda: transitions.stop(figure, forward(), stand, 1))
    yield _transition(figure, f"{name}_Stop_RFoot", lambda: transitions.stop(figure, forward(), stand, -1))
    yield _transition(figure, f"{name}_Pivot", lambda: transitions.pivot(figure, forward()))


def _transition(figure: Figure, name: str, steps: Callable[[], Take]) -> Recipe:
    return Recipe(name, lambda: keyed(figure, weighted(figure, steps()), name))
