"""Makes several clips ready for a game engine in one go, and says how each came out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gaitstudio.edits.looping import looped
from gaitstudio.edits.travel import with_root_motion
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.bake import revert
from gaitstudio.engines.contacts.report import contact_warnings, statistics
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.contact_files import spreadsheet_text, table_bytes
from gaitstudio.jobs.export import path_for_each, render
from gaitstudio.model.clip import Clip, Travel
from gaitstudio.model.contact_settings import ClipContacts, Extra
from gaitstudio.model.project import Project
from gaitstudio.pipeline.contacts import bake_contacts, contact_curves
from gaitstudio.pipeline.verdict import rig_findings

COLUMNS = ("Clip", "Frames", "Loop", "Speed (m/s)", "Stride (m)", "Planted", "Findings")


@dataclass(frozen=True)
class SetOptions:
    loop: bool | None = None  # None: the gaits and idles, but not the one-off actions
    travel: Travel = Travel.ROOT
    contacts: bool = True
    markers: bool = True
    distance: bool = True


@dataclass(frozen=True)
class SetRow:
    clip: str
    frames: int = 0
    speed: float = 0.0
    stride: float = 0.0
    planted: tuple[float, ...] = ()
    findings: tuple[str, ...] = ()
    loops: bool = False

    @property
    def cells(self) -> tuple[str, ...]:
        shares = " ".join(f"{share:.0%}" for share in self.planted)
        numbers = str(self.frames), "yes" if self.loops else "no", f"{self.speed:.2f}", f"{self.stride:.2f}", shares
        return self.clip, *(numbers if self.frames else ("",) * len(numbers)), " ".join(self.findings) or "none"


@dataclass(frozen=True, eq=False)
class LocomotionSet:
    project: Project  # with a root bone, if the travel needed one
    clips: tuple[Clip, ...]  # under their own names. One that was refused is only in `rows`
    rows: tuple[SetRow, ...]

    def render(
        self, path: Path, each: bool, godot: bool = False, unreal: bool = False, cancel: Cancel = never_cancel
    ) -> dict[Path, bytes]:
        """Render these clips alone, in one file or in one `each`."""
        settings = ExportSettings(alone=True, godot=godot, unreal=unreal)
        if not each:
            return render(self.project, self.clips, path, settings, cancel)
        files: dict[Path, bytes] = {}
        for clip, own in zip(self.clips, path_for_each(path, [clip.name for clip in self.clips]), strict=True):
            files |= render(self.project, [clip], own, settings, cancel)
        return files

    def table_csv(self) -> bytes:
        return table_bytes([COLUMNS, *([spreadsheet_text(cell) for cell in row.cells] for row in self.rows)])


def make_set(
    project: Project,
    names: Sequence[str],
    options: SetOptions,
    cancel: Cancel = never_cancel,
    progress: Callable[[float, str], object] | None = None,
) -> LocomotionSet:
    """A clip that is refused does not stop the others."""
    project = with_root_motion(project, [], options.travel, root_bone=True)[0]
    clips, rows = [], []
    for done, name in enumerate(names):
        cancel()
        if progress:
            progress(done / len(names), name)
        try:
            clip, row = _prepared(project, project.clip(name), options, cancel)
            clips.append(clip)
        except GaitError as error:
            row = SetRow(name, findings=(str(error),))
        rows.append(row)
    return LocomotionSet(project, tuple(clips), tuple(rows))


def _prepared(project: Project, clip: Clip, options: SetOptions, cancel: Cancel) -> tuple[Clip, SetRow]:
    rig, settings = project.rig, project.contact_settings
    own, (clip, stride, speed, doubts) = clip, looped(rig, clip, settings, options.loop)
    # As curves of its own, its contacts come through the change of travel and the bake as the plot showed them.
    clip = replace(revert(clip).with_curves(contact_curves(rig, clip, settings)), contacts=ClipContacts())
    (clip,) = with_root_motion(project, [clip], options.travel, root_bone=False)[1]
    wanted = {Extra.EVENTS: options.markers, Extra.DISTANCE: options.distance}
    extras = frozenset(extra for extra, on in wanted.items() if on)
    exact = replace(settings, method=None, rate=None, extras=extras, overwrite=True, loop=clip.loops)
    baked = bake_contacts(rig, clip, exact, cancel)
    warnings = [finding.text for finding in rig_findings(rig)]
    if any(contact_warnings(baked.analysis)):  # the cause, and what to do about it, lie in the clip that she has
        warnings += [finding.text for finding in contact_warnings(analyse(rig, own, settings))]
    shares, distance = statistics(baked.analysis).shares, stride.distance if stride else 0.0
    row = SetRow(clip.name, clip.frame_count, speed, distance, shares, (*doubts, *warnings), clip.loops)
    unasked = [foot.curve for foot in baked.analysis.feet if foot.curve not in own.curves]
    return baked.clip if options.contacts else clip.with_curves(dict.fromkeys(unasked)), row
