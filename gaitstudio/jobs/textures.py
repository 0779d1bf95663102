"""Gives a character the textures that it lacks."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.images import find_image, image_file_name, read_image
from gaitstudio.formats.table import FORMATS
from gaitstudio.formats.types import ReadOptions
from gaitstudio.model.project import Project
from gaitstudio.model.skin import SKIN_VERSION


def missing_textures(project: Project) -> list[str]:
    return [image.name for image in project.rig.skin.images if not image.content] if project.rig.skin else []


def locate_textures(project: Project, chosen: Path) -> Project:
    """The chosen image stands for the missing texture of its name, or else the first. Others are sought beside it."""
    if not (missing := missing_textures(project)):
        return project
    first = next((name for name in missing if image_file_name(name) == chosen.name), missing[0])
    found = {name: find_image(chosen, image_file_name(name)) for name in missing} | {first: read_image(chosen)}
    return _with_images(project, {name: content for name, content in found.items() if content})


def _with_images(project: Project, found: Mapping[str, bytes]) -> Project:
    skin, source = project.rig.skin, project.source
    assert skin is not None
    images = tuple(replace(image, content=image.content or found.get(image.name, b"")) for image in skin.images)
    source = source and replace(source, attachments={**source.attachments, **found})
    return replace(project, rig=replace(project.rig, skin=replace(skin, images=images)), source=source)


def with_source_surface(project: Project) -> Project:
    """A project whose skin an older reader made gets what that left out, from the file that it embeds."""
    source, rig = project.source, project.rig
    if (
        source is None
        or source.format not in ("glb", "gltf", "fbx")
        or not rig.skin
        or rig.skin.version >= SKIN_VERSION
    ):
        return project
    options = ReadOptions(source.unit, source.up, clip="0", attachments=source.attachments)
    try:
        read = FORMATS[source.format].reader(Path(source.file_name), source.content, options)
        joints = np.array([rig.skeleton.index(name) for name in read.skeleton.names])
    except GaitError:  # the project is whole without them
        return project
    if read.skin is None or read.source is None:
        return project
    skin = replace(read.skin, slot_joints=joints[read.skin.slot_joints])
    stated = {bone: int(joints[joint]) for bone, joint in read.skeleton.human_bones.items()}
    rig = replace(rig, skin=skin, skeleton=replace(rig.skeleton, human_bones=stated))
    return replace(project, rig=rig, source=replace(source, static_meshes=read.source.static_meshes))
