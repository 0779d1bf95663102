"""Solves a scene: every actor's route, then avoidance among them, then each actor's walk by itself."""

from collections.abc import Mapping, Set
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil, floor

import numpy as np

from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.limits import check_cast, check_scene_range, check_scene_rate
from gaitstudio.maths.arrays import UP, Floats, dot, length
from gaitstudio.model.clip import DEFAULT_FPS, FRAME_SLACK, Clip
from gaitstudio.model.layers import LayerKind, audible
from gaitstudio.model.motion import Motion, rest_motion
from gaitstudio.model.project import Project
from gaitstudio.model.references import walk_inputs
from gaitstudio.model.results import Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.scene import Scene
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.actor_size import in_world
from gaitstudio.pipeline.company import company_of
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.meetings import Crowd, Meetings
from gaitstudio.pipeline.performance import Clash, Clock, Performance, SolvedScene
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.routes import Route, route_of, size_of
from gaitstudio.pipeline.run import preview_walk
from gaitstudio.pipeline.stages import StageCache
from gaitstudio.pipeline.staging import Sights, Staging, Timed, Waits

MAX_WAITS_EACH = 3  # rounds for each actor. A wait may make a new clash, which needs another
SETTLING_SECONDS = 1.0  # after he stops, for the last step and for what swings
MIN_SWAY_SECONDS = 0.75  # of standing beyond that. With less, playing it back and forth would look like trembling
SWAY_SECONDS = 2.5  # what a walk with less is given
STILL = 1e-6  # metres or radians in a frame
LOOP_TOLERANCE = 1e-3  # metres, or parts of a quaternion, between the ends of a clip that repeats


@dataclass
class _ActorCache:
    stages: StageCache = field(default_factory=StageCache)
    routes: dict[tuple[bool, bool], StageCache] = field(default_factory=dict)  # by where he stops
    waiting: StageCache = field(default_factory=StageCache)  # his route with its waits
    latest: tuple[object, Performance] | None = None  # with what it was made from


class SceneCache(dict[str, _ActorCache]):
    """By actor, what his last solve has left. For one thread at a time."""

    # With the routes that it was found for. An edit to a layer or a setting changes none of them.
    avoided: tuple[object, dict[str, Waits], Meetings] | None = None
    hurried = False  # as in `StageCache`


def solve_scene(
    project: Project, cancel: Cancel = never_cancel, cache: SceneCache | None = None, walk: str | None = None
) -> SolvedScene:
    """With a `cache` that has served before, only those actors are solved for whom something has changed.

    `walk` is one of the active actor's, to play in place of his usual one. An actor who cannot be solved stands at
    rest, and has an `error`.
    """
    cache = SceneCache() if cache is None else cache
    kept = {name: cache.get(name) or _ActorCache() for name in project.actors}
    cache.clear()
    cache.update(kept)
    walks, several = _walks(project, walk), len(project.actors) > 1
    # Among others he always comes to stand, so that how long they walk changes nothing for him.
    stops = dict.fromkeys(walks, (False, several))
    routes, errors = _routes(project, walks, stops, cache, cancel)
    clock = _clock(project.scene, routes)
    waits = {name: _is_waiting(route, clock) for name, route in routes.items()}
    if (needed := stops | {name: (early, late or several) for name, (early, late) in waits.items()}) != stops:
        stops, (routes, errors) = needed, _routes(project, walks, needed, cache, cancel)
        clock = _clock(project.scene, routes)
    detours, clashes = dict[str, Timed](), tuple[Clash, ...]()
    if several and routes:
        routes, met = _avoided(project, routes, errors.keys(), stops, cache, cancel)
        clock = _clock(project.scene, routes)
        detours, clashes = met.detours, met.clashes(clock)
    terrains = {name: project.terrain(own.walk.terrain) for name, own in routes.items() if own.walk.terrain is not None}
    company = company_of(project, clock, routes, terrains, partial(_root_at, routes, detours))
    performances = {}
    for name in project.actors:
        cancel()
        own = cache[name]
        own.stages.hurried = cache.hurried
        if name in routes:
            try:
                sights = {**_sights(project, routes[name], routes, detours), **company.sights.get(name, {})}
                performances[name] = _performance(
                    company.routes[name], detours.get(name), stops[name], sights, own, cancel
                )
                continue
            except GaitError as error:
                errors[name] = str(error)
        actor = project.as_actor(name)
        performances[name] = own.stages.run(_at_rest, actor.rig, actor.actor.scale, errors.get(name))
    for actors, text, second in company.refused:
        clashes += (Clash(actors, Notice(text, round(second * float(clock.fps) + clock.zero))),)
    return SolvedScene(performances, clock, clashes, terrains)


