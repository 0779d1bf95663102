"""The files of a locomotion set: its clips, and beside them what each engine needs to play them."""

from collections.abc import Sequence
from dataclasses import replace
from math import ceil
from pathlib import Path

import numpy as np

from gaitstudio.edits.game_set import is_generated, with_set
from gaitstudio.errors import Cancel
from gaitstudio.formats.gltf.from_source import without_joint_keys
from gaitstudio.formats.gltf.godot_tree import tree_files
from gaitstudio.formats.project_file import project_bytes, saved_view
from gaitstudio.formats.set_manifest import manifest_file, with_marker_curves
from gaitstudio.formats.types import ExportSettings
from gaitstudio.jobs.export import output_format, path_for_each, render
from gaitstudio.model.blend_space import BlendSpace
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project

# A game's frames fall between a clip's, where an engine turns each joint evenly. A planted foot then strays by the
# square of the ground covered between keys, over the leg's length: up to a centimetre at 30 keys a second.
GODOT_RATES, MAX_STRAY_METRES = (120, 240), 0.0006
GLTF = "glb", "gltf"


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
    kind, generated, files = row and row.id, any(map(is_generated, clips)), dict[Path, bytes]()
    if row is None and generated:  # the idle that it was made from stays
        return {path: project_bytes(with_set(project, clips), saved_view(path))}
    for_godot = godot and kind in GLTF
    if for_godot and generated:
        fastest = max(point.speed for point in space.points) if space else 0.0
        rate = np.clip(fastest / np.sqrt(2 * MAX_STRAY_METRES * project.rig.leg_length), *GODOT_RATES)
        settings = replace(settings, rate=clips[0].fps * ceil(rate / clips[0].fps))
    if for_godot and space and not each:
        files = render(project, clips, path, settings, cancel)
        return files | tree_files(path, files[path], project.rig, clips, space)
    if each and kind in GLTF and project.source and project.source.format in GLTF:
        project = project.with_character(source=without_joint_keys(project.source))
    groups = [[clip] for clip in clips] if each else [list(clips)]
    for own, group in zip(path_for_each(path, [group[0].name for group in groups]), groups, strict=True):
        files |= manifest_file(own, group, space) if kind == "fbx" else {}
        marked = list(map(with_marker_curves, group)) if kind in ("fbx", *GLTF) else group
        files |= render(project, marked, own, settings, cancel)
    return files
