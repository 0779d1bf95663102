"""Writing clips to files, all or nothing."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.safe_write import safe_file_name, write_files
from gaitstudio.formats.table import FORMATS, PROJECT_SUFFIX, format_to_write, layout_writer
from gaitstudio.formats.types import WriteOptions
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project, free_name

STANDARD_OUTPUT = Path("-")  # stands for CSV that is printed
HOLD_ONE_CLIP = ("csv", "bvh", "unity")


@dataclass(frozen=True)
class ExportOptions:
    layout: str = "samples"  # of a CSV
    rate: Fraction | None = None  # samples per second; None is the clip's own rate
    frame_range: tuple[float, float] | None = None  # first and last frame; None is the whole clip
    channels: tuple[str, ...] | None = None  # the curves to write, in order; None is all. Poses are always whole


WHOLE = ExportOptions()


def export_clip(
    project: Project,
    clip: Clip,
    paths: Iterable[Path | str],
    options: ExportOptions = WHOLE,
    cancel: Cancel = never_cancel,
) -> list[Path]:
    """Returns the files written. None is touched unless all can be made."""
    return export_clips(project, [clip], paths, options, cancel)


def export_clips(
    project: Project,
    clips: Sequence[Clip],
    paths: Iterable[Path | str],
    options: ExportOptions = WHOLE,
    cancel: Cancel = never_cancel,
) -> list[Path]:
    files = render_all(project, clips, paths, options, cancel)
    cancel()
    write_files(files)
    return list(files)


def render_all(
    project: Project,
    clips: Sequence[Clip],
    paths: Iterable[Path | str],
    options: ExportOptions = WHOLE,
    cancel: Cancel = never_cancel,
) -> dict[Path, bytes]:
    return {file: content for path in paths for file, content in render(project, clips, path, options, cancel).items()}


def render(
    project: Project,
    clips: Sequence[Clip],
    path: Path | str,
    options: ExportOptions = WHOLE,
    cancel: Cancel = never_cancel,
) -> dict[Path, bytes]:
    """What exporting to `path` would write. Where a format holds one clip or one curve, each gets its own file."""
    path = Path(path)
    if not clips:
        raise GaitError(f"{path}: there is no clip to write. Choose one.")
    if path.suffix.lower() == PROJECT_SUFFIX:
        from gaitstudio.formats.project_file import project_bytes

        return {path: project_bytes(replace(project, clips={**project.clips, **{clip.name: clip for clip in clips}}))}
    entry = FORMATS["csv"] if path == STANDARD_OUTPUT else format_to_write(path)
    writer = layout_writer(options.layout) if entry.id == "csv" else entry.writer
    chosen = WriteOptions(options.rate, options.frame_range, options.channels, cancel)
    if entry.id not in HOLD_ONE_CLIP:
        return {path: writer(project, clips, chosen)}
    files = {}
    for clip, clip_path in zip(clips, _one_each(path, [clip.name for clip in clips]), strict=True):
        if entry.id == "csv" and options.layout == "unreal-curve":
            from gaitstudio.formats.csv.layouts import unreal_channels

            names = unreal_channels(clip, chosen)
            for name, curve_path in zip(names, _one_each(clip_path, names), strict=True):
                files[curve_path] = writer(project, [clip], replace(chosen, channels=(name,)))
        else:
            files[clip_path] = writer(project, [clip], chosen)
    return files


def _one_each(path: Path, names: Sequence[str]) -> list[Path]:
    if len(names) == 1:
        return [path]
    if path == STANDARD_OUTPUT:
        raise GaitError(f"This makes {len(names)} files, which cannot be printed. Give -o a file name.")
    taken: set[str] = set()
    paths = []
    for name in map(safe_file_name, names):
        free = free_name(name.lower(), taken)  # Windows and macOS take names in another case for the same
        taken.add(free)
        paths.append(path.with_name(f"{path.stem}_{name}{free[len(name.lower()) :]}{path.suffix}"))
    return paths