def solve_routes(project: Project, walk: str) -> dict[str, Route]:
    """Where each actor goes before any detour, with the active one on that walk. Only his own trouble raises."""
    walks = _walks(project, walk)
    cache = SceneCache({name: _ActorCache() for name in walks})
    routes, errors = _routes(project, walks, dict.fromkeys(walks, (False, True)), cache, never_cancel)
    if project.active in errors:
        raise GaitError(errors[project.active])
    return routes


def _walks(project: Project, walk: str | None) -> dict[str, Walk | None]:
    walks = {name: actor.walk for name, actor in project.actors.items()}
    return walks if walk is None else walks | {project.active: project.walk(walk)}


def _routes(
    project: Project,
    walks: Mapping[str, Walk | None],
    stops: Mapping[str, tuple[bool, bool]],
    cache: SceneCache,
    cancel: Cancel,
) -> tuple[dict[str, Route], dict[str, str]]:
    """By actor: his route, or why he has none."""
    routes, errors = dict[str, Route](), dict[str, str]()
    lines = {name: _line_of(name, walks) for name in walks}
    for name in sorted(walks, key=lambda name: len(lines[name])):  # leaders first
        cancel()
        if (walk := walks[name]) is None:
            continue
        line, own = lines[name], cache[name]
        if line[-1] in line[:-1]:
            errors[name] = f"Nobody leads, since {' follows '.join(line)}. Give one of them a path of his own."
        elif len(line) > 1 and line[1] not in routes:
            errors[name] = f"His leader {line[1]} has no walk to follow. Give him one, or choose another leader."
        else:
            # Where the scene adds nothing to the walk, its own first stage has the same path.
            stages = own.routes.setdefault(stops[name], StageCache() if any(stops[name]) else own.stages)
            leader = routes[line[1]] if len(line) > 1 else None
            try:
                routes[name] = route_of(project.as_actor(name), walk, leader, stops[name], stages)
            except GaitError as error:
                errors[name] = str(error)
    return {name: routes[name] for name in walks if name in routes}, errors


def _line_of(name: str, walks: Mapping[str, Walk | None]) -> list[str]:
    """The actor, his leader, that one's leader and so on. A circle ends with the first name that comes twice."""
    line, seen = [name], set[str]()
    while line[-1] not in seen and (walk := walks.get(line[-1])) and walk.leader:
        seen.add(line[-1])
        line.append(walk.leader.actor)
    return line


def _clock(scene: Scene, routes: Mapping[str, Route]) -> Clock:
    """What the scene does not state is as the walks have it: the first one's rate, and a range that holds them all."""
    check_scene_rate(float(scene.fps or 0))
    fps = scene.fps or next((route.fps for route in routes.values()), DEFAULT_FPS)
    ends = np.array([route.seconds[[0, -1]] for route in routes.values()] or [np.zeros(2)]) * float(fps)
    first, last = floor(ends.min() + FRAME_SLACK), ceil(ends.max() - FRAME_SLACK)
    zero = 0.0 if scene.first_frame is None else scene.first_frame - first
    start, end = scene.frame_range or (first + zero, last + zero)
    check_cast([(len(route.seconds), len(route.project.rig.skeleton)) for route in routes.values()])
    check_scene_range(end - start, last - first, float(fps))
    return Clock(fps, start, end, zero)


def _is_waiting(route: Route, clock: Clock) -> tuple[bool, bool]:
    """Whether the scene begins before his walk, and whether it ends after it."""
    first, last = route.seconds[[0, -1]] * float(clock.fps) + clock.zero
    return bool(first >= clock.first + 1), bool(last <= clock.last - 1)


def _avoided(
    project: Project,
    routes: dict[str, Route],
    failed: Set[str],
    stops: Mapping[str, tuple[bool, bool]],
    cache: SceneCache,
    cancel: Cancel,
) -> tuple[dict[str, Route], Meetings]:
    """The routes with the waits that they need, and what is then done about those who meet."""
    walks = {name: route.walk for name, route in routes.items()}
    lines = {name: _line_of(name, walks) for name in routes}

    def waiting(waits: Mapping[str, Waits]) -> dict[str, Route]:
        found = dict(routes)
        for name in sorted(routes, key=lambda name: len(lines[name])):  # leaders first
            if (line := lines[name])[-1] in waits:
                actor, leader = project.as_actor(name), found[line[1]] if len(line) > 1 else None
                walk, stages = actor.walk(walks[name].name), cache[name].waiting
                found[name] = route_of(actor, walk, leader, stops[name], stages, waits.get(name, ()))
        return found

    idle = {name: size_of(project.as_actor(name)) for name in project.actors if name not in routes.keys() | failed}
    crowd, waits = Crowd(routes, idle), dict[str, Waits]()
    if cache.avoided is None or cache.avoided[0] != crowd.inputs:
        inputs, met = crowd.inputs, crowd.meetings(cancel)
        tries = [(waits, met)]
        for _ in range(MAX_WAITS_EACH * len(routes)):
            if not (more := crowd.waits(met, {name: line[-1] for name, line in lines.items()})):
                break
            waits = waits | {name: (*waits.get(name, ()), wait) for name, wait in more.items()}
            crowd = Crowd(waiting(waits), idle)
            tries.append((waits, met := crowd.meetings(cancel)))
        cache.avoided = inputs, *min(tries, key=lambda each: len(each[1].overlaps))  # no wait that ends no clash
    return waiting(cache.avoided[1]), cache.avoided[2]


