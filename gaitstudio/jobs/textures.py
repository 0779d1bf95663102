"""Gives a character and the sets the textures that they lack."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.images import find_image, image_file_name, read_image
from gaitstudio.formats.table import FORMATS
from gaitstudio.formats.types import ReadOptions
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.skin import SKIN_VERSION, Image, Skin


def missing_textures(project: Project) -> list[str]:
    skins = project.rig.skin, project.source and project.source.static_meshes, *project.terrains.values()
    return list(dict.fromkeys(image.name for skin in skins if skin for image in skin.images if not image.content))


def locate_textures(project: Project, chosen: Path) -> Project:
    """The chosen image stands for the missing texture of its name, or else the first. Others are sought beside it."""
    if not (missing := missing_textures(project)):
        return project
    first = next((name for name in missing if image_file_name(name) == chosen.name), missing[0])
    found = {name: find_image(chosen, image_file_name(name)) for name in missing} | {first: read_image(chosen)}
    return _with_images(project, {name: content for name, content in found.items() if content})


def _with_images(project: Project, found: Mapping[str, bytes]) -> Project:
    def images(own: tuple[Image, ...]) -> tuple[Image, ...]:
        return tuple(replace(each, content=each.content or found.get(each.name, b"")) for each in own)

    def filled(skin: Skin | None) -> Skin | None:
        return skin and replace(skin, images=images(skin.images))

    for terrain in project.terrains.values():
        if any(not each.content and each.name in found for each in terrain.images):
            project = project.with_terrain(replace(terrain, images=images(terrain.images)))
    if source := project.source:
        source = replace(
            source, attachments={**source.attachments, **found}, static_meshes=filled(source.static_meshes)
        )
    return project.with_character(rig=replace(project.rig, skin=filled(project.rig.skin)), source=source)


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
    # Shapes such as `Brow.L` were once read without their first word, and their curves were named after them.
    names = {old.channel: new.channel for old, new in zip(rig.skin.morphs, skin.morphs, strict=False)}
    if len(rig.skin.morphs) == len(skin.morphs) and list(names) != list(names.values()):
        project = project.with_clips({name: _renamed(clip, names) for name, clip in project.clips.items()})
    rig = replace(rig, skin=skin, skeleton=replace(rig.skeleton, human_bones=stated))
    return project.with_character(rig=rig, source=replace(source, static_meshes=read.source.static_meshes))


def _renamed(clip: Clip, names: Mapping[str, str]) -> Clip:
    muted, locked = (frozenset(names.get(name, name) for name in each) for each in (clip.muted, clip.locked))
    curves = {names.get(name, name): curve for name, curve in clip.curves.items()}
    return replace(clip, curves=curves, muted=muted, locked=locked)
