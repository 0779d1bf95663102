"""Starts a walk. The window, the commands and the API all come here, so what is not asked for has one default.

Clips go by name or by index.
"""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, replace
from typing import Any, NamedTuple

from gaitstudio.edits import gaits, layers
from gaitstudio.edits.gait_proposal import plainest_walk, with_proposed_gaits
from gaitstudio.edits.items import choose_clip
from gaitstudio.edits.stepping import add_step_walk, default_stance
from gaitstudio.edits.terrains import BuiltIn, with_built_in
from gaitstudio.edits.walks import add_unpack_walk, with_standing_ends
from gaitstudio.engines.unpack.gait_set.engine import MAX_SPEED_RATIO
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.jobs.hands import HoldRequest, with_hold
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.follow_through import AMOUNTS, FULL_FOLLOW_THROUGH, MAX_AMOUNT, OTHER_NAMES, FollowThrough
from gaitstudio.model.natural_style import NaturalStyle
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.shot_time import ShotTime
from gaitstudio.model.step_settings import StepSettings
from gaitstudio.model.walk import Engine, FootPlacement, RootMotion, UnpackSettings, Walk
from gaitstudio.pipeline.unpack import cycle_of, placement_of

EITHER_RULE = frozenset({"natural", "stance_frame", "fps"})  # every other step setting is the radius rule's


InsertRequest = tuple[str, float] | tuple[str, float, Mapping[str, Any]]  # the clip, its start, and how it is played


class GaitRequest(NamedTuple):
    idle: str | None = None
    cycles: Sequence[str] = ()
    propose: bool | None = None  # add the idle and the cycles that suit. None: if none is named and the path needs them
    takeovers: Mapping[str, float] = {}
    forced: Sequence[tuple[str, float, float]] = ()


class LayerRequest(NamedTuple):
    overlays: Sequence[tuple[str, str, float, float]] = ()
    inserts: Sequence[InsertRequest] = ()
    looks: Sequence[tuple[tuple[float, float, float], float, float]] = ()
    holds: Sequence[HoldRequest] = ()


class WalkRequest(NamedTuple):
    """What any walk may be given. None takes the default."""

    clip: str | None = None  # the cycle, or the stance
    path: str | None = None  # one of the project's; by default a new one
    terrain: str | None = None  # one of the project's, or a `BuiltIn` to lay along the path
    root_motion: RootMotion | None = None
    follow_through: float | None = None
    amounts: Mapping[str, float] = {}  # parts of the follow-through that differ from the whole
    layers: LayerRequest = LayerRequest()
    speed: float | None = None  # in place of the path's own


def ignored_speed(project: Project, path: str | None, speed: float | None) -> list[str]:
    timed = path is not None and speed is not None and project.path(path).clip is not None
    return [f"The path {path} has its own times, so the speed was ignored."] if timed else []


def choose_cycle(project: Project, wanted: str | int | None = None) -> Clip:
    """Choose the clip to unpack: by default, the one that is most plainly a forward walk."""
    return choose_clip(project, plainest_walk(project) if wanted is None else wanted)


def start_unpack(
    project: Project,
    request: WalkRequest,
    settings: UnpackSettings | None = None,
    gait_request: GaitRequest | None = None,
    cancel: Cancel = never_cancel,
) -> tuple[Project, str]:
    """The project with a walk of a cycle, and its name.

    Without a placement, a stride share says which is meant: only footprints can change the stride.
    """
    if settings and settings.placement is None and settings.stride_share is not None:
        placement = FootPlacement.FOOTPRINTS if settings.stride_share else FootPlacement.AS_KEYED
        settings = replace(settings, placement=placement)
    given, wanted = project, gait_request or GaitRequest()
    project, name = add_unpack_walk(project, choose_cycle(project, request.clip).name, request.path, settings)
    walk, propose = project.walk(name), wanted.propose
    if propose is None:
        names_gaits = wanted.idle is not None or wanted.cycles or wanted.takeovers or wanted.forced
        is_shot = (
            request.path is None or _is_directed(project.path(walk.path)) or _is_hurried(project, walk, request.speed)
        )
        propose = is_shot and not names_gaits and not _is_literal(project, walk)
    if propose:
        project = with_proposed_gaits(project, name, cancel)
    project = _with_gaits(project, name, wanted, given)
    if request.path is None and project.walk(name).gaits.idle:
        project = with_standing_ends(project, walk.path)
    return _finished(project, name, request), name


