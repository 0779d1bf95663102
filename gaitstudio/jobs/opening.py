"""Opening a file as a project."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import read_file
from gaitstudio.formats.space import MAX_UNIT_METRES, MIN_UNIT_METRES, with_advice
from gaitstudio.formats.table import FORMATS, PROJECT_SUFFIX, format_to_read
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.jobs.textures import with_source_surface
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.path import RootPath
from gaitstudio.model.project import Project
from gaitstudio.model.view import View
from gaitstudio.resource_files import resource
from gaitstudio.rig.recognition.legs import recognise

AS_STATED = ReadOptions()
SAMPLE = Path("sample")  # stands for the biped, wherever it is installed. No file is read without a suffix
MAX_LIKELY_HEIGHT, MIN_LIKELY_LEG = 25.0, 0.02  # metres: above any dinosaur, and below a mouse


@dataclass(frozen=True, eq=False)
class Opened:
    project: Project
    warnings: tuple[str, ...] = ()
    view: View | None = None  # of a project that was saved from the window


def biped_file() -> Path:
    """A mannequin with the clips Walk, Run and Idle. resources/samples/source/make_biped.py makes it."""
    return resource("samples", "biped.glb")


def open_file(path: Path | str, options: ReadOptions = AS_STATED) -> Opened:
    """A saved project, or a character or curves as a new project with its legs recognised."""
    path = Path(path)
    options = options.for_file(path)
    if path == SAMPLE:
        path = biped_file()
    if path.suffix.lower() == PROJECT_SUFFIX or path.name.lower().endswith(f"{PROJECT_SUFFIX}.bak"):
        from gaitstudio.formats.project_file import load_with_view  # late, like all that only one kind of file needs

        ignored = options.unit or options.up or options.fps
        warning = f"{path.name}: a project keeps its own unit, up axis and frame rates, so those options were ignored."
        project, view = load_with_view(path)
        return Opened(with_source_surface(project), (warning,) if ignored else (), view)
    if format_to_read(path).id == "bridge":  # it brings its own legs, path and walk
        from gaitstudio.jobs.blender import open_exchange  # late: it needs the engines, which are slow to import

        project, warnings = open_exchange(path, read_file(path), options)
        return Opened(project, tuple(warnings))
    opened = _as_project(import_file(path, options))
    if options.unit or not (hint := _size_hint(opened.project, path)):
        return opened
    return Opened(
        opened.project.with_character(rig=replace(opened.project.rig, wrong_size=True)), opened.warnings + hint
    )


def _size_hint(project: Project, path: Path) -> tuple[str, ...]:
    """Exporters often state the wrong unit. Only legs tell a character from a camera or a set."""
    rig = project.rig
    if not rig.legs:
        return ()
    body = [rig.body, *rig.skeleton.descendants(rig.body)] if rig.body is not None else slice(None)
    height = float(np.ptp(rest_matrices(rig.skeleton)[body][:, 2, 3]))
    if height <= MAX_LIKELY_HEIGHT and rig.leg_length >= MIN_LIKELY_LEG:
        return ()
    size = f"is {height:,.0f} m tall" if height > MAX_LIKELY_HEIGHT else f"has legs of {rig.leg_length * 1000:.1f} mm"
    return (with_advice(f"{path.name}: the character {size}.", path.name),)


def import_file(path: Path, options: ReadOptions = AS_STATED) -> Imported:
    entry = format_to_read(path)
    return entry.reader(path, read_file(path), options)


def reimport(project: Project, unit: float, up: str) -> Opened:
    """The project's source read again with another unit or up axis.

    Paths, terrain and contact settings are kept. Other clips and walks were measured on the old size, and are not.
    """
    source = project.source
    if source is None or source.format in ("csv", "bridge"):
        raise GaitError("This character did not come from a glTF, FBX or BVH file: it has no unit or axis to correct.")
    if not MIN_UNIT_METRES <= unit <= MAX_UNIT_METRES or up not in ("y", "z"):
        raise GaitError(f"{unit:g} m with {up} up is not usable. Give the metres in one unit, and y or z.")
    options = ReadOptions(unit=unit, up=up, attachments=source.attachments)
    opened = _as_project(FORMATS[source.format].reader(Path(source.file_name), source.content, options))
    kept = {name: clip for name, clip in project.clips.items() if clip.role.supporting}
    read = opened.project
    fresh = project.with_character(
        rig=read.rig, source=read.source, clips={**read.clips, **kept}, hidden_meshes=frozenset(), retarget_maps=()
    )
    fresh = fresh.with_paths({**project.paths, **read.paths}).with_each(project.cast, lambda each: each.with_walks({}))
    return Opened(fresh, opened.warnings)


def _as_project(imported: Imported) -> Opened:
    clips = {clip.name: clip for clip in imported.clips}
    animations = [clip for clip in imported.clips if not clip.role.supporting]
    rig = recognise(imported.skeleton, imported.skin, animations)
    paths = {name: RootPath(name, clip=name) for name, clip in clips.items() if clip.role == ClipRole.PATH}
    project = Project.of(rig, imported.source, clips).with_paths(paths)
    if with_curves := [clip for clip in animations if clip.plain_channels]:
        from gaitstudio.engines.contacts.syncing import with_types_first  # late: the engines are slow to import

        clips = clips | {clip.name: with_types_first(rig, clip, project.contact_settings) for clip in with_curves}
    return Opened(project.with_clips(clips), imported.warnings)
