"""Baked contacts and footsteps as the bytes of files."""

import csv
import io
from collections.abc import Sequence
from pathlib import Path

from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.bake import Baked
from gaitstudio.engines.contacts.outputs import footsteps
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.rates import exact_rate
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.formats.table import PROJECT_SUFFIX, format_to_write
from gaitstudio.jobs.exporting import HOLD_ONE_CLIP, STANDARD_OUTPUT, ExportOptions, render
from gaitstudio.model.project import Project, free_name

FORMULA_STARTS = ("=", "+", "-", "@")


def spreadsheet_text(text: str) -> str:
    """A name from a file must not run as a formula."""
    return f"'{text}" if text.startswith(FORMULA_STARTS) else text


def table_bytes(rows: Sequence[Sequence[object]]) -> bytes:
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    return out.getvalue().encode(errors="replace")


def events_csv(analysis: Analysis) -> bytes:
    """A row for each touchdown and lift-off, with the foot joint's place in the world."""
    rows: list[Sequence[object]] = [("frame", "time", "curve", "event", "foot", "x", "y", "z")]
    for step in footsteps(analysis):
        frame, time, *place = (f"{number:z.9g}" for number in (step.frame, step.time, *step.position))
        curve, joint = spreadsheet_text(step.foot.curve), spreadsheet_text(step.foot.name)
        rows.append((frame, time, curve, "down" if step.down else "up", joint, *place))
    return table_bytes(rows)


def render_baked(
    project: Project, baked: Sequence[Baked], path: Path, layout: str = "samples", cancel: Cancel = never_cancel
) -> dict[Path, bytes]:
    """A CSV or a Unity clip gets the baked curves alone, on their own samples. Other formats get the whole clips."""
    kind = (
        "csv" if path == STANDARD_OUTPUT else "" if path.suffix.lower() == PROJECT_SUFFIX else format_to_write(path).id
    )
    if kind == "bvh":
        raise GaitError(f"{path.name}: a BVH cannot hold contact curves. Write a CSV, an FBX or a GLB.")
    if kind not in HOLD_ONE_CLIP:
        return render(project, [each.clip for each in baked], path, ExportOptions(), cancel)
    if len(baked) > 1 and path == STANDARD_OUTPUT:
        raise GaitError(f"This makes {len(baked)} files, which cannot be printed. Give -o a file name.")
    files: dict[Path, bytes] = {}
    for each in baked:
        rate = each.analysis.settings.rate
        options = ExportOptions(layout, exact_rate(rate, 1e-9) if rate else None, channels=each.written + each.kept)
        own = path if len(baked) == 1 else path.with_stem(f"{path.stem}_{safe_file_name(each.clip.name)}")
        for file, content in render(project, [each.clip], own, options, cancel).items():
            files[free_path(file, {path_key(taken) for taken in files})] = content
    return files


def path_key(path: Path) -> str:
    """Equal for names that Windows or macOS takes for the same."""
    return str(path).casefold()


def free_path(wanted: Path, taken: set[str]) -> Path:
    stem, suffix = path_key(wanted.with_suffix("")), wanted.suffix.casefold()
    return wanted.with_stem(wanted.stem + free_name(stem, taken, suffix)[len(stem) :].removesuffix(suffix))
