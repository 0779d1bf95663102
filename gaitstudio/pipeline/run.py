"""From a walk or a clip to its preview, in stages: path, engine, layers, ground, IK and measures."""

from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.check.walk import Fault, Seen
from gaitstudio.engines.follow_through.engine import follow_through
from gaitstudio.engines.layers.placed import Shot
from gaitstudio.engines.layers.steps import retime_steps, with_stances
from gaitstudio.errors import Cancel, never_cancel
from gaitstudio.limits import check_frames, check_numbers
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.motion import Motion, with_joints
from gaitstudio.model.project import Project
from gaitstudio.model.prop_channels import props_in
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import sample_joints
from gaitstudio.model.walk import Engine, RootMotion, Walk
from gaitstudio.pipeline.advice import Circumstances
from gaitstudio.pipeline.gait_set import GaitSetEngine
from gaitstudio.pipeline.hands import looks_after, looks_apart, place_holds, with_holds
from gaitstudio.pipeline.layers import Effect, apply_layers, may_move_legs, place_layers
from gaitstudio.pipeline.locked_path import locks_on, path_of_walk
from gaitstudio.pipeline.locked_steps import with_locked_steps
from gaitstudio.pipeline.locks import outdated_notices
from gaitstudio.pipeline.natural import NaturalEngine
from gaitstudio.pipeline.play import played
from gaitstudio.pipeline.preview import Preview
from gaitstudio.pipeline.quality import Measured, check_walk, cycle_shares, measure_plants
from gaitstudio.pipeline.segments import inserts_of, with_segments
from gaitstudio.pipeline.stages import StageCache, WalkEngine
from gaitstudio.pipeline.staging import ALONE, Sights, Staging
from gaitstudio.pipeline.step import StepEngine
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.pipeline.unpack import UnpackEngine
from gaitstudio.pipeline.verdict import findings, rig_findings
from gaitstudio.pipeline.walk_set import ground_for, terrain_for
from gaitstudio.rig.controls import controlled_legs
from gaitstudio.rig.fit import Fitted, fit_to_ground
from gaitstudio.rig.followers import follow_ik_bones, ik_bones
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import held_mask, typed_feet, within_spans
from gaitstudio.rig.pose import carried_pose, solve_legs
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.softening import Played
from gaitstudio.rig.travel import hips_and_head, own_facing, skin_follows_root, with_root_track

FACING_SAMPLES = 100
OUT_OF_REACH_LEGS = 1e-3  # by which a foot may miss its control before it shows as sliding
SKIN_ON_ROOT = "Part of the skin is weighted to the root joint and stays behind with it. Let the root carry the motion."


@dataclass(frozen=True, eq=False)
class _Solved:
    clip: Clip
    posing: Posing
    out_of_reach: Bools  # (frames, legs)


def preview_clip(project: Project, name: str, cancel: Cancel = never_cancel) -> Preview:
    rig, clip = project.rig, project.clip(name)
    check_frames(clip.end - clip.start, f"The clip {clip.name}", len(rig.skeleton))
    solved = _solve_legs(rig, _without_ground_fit(rig, clip))
    cancel()
    preview, _, seen = _measure(rig, solved, KeyedWalk(clip))
    return replace(
        preview, notices=tuple(findings(seen, (), Circumstances(preview))), props=props_in(clip, clip.frames)
    )


