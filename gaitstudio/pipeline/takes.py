"""The takes stage of a walk: indexes the takes, searches them against what the cycles gave, and splices the winners."""

from dataclasses import dataclass, replace
from math import ceil, floor
from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.disk_cache import kept
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.cycles.aligning import cycle_motion, on_soles
from gaitstudio.engines.takes.carriage import Carriage
from gaitstudio.engines.takes.features import features_of
from gaitstudio.engines.takes.library import Entry, Library, entry_of
from gaitstudio.engines.takes.placing import Warp, alternatives, warp_of
from gaitstudio.engines.takes.search import MAX_MISS, STEP_ROWS, Pin, Run, Search
from gaitstudio.engines.takes.survey import RATE, Survey, survey, tempo_for, usable_rows, why_unusable
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths.arrays import Bools, Floats, distance_along, interpolate_rows, length
from gaitstudio.maths.signals import maximum_filter
from gaitstudio.model.clip import Clip, Sole
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.equality import fingerprint
from gaitstudio.model.layers import LayerKind, audible
from gaitstudio.model.path import RootTrack
from gaitstudio.model.project import Project
from gaitstudio.model.results import KeyedWalk, Notice
from gaitstudio.model.rig import Rig
from gaitstudio.model.segment import Segment
from gaitstudio.model.takes import PlayedTake, TakePart
from gaitstudio.model.walk import FootprintEdit, Walk
from gaitstudio.pipeline.layers import layer_span
from gaitstudio.pipeline.stages import StageCache, WalkEngine
from gaitstudio.pipeline.track import SampledPath
from gaitstudio.pipeline.unpack import cycle_of
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.holds import held_mask
from gaitstudio.rig.pose import solve_clip
from gaitstudio.rig.soles import sole_of
from gaitstudio.rig.splice import can_splice, splice

MAX_SLOPE, LEVEL_LEGS = 0.12, 0.03  # takes were captured on the flat, so steeper ground and stairs keep the cycles
MAX_TILT_SINE = 0.05  # of half the path's own pitch or roll
CLEAR_STEPS = 5  # between a take and what it must keep out of
KEYED_SECONDS, SPARE_SECONDS = 2.0, 0.2  # a take is keyed in whole pieces this long, so that the next solve has them
CHOICES = 8
OWN_CONTROLS = "Takes need a walk on Gait Studio's own foot and body controls, so none plays. Unpack a baked cycle."
NONE_FITS = "No take plays: none is near both this path's speed and the cycles' poses. Swap Take pins one anyway."

Span = tuple[float, float]


class Indexed(NamedTuple):
    planted: Bools  # (frames, legs)
    survey: Survey
    usable: Bools


@dataclass(frozen=True, eq=False)
class ChosenTakes:
    """Which takes play in a walk."""

    search: Search
    track: RootTrack
    warps: tuple[Warp, ...]
    played: tuple[PlayedTake, ...]
    notices: tuple[Notice, ...]

    @property
    def spans(self) -> tuple[Span, ...]:
        """The frames on which each has any effect."""
        return tuple((warp.first, warp.first + len(warp.times) - 1) for warp in self.warps)

    def at(self, frame: float) -> PlayedTake | None:
        return next((take for take in self.played if take.start <= frame <= take.end), None)

    def choices(self, start: float, end: float, frame: float) -> list[PlayedTake]:
        """The parts of takes that would fit from `start` to `end`, and that play on `frame`. The best come first."""
        found = alternatives(
            self.search, *_steps(self.track, (start, end)), _steps(self.track, (frame, frame))[0], CHOICES
        )
        return [_played(self.search.library, self.track, run) for run in found]


