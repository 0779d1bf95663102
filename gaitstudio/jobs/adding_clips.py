"""Adds the clips of other files to the open character."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gaitstudio.edits.items import rename
from gaitstudio.engines.foot_lock.lock import MAX_SLIDE_LEGS
from gaitstudio.engines.retarget.by_name import match_joints, on_floor_of
from gaitstudio.engines.retarget.chains import unmatched
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.names import printable
from gaitstudio.formats.table import PROJECT_SUFFIX, readable_formats
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import AS_STATED, Opened, open_file, reimport
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project, free_name
from gaitstudio.model.references import Kind
from gaitstudio.model.retarget_map import RetargetMap
from gaitstudio.model.rig import Rig
from gaitstudio.pipeline.retarget import AUTOMATIC, Retargeted, own_clip, retarget_clip

# What exporters call a take that nobody named. The file's name says more.
NAMELESS_TAKES = ("mixamo.com", "take 001", "take 1", "unreal take", "scene", "animation")
MAX_NAMES_SHOWN = 30


@dataclass(frozen=True, eq=False)
class ClipFile:
    name: str
    project: Project
    clips: tuple[Clip, ...]  # its animations, under the names that they should be added by
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class AddedClips:
    project: Project
    names: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # what was guessed, not matched or not quite possible
    refused: tuple[str, ...] = ()  # a message for each file that added nothing


def clip_suffixes() -> list[str]:
    return [*(suffix for entry in readable_formats() if entry.poses for suffix in entry.suffixes), PROJECT_SUFFIX]


def read_clips(path: Path, options: ReadOptions = AS_STATED) -> ClipFile:
    return _clips_of(open_file(path, replace(options, textures=False)), path)


def read_beside(project: Project, path: Path, options: ReadOptions) -> ClipFile:
    """The unit and up axis of the project's own file serve for another of its format that would need a guess."""
    file = read_clips(path, options.for_others)
    source, own = file.project.source, project.source
    alike = source is not None and source.guessed and own is not None and own.format == source.format
    return read_clips(path, options) if alike and (options.unit or options.up) else file


def read_again(file: ClipFile, unit: float, up: str) -> ClipFile:
    return _clips_of(reimport(file.project, unit, up), Path(file.name))


def _clips_of(opened: Opened, path: Path) -> ClipFile:
    """A file's only moving clip is named after the file."""
    clips = [clip for clip in opened.project.clips.values() if clip.curves and not clip.role.supporting]
    if not clips or not len(opened.project.rig.skeleton):
        raise GaitError(f"{path.name} has no animated skeleton. Choose another file, or use Import Curves for a CSV.")
    moving = [clip for clip in clips if clip.duration > 0]
    named = (
        replace(clip, name=printable(path.stem)) if moving == [clip] or clip.name.casefold() in NAMELESS_TAKES else clip
        for clip in clips
    )
    return ClipFile(path.name, opened.project, tuple(named), opened.warnings)


def retargeted(project: Project, file: ClipFile, clip: Clip, given: RetargetMap, cancel: Cancel) -> Retargeted:
    """One of the file's clips on the character, under a name that is free in its project."""
    if not len(project.rig.skeleton):
        raise GaitError(f"There is no skeleton to put the clips of {file.name} on. Choose a character that has one.")
    if not len(file.project.rig.skeleton):
        raise GaitError(f"{file.name} has no skeleton to take a clip from. Choose a BVH, FBX or glTF file with one.")
    try:
        result = retarget_clip(file.project.rig, clip, project, given, cancel, file.project.contact_settings)
    except GaitError as error:
        raise type(error)(f"{file.name}: {error}") from None
    moved, source, own = result.clip, file.project.source, own_clip(project)
    if result.map is None and own is not None and source is not None and source.format == "bvh":
        moved = on_floor_of(project.rig, moved, own)
    moved = replace(moved, name=free_name(clip.name, project.clips), retargeted=result.map is not None)
    return replace(result, clip=moved)


def notes_on(result: Retargeted, source: Rig, rig: Rig) -> list[str]:
    """What was not matched, and how far the feet still slide."""
    if result.map is None:
        ours, theirs = rig.skeleton.names, source.skeleton.names
        matches = match_joints(ours, theirs)
        resting = [name for joint, name in enumerate(ours) if joint not in matches]
        unused = [name for joint, name in enumerate(theirs) if joint not in matches.values()]
    else:
        resting, unused = unmatched(result.map)
    notes = [
        f"{fate}: {', '.join(parts[:MAX_NAMES_SHOWN])}{', ...' * (len(parts) > MAX_NAMES_SHOWN)}."
        for parts, fate in ((resting, "Without a match in the clip"), (unused, "Left out, for lack of a match"))
        if parts
    ]
    if result.slide > MAX_SLIDE_LEGS * rig.leg_length:
        notes.append(f"A leg cannot reach in {result.clip.name}, so its foot slides {result.slide * 1000:.1f} mm.")
    return notes


