"""Gives a walk the takes in files and folders."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from gaitstudio.edits.takes import add_takes, set_takes
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.adding_clips import AddedClips, files_in, notes_on, read_beside, remembered_map, retargeted
from gaitstudio.jobs.opening import AS_STATED
from gaitstudio.model.equality import same
from gaitstudio.model.project import Project

MAX_REASONS = 3


def import_takes(
    project: Project,
    walk: str,
    paths: Sequence[Path],
    cancel: Cancel = never_cancel,
    progress: Callable[[float, str], object] | None = None,
    options: ReadOptions = AS_STATED,
) -> AddedClips:
    """Each becomes a clip of the character, retargeted if need be. What cannot be used is left out, with the reason."""
    project = add_takes(project, walk, ())[0]  # a walk that can have none is refused before any file is read
    files, names, refused, notes = files_in(paths), list[str](), list[str](), dict[str, list[str]]()
    for done, path in enumerate(files):
        cancel()
        if progress:
            progress(done / len(files), path.name)
        try:
            file = read_beside(project, path, replace(options, cancel=cancel))
        except GaitError as error:
            refused.append(str(error))
            continue
        for clip in file.clips:
            try:
                result = retargeted(project, file, clip, remembered_map(project, file.project.rig), cancel)
            except GaitError as error:
                refused.append(str(error))
                continue
            known = project.clips.get(clip.name)
            take = known if known and same(replace(result.clip, name=clip.name), known) else result.clip
            added, reasons = add_takes(project.with_clip(take), walk, [take.name])
            refused += [f"{path.name}: {reason}" for reason in reasons.values()]
            if not reasons:
                project, names = added, [*names, take.name]
                for note in (*file.warnings, *notes_on(result, file.project.rig, project.rig)):
                    notes.setdefault(note.removeprefix(f"{path.name}: ").replace(path.name, "FILE"), []).append(
                        path.name
                    )
    return AddedClips(project, tuple(names), tuple(map(_once, notes, notes.values())), tuple(refused))


def with_library(
    project: Project, walk: str, takes: Sequence[Path | str], mirror: bool, options: ReadOptions
) -> tuple[Project, list[str]]:
    """For a command or a script, which names clips, files and folders. Also returns what to warn of."""
    clips = [take for take in takes if isinstance(take, str) and take in project.clips]
    paths = [Path(take) for take in takes if take not in clips]
    if missing := next((path for path in paths if not path.exists()), None):
        raise GaitError(f"There is no file or folder {missing} to read takes from. Check its name.")
    project, reasons = add_takes(project, walk, clips)
    added = import_takes(project, walk, paths, options=options) if paths else AddedClips(project)
    refused = [*reasons.values(), *added.refused]
    if not added.project.walk(walk).gaits.takes.clips:
        raise GaitError(" ".join(["None of the takes can be used.", *refused[:MAX_REASONS]]))
    return set_takes(added.project, walk, mirror=mirror), [*added.notes, *refused]


def _once(note: str, files: list[str]) -> str:
    """The takes of one session all have the same to say."""
    first, *others = dict.fromkeys(files)
    return f"{first}{f' and {len(others)} more' if others else ''}: {note}"
