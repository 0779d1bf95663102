"""Makes several clips ready for a game engine in one go, and says how each came out."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from math import degrees
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gaitstudio.curves.build import with_values
from gaitstudio.edits.game_set import Sources, edited_namesake, is_generated, natural_sources, typed_source
from gaitstudio.edits.looping import Looped, looped, started_later
from gaitstudio.edits.travel import with_root_bone, with_travel_on_root
from gaitstudio.engines.contacts.analysis import Analysis, analyse, on_own_frames
from gaitstudio.engines.contacts.bake import bake, revert
from gaitstudio.engines.contacts.outputs import contact_curve, matching_zero
from gaitstudio.engines.contacts.report import contact_warnings
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.jobs.contact_files import spreadsheet_text, table_bytes
from gaitstudio.jobs.set_files import render_set
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import distance_along
from gaitstudio.model.blend_space import WAYS, BlendPoint, BlendSpace, way_of
from gaitstudio.model.clip import Clip, Stride, Travel
from gaitstudio.model.contact_settings import ClipContacts, Extra
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL, Rig
from gaitstudio.pipeline.game_set import GameSetPlan, Recipe, plan_game_set
from gaitstudio.pipeline.own_controls import has_own_controls, on_joints, on_own_controls, without_own_controls
from gaitstudio.pipeline.run import OUT_OF_REACH_LEGS
from gaitstudio.pipeline.verdict import rig_findings
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.pose import carried_pose, leg_joints, solve_legs
from gaitstudio.rig.travel import on_hips

COLUMNS = ("Clip", "Frames", "Loop", "Speed (m/s)", "Stride (m)", "Planted", "Direction", "Phase", "Findings")
MAX_PHASE_GAP = 0.06  # of a loop, between the landings of gaits that blend: one frame of a run
ON_WAY_DEGREES = 5
STILL_LEGS = 1e-4


@dataclass(frozen=True)
class SetOptions:
    loop: bool | None = None  # None: the gaits and idles, but not the one-off actions
    travel: Travel = Travel.ROOT
    contacts: bool = True
    markers: bool = True
    distance: bool = True
    line_up: bool = True  # start every gait at the same moment of its stride


@dataclass(frozen=True)
class SetRow:
    clip: str
    frames: int = 0  # 0 for a clip that could not be made
    speed: float = 0.0
    stride: float = 0.0
    planted: tuple[float, ...] = ()
    findings: tuple[str, ...] = ()
    loops: bool = False
    direction: float | None = None  # of a gait's travel, to the left of the way that it faces
    phase: float | None = None  # the share of a gait's loop at which its first foot, a biped's left, lands
    remarks: tuple[str, ...] = ()  # what was done, which needs no attention
    faces_front: bool = True  # a capture may face any way, and then cannot blend with the others

    @property
    def cells(self) -> tuple[str, ...]:
        shares = " ".join(f"{share:.0%}" for share in self.planted)
        numbers = str(self.frames), "yes" if self.loops else "no", f"{self.speed:.2f}", f"{self.stride:.2f}", shares
        gait = _direction_text(self.direction), "" if self.phase is None else f"{self.phase:.2f}"
        said = " ".join((*self.findings, *self.remarks)) or "none"
        return self.clip, *(numbers if self.frames else ("",) * len(numbers)), *gait, said


def _direction_text(direction: float | None) -> str:
    if direction is None:
        return ""
    way, angle = way_of(direction), degrees(direction)
    return way if abs((angle - WAYS[way] + 180) % 360 - 180) < ON_WAY_DEGREES else f"{way} ({abs(angle):.0f}°)"


@dataclass(frozen=True, eq=False)
class LocomotionSet:
    project: Project  # with a root bone, if the travel needed one
    clips: tuple[Clip, ...]  # under their own names. One that was refused is only in `rows`
    rows: tuple[SetRow, ...]
    forward: float
    notes: tuple[str, ...] = ()  # about the whole set
    on_root: bool = True

    @cached_property
    def blend_space(self) -> BlendSpace | None:
        """None unless the set has an idle and a gait, with root motion."""
        seconds = {clip.name: clip.duration for clip in self.clips}
        loops = (
            BlendPoint(row.clip, -row.speed * np.sin(way), row.speed * np.cos(way), seconds[row.clip])
            for row in self.rows
            if row.loops and row.faces_front and self.on_root
            for way in [row.direction or 0.0]
        )
        return BlendSpace.of(loops)

    def render(
        self, path: Path, each: bool, godot: bool = False, unreal: bool = False, cancel: Cancel = never_cancel
    ) -> dict[Path, bytes]:
        """Render these clips alone, in one file or in one `each`, with what their engine needs beside them."""
        return render_set(self.project, self.clips, self.blend_space, path, each, godot, unreal, cancel)

    def table_csv(self) -> bytes:
        return table_bytes([COLUMNS, *([spreadsheet_text(cell) for cell in row.cells] for row in self.rows)])


class _Draft(NamedTuple):
    """A clip that is closed if it loops, and has its contacts as curves."""

    found: Looped
    own: Analysis  # of the clip that it came from
    landing: int | None  # frames from the start of a gait's loop until its first foot lands
    remarks: tuple[str, ...] = ()


def make_set(
    project: Project,
    names: Sequence[str],
    options: SetOptions,
    cancel: Cancel = never_cancel,
    progress: Callable[[float, str], object] | None = None,
    sources: Sources | None = None,
) -> LocomotionSet:
    """The clips that are generated from any `sources`, and then the named ones. A refused clip stops no others."""
    project = with_root_bone(project, [])[0] if options.travel == Travel.ROOT else project
    plan, refused = (
        (GameSetPlan((), project.rig.forward, ()), []) if sources is None else _plan(project, sources, cancel)
    )
    steps = {recipe.name: partial(_generated, project, recipe, options) for recipe in plan.recipes}
    steps |= {name: partial(_own, project, name, options) for name in names if name not in steps}
    clips, rows, phase = [], [], None
    for done, (name, step) in enumerate(steps.items()):
        cancel()
        if progress:
            progress(done / len(steps), name)
        try:
            draft = step()
            if draft.landing is not None and options.line_up:
                phase = draft.landing / (draft.found.clip.frame_count - 1) if phase is None else phase
                draft = _lined_up(draft, phase)
            clip, row = _finished(project, draft, options, plan.forward, cancel)
            clips.append(clip)
        except GaitError as error:
            row = SetRow(name, findings=(str(error),))
        rows.append(row)
    return LocomotionSet(
        project, tuple(clips), (*rows, *refused), plan.forward, plan.notes, options.travel == Travel.ROOT
    )


def _plan(project: Project, sources: Sources, cancel: Cancel) -> tuple[GameSetPlan, list[SetRow]]:
    if has_own_controls(rig := project.rig):
        named = (project.clip(name) for name in (sources.idle, *sources.cycles) if name is not None)
        clips = {clip.name: on_joints(rig, clip, project.contact_settings) for clip in named}
        plan, refused = _plan(Project.of(without_own_controls(rig), clips=clips), sources, cancel)
        recipes = (each._replace(make=partial(_on_own_controls, rig, each)) for each in plan.recipes)
        return replace(plan, recipes=tuple(recipes)), refused
    cycles, refused, notes = {}, [], []
    for name in dict.fromkeys(sources.cycles):
        cancel()
        try:
            cycles[name] = typed_source(project, name)
        except GaitError as error:
            refused.append(SetRow(name, findings=(str(error),)))
    if refused and not cycles:
        raise GaitError(_first_findings(refused))
    idle = None if sources.idle is None else project.clip(sources.idle)
    if idle is None or not cycles:
        *gaits, standing = natural_sources(project, sources.idle or next(iter(cycles), None))
        made_up = [*([] if cycles else [gait.name for gait in gaits]), *([] if idle else [standing.name])]
        notes.append(f"Natural stepping made up {', '.join(made_up)}.")
        idle = idle or replace(standing, name=free_name(standing.name, cycles))
        cycles = cycles or {gait.name: replace(gait, pristine=True) for gait in gaits}
    plan = plan_game_set(project.rig, idle, cycles)
    return replace(plan, notes=(*notes, *plan.notes)), refused


def _on_own_controls(rig: Rig, recipe: Recipe) -> Clip:
    return on_own_controls(rig, recipe.make())


def _first_findings(rows: Iterable[SetRow]) -> str:
    return " ".join(finding for row in rows for finding in row.findings[:1])


def require_clips(made: LocomotionSet, source: str) -> None:
    if not made.clips:
        raise GaitError(f"{source}: there is no clip to write. {_first_findings(made.rows)}".strip())


def _generated(project: Project, recipe: Recipe, options: SetOptions) -> _Draft:
    edited = edited_namesake(project, recipe.name)
    draft = _draft(project, replace(edited, name=recipe.name) if edited else recipe.make(), options)
    remark = "You have edited it, so it was kept." if edited else recipe.remark
    return draft._replace(remarks=(remark,) * bool(remark))


def _own(project: Project, name: str, options: SetOptions) -> _Draft:
    return _draft(project, project.clip(name), options)


def _draft(project: Project, clip: Clip, options: SetOptions) -> _Draft:
    rig, settings = project.rig, project.contact_settings
    if is_generated(clip):
        own = on_own_frames(rig, clip, replace(settings, method=None, rate=None, loop=clip.loops))
        found = _as_generated(project, clip)
    else:
        own = on_own_frames(rig, clip, settings)
        found = looped(own, options.loop)
    closed = found.clip
    contacts = own if closed is clip else on_own_frames(rig, closed, replace(settings, loop=closed.loops))
    # As curves of its own, its contacts come through the change of travel and the bake as the plot showed them.
    masks = zip(contacts.feet, contacts.planted.T, strict=True)
    curves = {foot.curve: contact_curve(contacts.frames, mask, settings) for foot, mask in masks}
    bare = replace(
        revert(closed).with_curves(curves), contacts=ClipContacts(), pristine=is_generated(clip) and clip.pristine
    )
    landings = contacts.touchdowns(0).tolist() if closed.loops and found.stride else []
    return _Draft(found._replace(clip=bare), own, next(iter(landings), None))


def _as_generated(project: Project, clip: Clip) -> Looped:
    """It is closed already, and its root says how it travels."""
    places = control_location(clip, ROOT_CONTROL, clip.frames)
    distance, (x, y, _) = float(distance_along(places)[-1]), places[-1] - places[0]
    travels = clip.loops and distance > STILL_LEGS * project.rig.leg_length
    rig = project.rig
    misses = solve_legs(rig, clip, carried_pose(rig, clip, clip.frames, leg_joints(rig)), clip.frames, {}).max(axis=1)
    where = f"{misses.max() * 1000:.0f} mm short of its footprint on frame {clip.frames[misses.argmax()]:g}"
    doubt = f"A leg falls {where}. Move the body nearer to it there."
    doubts = (doubt,) * bool(misses.max() > OUT_OF_REACH_LEGS * rig.leg_length)
    return Looped(
        clip, Stride(distance, float(np.arctan2(y, x))) if travels else None, distance / clip.duration, doubts
    )


def _lined_up(draft: _Draft, phase: float) -> _Draft:
    """Start a gait's loop so that its first foot lands at that share of it."""
    clip, landing = draft.found.clip, draft.landing or 0
    period = clip.frame_count - 1
    late = round(landing - phase * period) % period
    if is_generated(clip) or min(late, period - late) <= max(MAX_PHASE_GAP * period, 1):
        return draft
    remarks = (*draft.remarks, f"It starts {late} frames later, to land in step with the others.")
    return _Draft(draft.found._replace(clip=started_later(clip, late)), draft.own, (landing - late) % period, remarks)


