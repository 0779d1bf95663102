"""The files of a locomotion set: its clips, and beside them what each engine needs to play them."""

from collections.abc import Sequence
from pathlib import Path

from gaitstudio.errors import Cancel
from gaitstudio.formats.gltf.godot_tree import tree_files
from gaitstudio.formats.set_manifest import manifest_file, with_marker_curves
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import output_format, path_for_each, render
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project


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
