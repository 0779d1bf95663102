"""The path stage of a walk: its sampled path, with the root of each locked stretch as it was recorded."""

from dataclasses import dataclass, replace

from gaitstudio.maths.arrays import Floats
from gaitstudio.model.locks import LockedStretch
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.walk import Walk
from gaitstudio.pipeline.locks import PlacedLock, fitting_locks, lock_pins, timed_for_locks, with_locked_root
from gaitstudio.pipeline.stages import StageCache
from gaitstudio.pipeline.staging import ALONE, Staging
from gaitstudio.pipeline.track import PathDefaults, PathSource, SampledPath, sample_path
from gaitstudio.rig.ground import Ground


@dataclass(frozen=True, eq=False)
class LockedPath(SampledPath):
    locks: tuple[PlacedLock, ...] = ()


def locks_on(path: SampledPath | None) -> tuple[PlacedLock, ...]:
    return path.locks if isinstance(path, LockedPath) else ()


def path_of_walk(
    project: Project,
    walk: Walk,
    defaults: PathDefaults,
    ground: Ground | None,
    cache: StageCache,
    staging: Staging = ALONE,
) -> SampledPath:
    source = PathSource.of(project, walk.path, staging, walk)
    if not walk.locks or source.clip is not None:
        return cache.run(sample_path, source, defaults, ground)
    return cache.run(_locked, source, defaults, ground, walk.locks, tuple(leg.control for leg in project.rig.legs))


def _locked(
    source: PathSource,
    defaults: PathDefaults,
    ground: Ground | None,
    locks: tuple[LockedStretch, ...],
    feet: tuple[str, ...],
) -> SampledPath:
    fps = float(defaults.fps)
    fitting = tuple(fitting_locks(locks, source.path, fps))

    def arrivals_on(path: RootPath) -> Floats:
        frames = sample_path(replace(source, path=path, locks=fitting), defaults, ground).point_frames
        assert frames is not None
        return frames

    timed, placed = timed_for_locks(source.path, fitting, fps, arrivals_on)
    live = sample_path(replace(source, path=timed, locks=fitting), defaults, ground)
    assert live.point_frames is not None
    track = with_locked_root(live.track, placed, live.point_frames)
    outside = [pin for pin in track.pins if not any(each.span[0] <= pin.frame <= each.span[1] for each in placed)]
    pins = sorted([*outside, *(pin for each in placed for pin in lock_pins(each, feet))], key=lambda pin: pin.frame)
    pins = [pin for pin in pins if track.frames[0] <= pin.frame <= track.frames[-1]]
    return replace(LockedPath(**vars(live)), source=source, track=replace(track, pins=tuple(pins)), locks=tuple(placed))