def preview_walk(
    project: Project,
    name: str,
    cancel: Cancel = never_cancel,
    cache: StageCache | None = None,
    staging: Staging = ALONE,
    sights: Sights | None = None,
) -> Preview:
    """Solve a walk of the active actor. With his `cache`, only the stages whose inputs have changed are run."""
    cache = cache or StageCache()
    walk, rig, stage, takes = project.walk(name), project.rig, cache.run, None
    ground, path, keyed = key_walk(project, walk, cancel, cache, staging)
    if walk.gaits.takes.clips:
        from gaitstudio.pipeline.takes import with_takes  # late: few walks have takes

        unedited = engine_of(project, replace(walk, footprint_edits=()))
        keyed, takes = with_takes(project, walk, unedited, path, ground, keyed, cache, cancel)
    cancel()
    facing = stage(_facing, rig, keyed.clip, path) if walk.layers else None
    shot = Shot(rig, path.track, facing or 0.0, ground)
    layers = place_layers(project, walk, path, sights or {})
    clip = stage(retime_steps, rig, keyed, walk.footprint_edits)
    sources = _played_clips(project, walk)
    clip = stage(follow_through, rig, clip, keyed, path.track, ground, walk.follow_through, sources)
    clip, spliced = stage(with_segments, keyed, clip, inserts_of(project, walk, path), path, shot, walk.footprint_edits)
    unlayered, spliced = stage(with_locked_steps, rig, clip, spliced, locks_on(path), path.track, ground)
    clip = stage(_apply_pre_ik_layers, unlayered, layers.lower, shot, name, walk.root_motion)
    on_path = walk.engine != Engine.PLAY
    fitted = (
        stage(_fit, rig, clip, path, ground, unlayered, sources, keyed, spliced.spans)
        if on_path
        else stage(_without_ground_fit, rig, clip)
    )
    cancel()
    solved = stage(_solve_legs, rig, fitted)
    cancel()
    preview, measured, seen = stage(_measure, rig, solved, spliced.keyed)
    own: tuple[Notice, ...] = ()
    if on_path:
        own = (*rig_findings(rig), *_root_notices(rig, walk), *outdated_notices(walk.locks, locks_on(path)))
        spans = (*spliced.spans, *(takes.spans if takes else ()))
        seen = [*seen, *_checked(project, walk, measured, path, keyed, spans, cache)]
    unhidden = tuple(each for each in keyed.notices if not spliced.hides(each))
    found = findings(seen, unhidden, Circumstances(preview, walk))
    holds = place_holds(project, walk, path, sights or {})
    upper, looks = looks_apart(layers.upper, holds)
    held = stage(with_holds, stage(_apply_post_ik_layers, preview, upper, shot), holds.reaches, shot)
    return replace(
        _apply_post_ik_layers(held, looks_after(looks, held), shot),
        notices=(*own, *layers.notices, *path.pacing.notices, *spliced.notices, *found, *holds.notices, *held.notices),
        walk=name,
        track=path.track if on_path else None,
        path=path,
        facing=facing,
        stride=keyed.stride,
        cycle_range=keyed.cycle_range,
        cycle_frames=keyed.cycle_frames,
        stepping=keyed.stepping,
        mix=keyed.mix,
        unlayered=unlayered,
        takes=takes,
        footprints=stage(with_stances, preview.footprints, rig, spliced.keyed, spliced.edits),
    )


def key_walk(
    project: Project,
    walk: Walk,
    cancel: Cancel = never_cancel,
    cache: StageCache | None = None,
    staging: Staging = ALONE,
) -> tuple[Ground | None, SampledPath, KeyedWalk]:
    """The path and engine stages: the terrain, the root on every frame, and the typed keys."""
    check_numbers(walk, walk.name)
    if walk.engine == Engine.PLAY:
        clip = project.clip(walk.clip or "")
        return None, *played(project.rig, clip, may_move_legs(project, walk))
    engine, stage = engine_of(project, walk), (cache or StageCache()).run
    ground = ground_for(project, walk)
    path = path_of_walk(project, walk, engine.path_defaults(), ground, cache or StageCache(), staging)
    return ground, path, stage(_key, engine, path, ground, cancel=cancel)


def root_at(project: Project, name: str, preview: Preview | None, frame: float) -> tuple[Floats, float]:
    """Where a walk's root is, and the turn that brings the rig's own front onto it. The walk's preview saves work."""
    if preview is not None and preview.path is not None:
        track = preview.path.track
        facing = _facing(project.rig, preview.clip, preview.path) if preview.facing is None else preview.facing
    else:
        _, path, keyed = key_walk(project, project.walk(name))
        track, facing = path.track, _facing(project.rig, keyed.clip, path)
    row = np.abs(track.frames - frame).argmin()
    return track.position[row], float(track.heading[row]) + facing


def engine_of(project: Project, walk: Walk) -> WalkEngine:
    if walk.engine == Engine.STEP:
        return (NaturalEngine if walk.step.natural else StepEngine).of(project, walk)
    return GaitSetEngine.of(project, walk) if walk.has_gait_set else UnpackEngine.of(project, walk)


def _played_clips(project: Project, walk: Walk) -> tuple[Clip, ...]:
    """The cycles that a walk unpacks, its own first, and its idle."""
    names = (walk.clip, *(gait.clip for gait in walk.gaits.cycles), walk.gaits.idle)
    return tuple(map(project.clip, filter(None, names))) if walk.engine == Engine.UNPACK else ()


def _key(engine: WalkEngine, path: SampledPath, ground: Ground | None, cancel: Cancel = never_cancel) -> KeyedWalk:
    return engine.key_walk(path, ground and path.bridged(ground), cancel)