@cached_on("clip", 2)
def indexed(rig: Rig, clip: Clip) -> Indexed:
    """Refuses a clip that cannot serve as a take."""
    if clip.role.supporting or not clip.parts or clip.frame_count < 2:
        raise GaitError(f"The take {clip.name} is not an animation of the character.")

    def index() -> list[np.ndarray]:
        planted = analyse(rig, clip, ContactSettings(rate=None, loop=False)).planted
        take = survey(rig, clip, planted)
        return [planted, usable_rows(rig, take), *vars(take).values()]

    planted, usable, *surveyed = kept(_rig_fingerprint(rig) + fingerprint(clip), index)
    take = Survey(*surveyed)
    if reason := why_unusable(rig, take, usable):
        raise GaitError(f"The take {clip.name} {reason}.")
    return Indexed(planted, take, usable)


@cached_on("rig")
def _rig_fingerprint(rig: Rig) -> bytes:
    return fingerprint(rig)


def with_takes(
    project: Project,
    walk: Walk,
    engine: WalkEngine,
    path: SampledPath,
    ground: Ground | None,
    keyed: KeyedWalk,
    cache: StageCache,
    cancel: Cancel,
) -> tuple[KeyedWalk, ChosenTakes | None]:
    """`engine` is the walk's without its footprint edits, since moving a footprint must not change which take plays.

    A cache that is in a hurry gets no new search, and so only the cycles.
    """
    rig, takes = project.rig, walk.gaits.takes
    if not can_splice(rig, keyed.clip):
        return cache.run(_noting, keyed, (Notice(OWN_CONTROLS),)), None
    cycle = cycle_of(rig, project.clip(walk.clip or ""), walk.unpack)[0]
    carriage = _carriage(rig, project.clip(walk.clip or ""), (cycle.start, cycle.end), cycle.stride.direction)
    shelf = (
        carriage,
        tuple(map(project.clip, takes.clips)),
        takes.mirror,
        cycle.metres_per_phase * float(cycle.clip.fps),
    )
    if cache.skips(_library, *shelf):
        return keyed, None
    library, refused = cache.run(_library, *shelf, cancel=cancel)
    if library is None:
        return cache.run(_noting, keyed, refused), None
    pins = tuple(((path.frame_of(pin.start), path.frame_of(pin.end)), pin.part) for pin in takes.pinned)
    wishes = _Wishes(pins, takes.forbidden, _kept_for_others(project, walk, path))
    if cache.skips(_choose, library, engine, path, ground, wishes):
        return keyed, None
    unedited = None if walk.footprint_edits else keyed
    chosen = cache.run(_choose, library, engine, path, ground, wishes, keyed=unedited, cancel=cancel)
    return cache.run(_spliced, keyed, chosen, ground, walk.footprint_edits, refused, cancel=cancel), chosen


class _Wishes(NamedTuple):
    pins: tuple[tuple[Span, TakePart | None], ...]
    forbidden: tuple[TakePart, ...]
    taken: tuple[Span, ...]


def _kept_for_others(project: Project, walk: Walk, path: SampledPath) -> tuple[Span, ...]:
    forced = [(path.frame_of(each.start), path.frame_of(each.end)) for each in walk.gaits.forced]
    inserts = [layer_span(project, layer, path) for layer in audible(walk.layers) if layer.kind == LayerKind.INSERT]
    return (*forced, *inserts, *((jump.push, jump.absorbed) for jump in path.pacing.jumps))


def _noting(keyed: KeyedWalk, notices: tuple[Notice, ...]) -> KeyedWalk:
    return replace(keyed, notices=(*keyed.notices, *notices))


@cached_on("cycle", 2)
def _carriage(rig: Rig, cycle: Clip, span: Span, direction: float) -> Carriage:
    return Carriage.of(rig, cycle_motion(rig, cycle, span)[0].take(slice(-1)), direction)


@cached_on("clip", 4)
def _entry(carriage: Carriage, clip: Clip, mirrored: bool, tempo: float) -> Entry:
    planted, own, usable = indexed(carriage.rig, clip)
    take = own if tempo == 1 else survey(carriage.rig, clip, planted, tempo)
    usable = np.interp(take.frames, own.frames, usable) == 1
    return entry_of(carriage, clip, take, usable, mirrored)


