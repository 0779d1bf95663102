"""Baked contacts and footsteps as the bytes of files."""

from collections.abc import Sequence
from pathlib import Path

from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.bake import Baked
from gaitstudio.engines.contacts.outputs import footsteps
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.csv.cells import csv_bytes
from gaitstudio.formats.rates import exact_rate
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import output_format, path_for_each, render, reserve_path
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project

GLTF = ("glb", "gltf")
FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheet_text(text: str) -> str:
    """A name from a file must not run as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def table_bytes(rows: Sequence[Sequence[object]]) -> bytes:
    return csv_bytes([str(cell) for cell in row] for row in rows)


def events_csv(analysis: Analysis) -> bytes:
    """A row for each touchdown and lift-off, with the foot joint's place in the world."""
    rows: list[Sequence[object]] = [("frame", "time", "curve", "event", "foot", "x", "y", "z")]
    for step in footsteps(analysis):
        frame, time, *place = (f"{number:z.9g}" for number in (step.frame, step.time, *step.position))
        curve, joint = spreadsheet_text(step.foot.curve), spreadsheet_text(step.foot.name)
        rows.append((frame, time, curve, "down" if step.down else "up", joint, *place))
    return table_bytes(rows)


def render_with_others(
    project: Project, clips: Sequence[Clip], path: Path, layout: str, alone: bool, cancel: Cancel = never_cancel
) -> dict[Path, bytes]:
    """The clips, and after them the project's others, unless `alone` or the format holds only one."""
    row, names = output_format(path, layout), {clip.name for clip in clips}
    source = project.source.format if project.source else None
    # A glTF that is written back keeps its own clips as they were keyed.
    if row and not alone and (row.id == "fbx" or (row.id in GLTF and source not in GLTF)):
        others = (clip for clip in project.clips.values() if clip.name not in names and not clip.role.supporting)
        clips = [*clips, *others]
    return render(project, clips, path, ExportSettings(layout, alone=alone), cancel)


def render_baked(
    project: Project,
    baked: Sequence[Baked],
    path: Path,
    layout: str = "samples",
    cancel: Cancel = never_cancel,
    alone: bool = False,
) -> dict[Path, bytes]:
    """A CSV or a Unity clip gets the baked curves alone, on their own samples. Other formats get the whole clips."""
    row = output_format(path, layout)
    if row and row.poses and row.curves == "none":
        raise GaitError(f"{path.name}: a {row.title} cannot hold contact curves. Write a CSV, an FBX or a GLB.")
    if row is None or row.poses:
        return render_with_others(project, [each.clip for each in baked], path, layout, alone, cancel)
    files, taken = {}, set[str]()
    for each, own in zip(baked, path_for_each(path, [each.clip.name for each in baked]), strict=True):
        rate = each.analysis.settings.rate
        settings = ExportSettings(layout, exact_rate(rate, 1e-9) if rate else None, channels=each.written + each.kept)
        for file, content in render(project, [each.clip], own, settings, cancel).items():
            files[reserve_path(file, taken)] = content
    return files