def add_clips(
    project: Project,
    file: ClipFile,
    given: RetargetMap | None = None,
    cancel: Cancel = never_cancel,
    progress: Callable[[float, str], object] | None = None,
) -> AddedClips:
    """All of them or none. Without a map, the one that the project remembers for that skeleton is used."""
    given = given or remembered_map(project, file.project.rig)
    names, notes = [], []
    for done, clip in enumerate(file.clips):
        cancel()
        if progress:
            progress(done / len(file.clips), clip.name)
        result = retargeted(project, file, clip, given, cancel)
        project = project.with_clip(result.clip)
        names.append(result.clip.name)
        notes += notes_on(result, file.project.rig, project.rig)
    return AddedClips(project, tuple(names), (*file.warnings, *(f"{file.name}: {n}" for n in dict.fromkeys(notes))))


def with_their_names(added: AddedClips, file: ClipFile, keep: Sequence[str] = ()) -> AddedClips:
    """A command or a script calls a clip by the name in the file that it adds, so a namesake makes way.

    Those in `keep` do not.
    """
    project, names, notes = added.project, list(added.names), list(added.notes)
    for index, (clip, given) in enumerate(zip(file.clips, added.names, strict=True)):
        if given != clip.name and clip.name not in (*names, *keep):
            spare = free_name(clip.name, project.clips)
            for old, new in ((clip.name, spare), (given, clip.name), (spare, given)):
                project = rename(project, Kind.CLIP, old, new)
            names[index] = clip.name
            notes.append(f"{clip.name} is the clip from {file.name}. The one that had that name is now {given}.")
    return AddedClips(project, tuple(names), tuple(notes))


def add_files(
    project: Project,
    paths: Sequence[Path],
    cancel: Cancel = never_cancel,
    progress: Callable[[float, str], object] | None = None,
    options: ReadOptions = AS_STATED,
    take_names: bool = False,
) -> AddedClips:
    """A folder stands for the animation files in it. A file that is refused does not stop the others.

    With `take_names`, the project's own clips make way for their namesakes. Among the files, the first keeps a name.
    """
    total, paths = AddedClips(project), files_in(paths)
    for done, path in enumerate(paths):
        cancel()
        if progress:
            progress(done / len(paths), path.name)
        try:
            file = read_clips(path, replace(options, cancel=cancel))
            added = add_clips(total.project, file, cancel=cancel)
            added = with_their_names(added, file, total.names) if take_names else added
            total = AddedClips(added.project, total.names + added.names, total.notes + added.notes, total.refused)
        except GaitError as error:
            total = replace(total, refused=(*total.refused, str(error)))
    return total


def files_in(paths: Sequence[Path]) -> list[Path]:
    """The files, and the animation files in the folders."""
    files = [file for path in paths for file in (_files_under(path) if path.is_dir() else [path])]
    if not files:
        folders = ", ".join(path.name for path in paths)
        raise GaitError(f"There are no BVH, FBX or glTF files in {folders}. Choose another folder.")
    return files


def _files_under(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if path.suffix.lower() in clip_suffixes() and path.is_file())
    return sorted(path for path in found if path.suffix.lower() != PROJECT_SUFFIX and not path.name.startswith("."))


def open_with_clips(path: Path, others: Sequence[Path], options: ReadOptions) -> Opened:
    """A file, and the clips of others on its rig."""
    opened = open_file(path, options)
    for other in others:
        file = read_beside(opened.project, other, options)
        added = with_their_names(add_clips(opened.project, file, cancel=options.cancel), file)
        opened = replace(opened, project=added.project, warnings=opened.warnings + added.notes)
    return opened


def remembered_map(project: Project, source: Rig) -> RetargetMap:
    return next((each for each in project.retarget_maps if _fits(each, source, project.rig)), AUTOMATIC)


def remembering(project: Project, source: Rig, chains: RetargetMap | None) -> Project:
    """Keep this complete map in place of any for the same skeleton. None goes back to recognising it."""
    others = tuple(each for each in project.retarget_maps if not _fits(each, source, project.rig))
    return project.with_character(retarget_maps=others if chains is None else (chains, *others))


def _fits(chains: RetargetMap, source: Rig, rig: Rig) -> bool:
    sides = (chains.source, source.skeleton), (chains.target, rig.skeleton)
    named = ((name, skeleton) for side, skeleton in sides for names in side.values() for name in names)
    return any(chains.source.values()) and all(name in skeleton.indices for name, skeleton in named)