def _finished(
    project: Project, draft: _Draft, options: SetOptions, forward: float, cancel: Cancel
) -> tuple[Clip, SetRow]:
    rig, found, own = project.rig, draft.found, draft.own
    clip = found.clip
    if options.travel == Travel.ROOT and rig.root is not None:
        clip = with_travel_on_root(rig, clip, lambda: found.velocity, found.period)
    elif options.travel == Travel.HIPS:
        clip = on_hips(rig, clip)
    wanted = {Extra.EVENTS: options.markers, Extra.DISTANCE: options.distance}
    extras = frozenset(extra for extra, on in wanted.items() if on)
    exact = replace(project.contact_settings, method=None, rate=None, extras=extras, overwrite=True, loop=clip.loops)
    # The ground moves only under a one-off action that is left on the spot. A loop has its stride.
    on_belt = options.distance and not (clip.loops or is_generated(clip) or ROOT_CONTROL in clip.parts)
    shift = own.detection.ground_shift if on_belt else np.zeros(3)
    baked = bake(replace(analyse(rig, clip, exact, baking=True), ground_shift=shift).prepare(cancel))
    unasked = [foot.curve for foot in baked.analysis.feet if foot.curve not in own.clip.curves]
    clip = baked.clip if options.contacts else clip.with_curves(dict.fromkeys(unasked))
    clip = replace(clip, pristine=found.clip.pristine)
    if options.contacts and not clip.loops and "Distance" in baked.written:
        curve = clip.curves["Distance"]
        clip = replace(
            clip, curves={**clip.curves, "Distance": with_values(curve, curve.values - matching_zero(curve.values))}
        )
    warnings = [finding.text for finding in rig_findings(rig)]
    if any(contact_warnings(baked.analysis)):  # the cause, and what to do about it, lie in the clip that she has
        warnings += [finding.text for finding in contact_warnings(own)]
    stride, shares = found.stride, tuple(baked.analysis.planted.mean(axis=0).tolist())
    direction = float(quat.wrapped(np.array(stride.direction - forward - found.facing))) if stride else None
    phase = None if draft.landing is None else draft.landing / (clip.frame_count - 1)
    findings, distance = (*found.doubts, *warnings), stride.distance if stride else 0.0
    return clip, SetRow(
        clip.name,
        clip.frame_count,
        found.speed,
        distance,
        shares,
        findings,
        clip.loops,
        direction,
        phase,
        draft.remarks,
        not (stride and found.facing),
    )