def _library(
    carriage: Carriage, clips: tuple[Clip, ...], mirror: bool, speed: float, cancel: Cancel = never_cancel
) -> tuple[Library | None, tuple[Notice, ...]]:
    """`speed` is the cycle's."""
    takes, refused = [], []
    for clip in clips:
        cancel()
        try:
            takes.append((clip, indexed(carriage.rig, clip).survey))
        except GaitError as error:
            refused.append(Notice(str(error)))
    if not takes:
        return None, tuple(refused)
    tempo, entries = tempo_for(carriage.rig, [take for _, take in takes], speed), []
    for clip, _ in takes:
        cancel()
        entries += [
            _entry(carriage, clip, side, tempo) for side in (False, True)[: 1 + bool(mirror and carriage.twins)]
        ]
    return Library.of(carriage, entries), tuple(refused)


def _steps(track: RootTrack, span: Span) -> tuple[int, int]:
    """The search's steps on these frames, as far as the shot has them."""
    frames = np.clip(span, *track.frames[[0, -1]]) - track.frames[0]
    first, last = np.round(frames * RATE / float(track.fps) / STEP_ROWS).astype(int).tolist()
    return first, last


def _played(library: Library, track: RootTrack, run: Run) -> PlayedTake:
    steps = run.first + np.array([0, len(run.rows) - 1])
    frames = np.minimum(track.frames[0] + np.round(steps * STEP_ROWS * float(track.fps) / RATE), track.frames[-1])
    return PlayedTake(library.part_of(run.rows[0], run.rows[-1]), *frames.tolist())


def _choose(
    library: Library,
    engine: WalkEngine,
    path: SampledPath,
    ground: Ground | None,
    wishes: _Wishes,
    keyed: KeyedWalk | None = None,
    cancel: Cancel = never_cancel,
) -> ChosenTakes:
    carriage, track, clip = (
        library.carriage,
        path.track,
        (keyed or engine.key_walk(path, ground and path.bridged(ground), cancel)).clip,
    )
    rig = carriage.rig
    cycles = survey(rig, clip, np.array([held_mask(clip, leg.control, clip.frames) for leg in rig.legs]).T)
    if len(cycles.frames) <= 2 * STEP_ROWS:
        return ChosenTakes(
            Search(library, library.features.take(slice(0)), library.usable, np.zeros(0, bool)), track, (), (), ()
        )
    rows = cycles.frames - track.frames[0]
    position, heading = (interpolate_rows(each, rows) for each in (track.position, track.heading))
    route = features_of(rig, cycles, position, heading, carriage.direction)
    steps = np.arange(_steps(track, (-np.inf, np.inf))[1] + 1) * STEP_ROWS
    steps = steps.clip(max=len(rows) - 1)
    blocked = _off_the_flat(rig, position[steps], interpolate_rows(track.tilt, rows[steps]))
    for span in wishes.taken:
        if span[1] >= track.frames[0] and span[0] <= track.frames[-1]:
            first, last = _steps(track, span)
            blocked[first : last + 1] = True
    blocked, pins = maximum_filter(blocked * 1.0, CLEAR_STEPS) > 0, dict[int, Pin]()
    for index, (span, part) in enumerate(wishes.pins):
        first, last = _steps(track, span)
        if first < last and part is None:
            blocked[first : last + 1] = True
        elif first < last and part and (own := library.rows_of(part, part.mirrored)):
            blocked[max(first - 1, 0) : last + 2] = False
            ends = np.interp(np.clip(span, *track.frames[[0, -1]]), span, own).round().astype(int).tolist()
            pins[index] = Pin((first, last), (ends[0], ends[1]))
    search = Search(library, route.take(steps), library.allowed(wishes.forbidden), blocked, list(pins.values()))
    runs = search.runs(cancel)
    starts = {run.first for run in runs}
    warps = tuple(warp_of(search, route, track, run, run.first + len(run.rows) - 1 in starts) for run in runs)
    played = [replace(_played(library, track, run), pin=_pin_of(library, run, pins)) for run in runs]
    misses = {take.pin: search.miss(run) for take, run in zip(played, runs, strict=True) if take.pin is not None}
    notices = _pin_notices(wishes, misses)
    if not runs and not wishes.forbidden and (search.cycle_costs[~blocked] >= MAX_MISS).any():
        notices.append(Notice(NONE_FITS))
    return ChosenTakes(search, track, warps, tuple(played), tuple(notices))