def _standing(route: Route, stops: tuple[bool, bool]) -> tuple[list[float], list[float]]:
    """Before his walk and after it: the seconds of standing to add, and those that he then has to sway over.

    A walk that ends in a long enough pause is left as it is. Only what follows his last layer counts.
    """
    if route.walk.engine == Engine.PLAY or not any(stops):
        return [0.0, 0.0], [0.0, 0.0]
    track, seconds = route.path.track, route.seconds
    moves = np.flatnonzero(np.abs(np.diff(np.column_stack([track.position, track.heading]), axis=0)).max(1) > STILL)
    spans = [layer_span(route.project, layer, route.path) for layer in audible(route.walk.layers)]
    busy = np.concatenate([seconds[moves], seconds[moves + 1], np.ravel(spans) / float(route.fps)])
    spare = np.array([busy.min(initial=seconds[-1]) - seconds[0], seconds[-1] - busy.max(initial=seconds[0])])
    slowness = max(route.project.rig.felt_leg_length, 1.0) ** 0.5
    spare -= SETTLING_SECONDS * slowness
    added = np.where(spare < MIN_SWAY_SECONDS, SWAY_SECONDS - spare, 0.0)
    return (added * stops).tolist(), ((spare + added) * stops).tolist()


def _root_at(routes: Mapping[str, Route], detours: Mapping[str, Timed], name: str, seconds: Floats) -> Floats:
    places = routes[name].at(seconds) if name in routes else np.zeros((len(seconds), 3))
    return places + detours[name].at(seconds) * [1, 1, 0] if name in detours else places


def _sights(project: Project, route: Route, routes: Mapping[str, Route], detours: Mapping[str, Timed]) -> Sights:
    """The heads that he looks at, at his own size. They go by the routes, so that two can look at each other."""
    sights: dict[str | tuple[str, str], Timed] = {}
    for name in {
        layer.actor for layer in audible(route.walk.layers) if layer.actor and layer.kind == LayerKind.LOOK_AT
    }:
        seconds = routes[name].seconds if name in routes else np.zeros(1)
        places = _root_at(routes, detours, name, seconds)
        sights[name] = Timed(seconds, (places + size_of(project.as_actor(name)).eyes * UP) / route.project.actor.scale)
    return sights


def _performance(
    route: Route, detour: Timed | None, stops: tuple[bool, bool], sights: Sights, cache: _ActorCache, cancel: Cancel
) -> Performance:
    project, walk, scale = route.project, route.walk, route.project.actor.scale
    inputs = walk_inputs(project, walk.name), scale, detour, stops, sights, route.waits
    if cache.latest is None or cache.latest[0] != inputs or (cache.stages.skipped and not cache.stages.hurried):
        cache.latest, cache.stages.skipped = None, False
        added, sways = _standing(route, stops)
        staging = Staging(
            detour and replace(detour, values=detour.values / np.array([scale, scale, 1.0])),
            added[0],
            added[1],
            route.waits,
        )
        preview = preview_walk(project, walk.name, cancel, cache.stages, staging, sights)
        (first, last), (early, late) = route.path.track.frames[[0, -1]].tolist(), (int(s * route.fps) for s in sways)
        furthest = float(length(detour.values[:, :2]).max()) if detour else 0.0
        loops = walk.engine == Engine.PLAY and _ends_as_it_starts(preview.motion)
        done = Performance(in_world(preview, scale), preview, (first, last), (early, late), furthest, loops)
        cache.latest = inputs, done
    return cache.latest[1]


def _ends_as_it_starts(motion: Motion) -> bool:
    gaps = length(motion.location[0] - motion.location[-1]), 1 - np.abs(dot(motion.rotation[0], motion.rotation[-1]))
    return len(motion) > 1 and bool((np.array(gaps) < LOOP_TOLERANCE).all())


def _at_rest(rig: Rig, scale: float, error: str | None) -> Performance:
    preview = Preview(rig, Clip("Rest"), rest_motion(rig.skeleton))
    return Performance(in_world(preview, scale), preview, (0.0, 0.0), error=error)
