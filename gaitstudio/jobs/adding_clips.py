"""Adds the clips of another file to the open rig."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from gaitstudio.edits.retarget import match_joints, on_floor_of, retarget
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.formats.names import printable
from gaitstudio.formats.types import ReadOptions
from gaitstudio.jobs.opening import AS_STATED, Opened, open_file
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project, free_name

# What exporters call a take that nobody named. The file's name says more.
NAMELESS_TAKES = ("mixamo.com", "take 001", "take 1", "unreal take", "scene", "animation")
NAMES_SHOWN = 30


@dataclass(frozen=True, eq=False)
class AddedClips:
    project: Project
    names: tuple[str, ...]
    unused: tuple[str, ...]  # the file's joints that the rig lacks
    resting: tuple[str, ...]  # the rig's joints that the file lacks
    warnings: tuple[str, ...]

    @property
    def report(self) -> str:
        """Empty if every joint found its match and nothing was left out."""
        lines = list(self.warnings)
        for joints, fate in (
            (self.unused, "Left out, as the rig has no such joint"),
            (self.resting, "At rest, as the file has no such joint"),
        ):
            if joints:
                lines.append(f"{fate} ({len(joints)}): {_listed(joints)}.")
        return "\n\n".join(lines)


def open_with_clips(path: Path, others: Sequence[Path], options: ReadOptions) -> Opened:
    """A file, and the clips of others on its rig. Its unit and up axis hold for those of its own format."""
    opened = open_file(path, options)
    for other in others:
        same_format = other.suffix.lower() == path.suffix.lower()
        reading = options if same_format else replace(options, unit=None, up=None)
        added = add_clips(opened.project, other, options.cancel, reading)
        opened = replace(opened, project=added.project, warnings=opened.warnings + added.warnings)
    return opened


def add_clips(
    project: Project, path: Path | str, cancel: Cancel = never_cancel, options: ReadOptions = AS_STATED
) -> AddedClips:
    path, ours = Path(path), project.rig.skeleton.names
    if not ours:
        raise GaitError(f"There is no skeleton to put the clips of {path.name} on. Open it instead.")
    opened = open_file(path, replace(options, textures=False, cancel=cancel))
    source, theirs = opened.project.rig, opened.project.rig.skeleton.names
    clips = [clip for clip in opened.project.clips.values() if clip.curves and not clip.role.supporting]
    if not clips or not theirs:
        raise GaitError(f"{path.name} has no animated skeleton. Choose another file, or use Import Curves for a CSV.")
    matches = match_joints(ours, theirs)
    if len(matches) < min(2, len(ours), len(theirs)):
        raise GaitError(
            f"The joints of {path.name} ({_listed(theirs, 4)}) are not named like this rig's ({_listed(ours, 4)}). "
            "Rename them to match, or open the file as a character of its own."
        )
    names, moving = [], [clip for clip in clips if clip.duration > 0]
    is_capture = opened.project.source is not None and opened.project.source.format == "bvh"
    own = next((clip for clip in project.clips.values() if clip.role is ClipRole.ANIMATION and clip.parts), None)
    for clip in clips:
        cancel()
        wanted = printable(path.stem) if moving == [clip] or clip.name.casefold() in NAMELESS_TAKES else clip.name
        names.append(free_name(wanted, project.clips))
        moved = retarget(clip, source, project.rig, matches)
        moved = on_floor_of(project.rig, moved, own) if is_capture and own else moved
        project = project.with_clip(replace(moved, name=names[-1]))
    used = set(matches.values())
    unused = tuple(name for joint, name in enumerate(theirs) if joint not in used)
    resting = tuple(name for joint, name in enumerate(ours) if joint not in matches)
    return AddedClips(project, tuple(names), unused, resting, opened.warnings)


def _listed(names: tuple[str, ...], most: int = NAMES_SHOWN) -> str:
    return ", ".join(names[:most]) + (", ..." if len(names) > most else "")
