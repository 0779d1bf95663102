"""The files of a locomotion set: its clips, and beside them what each engine needs to play them."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

from gaitstudio.edits.game_set import is_generated
from gaitstudio.errors import Cancel
from gaitstudio.formats.gltf.godot_tree import tree_files
from gaitstudio.formats.set_manifest import manifest_file, with_marker_curves
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import output_format, path_for_each, render
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project

# A game's frames fall between a clip's, where an engine turns each joint evenly. A planted foot then strays by the
# square of the gap: up to a centimetre at 30 keys a second.
GODOT_RATE = 120


def render_set(
    project: Project,
    clips: Sequence[Clip],
    space: BlendSpace | None,
    path: Path,
    each: bool,
    godot: bool,
    unreal: bool,
    cancel: Cancel,
) -> dict[Path, bytes]:
    settings, row = ExportSettings(alone=True, godot=godot, unreal=unreal), output_format(path)
    kind, files = row and row.id, dict[Path, bytes]()
    if godot and kind in ("glb", "gltf") and any(map(is_generated, clips)):
        settings = replace(settings, rate=clips[0].fps * ceil(GODOT_RATE / clips[0].fps))
    groups = {path: list(clips)}
    if each:
        groups = {
            own: [clip] for own, clip in zip(path_for_each(path, [clip.name for clip in clips]), clips, strict=True)
        }
    for own, group in groups.items():
        if kind == "fbx":
            files |= manifest_file(own, group, space)
            group = list(map(with_marker_curves, group))
        files |= render(project, group, own, settings, cancel)
    if godot and kind in ("glb", "gltf") and space and not each:
        files |= tree_files(path, files[path], project.rig, clips, space)
    return files