def _off_the_flat(rig: Rig, position: Floats, tilt: Floats) -> Bools:
    steps = np.arange(len(position))
    before, after = np.maximum(steps - 3, 0), np.minimum(steps + 3, len(steps) - 1)
    rise, gone = (each[after] - each[before] for each in (position[:, 2], distance_along(position[:, :2])))
    return (np.abs(rise) > MAX_SLOPE * gone + LEVEL_LEGS * rig.leg_length) | (length(tilt[:, 1:]) > MAX_TILT_SINE)


def _pin_of(library: Library, run: Run, pins: dict[int, Pin]) -> int | None:
    for index, pin in reversed(pins.items()):
        overlaps = pin.steps[0] < run.first + len(run.rows) - 1 and run.first < pin.steps[1]
        if overlaps and library.locate(pin.rows[0])[1] == library.locate(run.rows[0])[1]:
            return index
    return None


def _pin_notices(wishes: _Wishes, misses: dict[int, float]) -> list[Notice]:
    notices = []
    for index, ((first, last), part) in enumerate(wishes.pins):
        if part and misses.get(index, np.inf) > MAX_MISS:
            fate = "does not fit the path here" if index in misses else "cannot play here"
            notices.append(
                Notice(f"The pinned take {part.clip} {fate}. Swap it, or release it.", first, last_frame=last)
            )
    return notices


def _spliced(
    keyed: KeyedWalk,
    chosen: ChosenTakes,
    ground: Ground | None,
    edits: tuple[FootprintEdit, ...],
    refused: tuple[Notice, ...],
    cancel: Cancel = never_cancel,
) -> KeyedWalk:
    carriage = chosen.search.library.carriage
    soles, segments = tuple(sole_of(carriage.rig, keyed.clip, leg) for leg in carriage.rig.legs), []
    for entry, first, times, shifts, turns, fade_in, fade_out in chosen.warps:
        cancel()
        clip, fps = entry.clip, float(entry.clip.fps)
        piece, spare = ceil(KEYED_SECONDS * fps), SPARE_SECONDS * fps
        start = max(floor((times[0] - clip.start - spare) / piece), 0) * piece
        stop = ceil((times[-1] - clip.start + spare) / piece) * piece + 1
        source = _source(carriage, clip, entry.mirrored, soles, start, stop)
        segments.append(Segment(source, first, times, shifts, turns, fade_in, fade_out))
    # What the cycles could not do is no matter where a take does it.
    left = (
        own
        for own in keyed.notices
        if own.frame is None or not chosen.at((own.frame + (own.last_frame or own.frame)) / 2)
    )
    return replace(splice(carriage.rig, keyed, segments, ground, edits), notices=(*left, *refused, *chosen.notices))


@cached_on("clip", 64)
def _source(carriage: Carriage, clip: Clip, mirrored: bool, soles: tuple[Sole, ...], start: int, stop: int) -> Clip:
    """Those rows of the take, on the walk's controls."""
    rig = carriage.rig
    motion, planted = solve_clip(rig, clip, clip.frames[start:stop]), indexed(rig, clip).planted[start:stop]
    if mirrored:
        motion, planted = carriage.mirrored_motion(motion), planted[:, carriage.leg_twins]
    by_control = {leg.control: sole for leg, sole in zip(rig.legs, soles, strict=True)}
    return on_soles(rig, clip.name, motion, planted, by_control, dense=True)