def start_stepping(
    project: Project, request: WalkRequest, settings: Mapping[str, Any] | None = None
) -> tuple[Project, str]:
    """The project with a stepped walk, and its name. `settings` holds those `StepSettings` that were asked for.

    It is natural, unless `natural` is None or a setting of the radius rule is among them.
    """
    chosen = dict(settings or {})
    if chosen.keys() <= EITHER_RULE and len(project.rig.legs) > 1:
        chosen.setdefault("natural", NaturalStyle())
    stance = default_stance(project) if request.clip is None else choose_clip(project, request.clip).name
    if stance is not None or (request.path is not None and project.path(request.path).clip is not None):
        chosen.setdefault("fps", None)  # that clip has a rate of its own
    chosen.setdefault("fps", choose_clip(project).fps if project.clips else DEFAULT_FPS)
    project, name = add_step_walk(project, request.path, stance, StepSettings(**chosen))
    return _finished(project, name, request), name


def _is_directed(path: RootPath) -> bool:
    """Whether its waypoints ask for what one cycle does badly: to stand, to face another way or to change pace."""
    return path.clip is None and any(
        point.pause or any(each is not None for each in (point.face, point.heading, point.speed, point.arrival))
        for point in path.points
    )


def _is_hurried(project: Project, walk: Walk, speed: float | None) -> bool:
    """Whether waypoints are to be passed faster than the cycle can go."""
    path, cycle = project.path(walk.path), cycle_of(project.rig, project.clip(walk.clip or ""), walk.unpack)[0]
    own = cycle.metres_per_phase * float(cycle.clip.fps)
    return path.clip is None and (speed or path.speed or 0.0) > MAX_SPEED_RATIO * own


def _is_literal(project: Project, walk: Walk) -> bool:
    """Whether the result is meant to be the animator's own keys, or the radius rule's, with nothing added."""
    if walk.engine == Engine.STEP:
        return not walk.step.natural
    single = walk.engine == Engine.UNPACK and not walk.has_gait_set
    return single and placement_of(project.clip(walk.clip or ""), walk.unpack) is FootPlacement.AS_KEYED


def _finished(project: Project, name: str, request: WalkRequest) -> Project:
    walk = project.walk(name)
    amounts = {OTHER_NAMES.get(name, name): amount for name, amount in request.amounts.items()}
    if unknown := amounts.keys() - set(AMOUNTS):
        raise GaitError(f"Follow-through has no part named {min(unknown)}. Its parts are {', '.join(AMOUNTS)}.")
    whole = FULL_FOLLOW_THROUGH
    if _is_literal(project, walk):  # even by the radius rule, two legs cannot stand without balancing
        whole = FollowThrough(weight=float(walk.engine == Engine.STEP and len(project.rig.legs) == 2))
    if request.follow_through is not None:
        whole = FollowThrough.all_at(request.follow_through)
    follow_through = replace(whole, **amounts)
    for amount in astuple(follow_through):
        if not 0 <= amount <= MAX_AMOUNT:
            raise GaitError(f"A follow-through of {amount:g} is out of range. Give one from 0 to {MAX_AMOUNT:g}.")
    if request.speed is not None:
        project = project.with_path(replace(project.path(walk.path), speed=request.speed))
    terrain = request.terrain or walk.terrain
    if isinstance(terrain, BuiltIn):
        project, terrain = with_built_in(project, name, terrain)
    walk = replace(
        walk,
        terrain=terrain,
        root_motion=request.root_motion or walk.root_motion,
        follow_through=follow_through,
    )
    return _with_layers(project.with_walk(walk), name, request.layers)


def _with_layers(project: Project, walk: str, request: LayerRequest) -> Project:
    for insert in request.inserts:
        fields = insert[2] if len(insert) == 3 else {}
        project = layers.add_insert(project, walk, choose_clip(project, insert[0]).name, insert[1], **fields)[0]
    for clip, joint, start, end in request.overlays:
        project = layers.add_overlay(project, walk, choose_clip(project, clip).name, start, end, joint)[0]
    for target, start, end in request.looks:
        project = layers.add_look_at(project, walk, target, start, end)[0]
    for hold in request.holds:
        project = with_hold(project, walk, hold)
    return project


def _with_gaits(project: Project, walk: str, request: GaitRequest, given: Project) -> Project:
    def named(clip: str) -> str:
        return choose_clip(given, clip).name  # cycles are added as we go, which must not shift an index

    if request.idle is not None:
        project = gaits.set_idle(project, walk, named(request.idle))
    for clip in request.cycles:
        project = gaits.add_gait(project, walk, named(clip))[0]
    for clip, speed in request.takeovers.items():
        project, cycle = gaits.add_gait(project, walk, named(clip))
        project = gaits.set_gait(project, walk, cycle, takeover=speed)
    for clip, start, end in request.forced:
        project = gaits.force_gait(project, walk, named(clip), ShotTime(start), ShotTime(end))
    return project