def _facing(rig: Rig, clip: Clip, path: SampledPath) -> float:
    if rig.body is None or not path.source.path.name:  # a clip under layers has a root that follows its body
        return 0.0
    rows = slice(None, None, len(path.track) // FACING_SAMPLES + 1)
    posing = carried_pose(rig, clip, path.track.frames[rows], hips_and_head(rig))
    return own_facing(rig, posing, path.track.heading[rows])


def _apply_pre_ik_layers(
    clip: Clip, layers: tuple[Effect, ...], shot: Shot, name: str, root_motion: RootMotion
) -> Clip:
    """The engine's keys with everything that goes over them before the feet are locked."""
    clip = replace(apply_layers(clip, layers, shot), origin=name, role=ClipRole.BAKED, pristine=True)
    return with_root_track(clip, shot.track) if root_motion == RootMotion.ROOT else clip


def _apply_post_ik_layers(preview: Preview, layers: tuple[Effect, ...], shot: Shot) -> Preview:
    """Apply the layers that no leg feels. Only the joints that they change are posed again."""
    if not layers:
        return preview
    skeleton, old, motion = shot.rig.skeleton, preview.clip, preview.motion
    clip = replace(apply_layers(old, layers, shot), pristine=True)
    changed = {split_channel(name).target for name, curve in clip.curves.items() if curve is not old.curves.get(name)}
    joints = {skeleton.indices[name] for name in changed if name in skeleton.indices}
    parts = zip(
        (motion.location, motion.rotation, motion.scale),
        sample_joints(skeleton, clip, motion.frames, joints),
        strict=True,
    )
    arrays = (with_joints(values, {joint: new[joint] for joint in joints & set(new)}) for values, new in parts)
    motion = Motion(motion.frames, motion.fps, *arrays)
    if ik_bones(shot.rig) and controlled_legs(shot.rig, clip):  # the hands may have moved
        follow_ik_bones(shot.rig, posing := Posing(skeleton, motion))
        motion = posing.motion()
    return replace(preview, clip=clip, motion=motion)


def _fit(
    rig: Rig,
    clip: Clip,
    path: SampledPath,
    ground: Ground | None,
    unlayered: Clip,
    sources: tuple[Clip, ...],
    keyed: KeyedWalk,
    segments: tuple[tuple[float, float], ...],
) -> Fitted:
    if sources and not sources[0].pristine:  # she has keyed its swings herself
        return fit_to_ground(rig, clip, path.track, ground)
    shown = ~within_spans(np.reshape(segments, (-1, 2)), path.track.frames)
    if keyed.captured is not None:
        shown &= keyed.captured == 0
    cycles = Played(sources, np.ones(len(shown)) if keyed.pace is None else keyed.pace, shown) if sources else None
    return fit_to_ground(rig, clip, path.track, ground, unlayered, cycles)


def _without_ground_fit(rig: Rig, clip: Clip) -> Fitted:
    return Fitted(clip, carried_pose(rig, clip, clip.frames), {})


def _checked(
    project: Project,
    walk: Walk,
    measured: Measured,
    path: SampledPath,
    keyed: KeyedWalk,
    segments: tuple[tuple[float, float], ...],
    cache: StageCache,
) -> list[Seen]:
    terrain, shares = terrain_for(project, walk), cycle_shares(project, walk, keyed)
    climbs = walk.engine == Engine.UNPACK and not walk.unpack.ignore_vertical
    return cache.run(check_walk, measured, path.track, terrain, keyed.mix, shares, segments, climbs)


def _root_notices(rig: Rig, walk: Walk) -> list[Notice]:
    return [Notice(SKIN_ON_ROOT)] if walk.root_motion != RootMotion.ROOT and skin_follows_root(rig) else []


def _solve_legs(rig: Rig, fitted: Fitted) -> _Solved:
    clip, posing = fitted.clip, fitted.posing.copy()
    out_of_reach = solve_legs(rig, clip, posing, clip.frames, fitted.feet) > OUT_OF_REACH_LEGS * rig.leg_length
    out_of_reach &= clip.role != ClipRole.CYCLE  # its hips drop only once it is on a path
    return _Solved(clip, posing, out_of_reach)


def _measure(rig: Rig, solved: _Solved, keyed: KeyedWalk) -> tuple[Preview, Measured, list[Seen]]:
    """The preview without its notices, the plants as the check has measured them, and the feet that do not hold."""
    clip, out_of_reach = solved.clip, solved.out_of_reach
    frames, motion, feet = clip.frames, solved.posing.motion(), typed_feet(rig, clip)
    planted = np.array([held_mask(clip, foot, frames) for foot in feet], dtype=bool).reshape(len(feet), len(frames))
    in_world = clip.role == ClipRole.BAKED  # on the spot, a held foot moves with the ground
    measured = measure_plants(
        rig, clip, motion, dict(zip(feet, planted, strict=True)) if in_world else {}, keyed.contacts
    )
    preview = Preview(
        rig, clip, motion, tuple(feet), tuple(feet.values()), planted.T, measured.footprints, out_of_reach=out_of_reach
    )
    short = [
        Seen(Fault.OUT_OF_REACH, missed * 1.0, leg.control)
        for leg, missed in zip(rig.legs, out_of_reach.T, strict=True)
        if leg.control in feet and missed.any()
    ]
    return preview, measured, [*short, *measured.slides]
