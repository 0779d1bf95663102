"""The one path by which the window, the commands and the API write clips and paths."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from gaitstudio.edits.travel import with_root_bone, with_root_motion
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.csv.layouts import unreal_channels
from gaitstudio.formats.csv.path_writer import path_bytes
from gaitstudio.formats.file_set import carried_in
from gaitstudio.formats.gltf.godot import import_file
from gaitstudio.formats.project_file import project_bytes, saved_view
from gaitstudio.formats.safe_write import path_key, safe_file_name
from gaitstudio.formats.table import FORMATS, PROJECT_SUFFIX, STANDARD_OUTPUT, Format, format_to_write
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.outputs import sources_among, write_outputs
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.rig import ROOT_CONTROL

AS_IT_IS = ExportSettings()


def export_clip(
    project: Project,
    clip: Clip,
    paths: Iterable[Path | str],
    settings: ExportSettings = AS_IT_IS,
    warnings: list[str] | None = None,
) -> list[Path]:
    """Writes all of the files or none, and returns those written."""
    files = render_all(project, [clip], paths, settings)
    notes = write_outputs(files, sources_among(files, project))
    if warnings is not None:
        warnings += notes
    return list(files)


def render_all(
    project: Project,
    clips: Sequence[Clip],
    paths: Iterable[Path | str],
    settings: ExportSettings = AS_IT_IS,
    cancel: Cancel = never_cancel,
) -> dict[Path, bytes]:
    return {file: content for path in paths for file, content in render(project, clips, path, settings, cancel).items()}


def render(
    project: Project,
    clips: Sequence[Clip],
    path: Path | str,
    settings: ExportSettings = AS_IT_IS,
    cancel: Cancel = never_cancel,
) -> dict[Path, bytes]:
    """What exporting to `path` would write. Where a format holds one clip or one curve, each gets its own file."""
    path, settings = Path(path), replace(settings, cancel=cancel)
    if not clips:
        raise GaitError(f"{path}: there is no clip to write. Choose one.")
    row = output_format(path, settings.layout)
    project, clips = with_root_motion(project, clips, settings.travel, settings.root_bone)
    if row is None:
        whole = project.with_clips({**project.clips, **{clip.name: clip for clip in clips}})
        return {path: project_bytes(whole, saved_view(path))}
    # A walk whose root travels needs a root in the file. What goes back to Blender must fit the armature there.
    rooted = any(clip.role == ClipRole.BAKED and ROOT_CONTROL in clip.parts for clip in clips)
    if rooted and settings.root_bone and row.poses and row.id != "bridge":
        project, clips = with_root_bone(project, clips)
    if row.file_per == "export":
        content, for_godot = row.writer(project, clips, settings), settings.godot and row.id in ("glb", "gltf")
        props = _unreal_props(project, clips, path, row, settings) if settings.unreal and row.id == "fbx" else {}
        return {path: content, **(import_file(path, content) if for_godot else {}), **props}
    files = {}
    for clip, clip_path in zip(clips, path_for_each(path, [clip.name for clip in clips]), strict=True):
        if row.file_per == "curve":
            names = unreal_channels(clip, settings)
            for name, curve_path in zip(names, path_for_each(clip_path, names), strict=True):
                files[curve_path] = row.writer(project, [clip], replace(settings, channels=(name,)))
        else:  # Unity warns about a clip that is not named as its file is
            named = replace(clip, name=clip_path.stem) if row.id == "unity" else clip
            files[clip_path] = row.writer(project, [named], settings)
    return files


def _unreal_props(
    project: Project, clips: Sequence[Clip], path: Path, row: Format, settings: ExportSettings
) -> dict[Path, bytes]:
    """What each clip carries, on the same frames. In the character's file, Unreal would take it for a second root."""
    from gaitstudio.formats.fbx.unreal import whole_frames, whole_rate  # late, as the writers are

    assert row.scene_writer is not None
    rate, contents = whole_rate(clips, settings), {}
    for clip in clips:
        frames, written = whole_frames(clip, settings, rate, len(project.rig.skeleton))
        if props := carried_in(project, clip, frames):
            props = replace(props, frames=written, fps=rate)
            contents[clip.name] = row.scene_writer(clip.name, (), settings, (), [props])
    paths = path_for_each(path.with_stem(f"{path.stem}_props"), list(contents)) if contents else []
    return dict(zip(paths, contents.values(), strict=True))


def output_format(path: Path, layout: str = "samples") -> Format | None:
    """The format that a path asks for; None for a project file."""
    if path.suffix.lower() == PROJECT_SUFFIX:
        return None
    return format_to_write(Path("printed.csv") if path == STANDARD_OUTPUT else path, layout)


def path_for_each(path: Path, names: Sequence[str]) -> list[Path]:
    """`path` for a single name, and otherwise a distinct path for each, with the name after its stem."""
    if len(names) == 1:
        return [path]
    if path == STANDARD_OUTPUT:
        raise GaitError(f"This makes {len(names)} files, which cannot be printed. Give -o a file name.")
    taken: set[str] = set()
    return [reserve_path(path.with_stem(f"{path.stem}_{safe_file_name(name)}"), taken) for name in names]


def reserve_path(wanted: Path, taken: set[str]) -> Path:
    """`wanted`, numbered if its key is in `taken`. The result's key is added there."""
    stem, suffix = path_key(wanted.with_suffix("")), wanted.suffix.casefold()
    free = free_name(stem, taken, suffix)
    taken.add(free)
    return wanted.with_stem(wanted.stem + free[len(stem) :].removesuffix(suffix))


def render_path(project: Project, name: str, file: Path) -> dict[Path, bytes]:
    if file != STANDARD_OUTPUT and file.suffix.lower() not in FORMATS["csv"].suffixes:
        raise GaitError(f"{file.name}: a path is written as a CSV. End its name in .csv.")
    if name not in project.paths:
        known = f"Choose one of {', '.join(project.paths)}" if project.paths else "Draw or import one first"
        raise GaitError(f"The project has no path {name}. {known}.")
    path = project.paths[name]
    return {file: path_bytes(path, None if path.clip is None else project.clip(path.clip))}
