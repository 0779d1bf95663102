"""Reads glTF and GLB."""

from pathlib import Path

from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.clips import read_clips
from gaitstudio.formats.gltf.container import MAGIC
from gaitstudio.formats.gltf.joints import read_joints
from gaitstudio.formats.gltf.materials import image_bytes
from gaitstudio.formats.gltf.meshes import read_skins
from gaitstudio.formats.gltf.nodes import read_nodes
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.model.source import Source


def read(path: Path, content: bytes, options: ReadOptions) -> Imported:
    asset = Asset(path, content, options.attachments)
    unit, up = options.unit or 1.0, options.up or "y"
    nodes = read_nodes(asset)
    joints = read_joints(asset, nodes, file_to_world(unit, up))
    clips = read_clips(asset, joints, options)
    skin, static = read_skins(asset, nodes, joints, file_to_world(unit, up), options)
    for index, image in enumerate(asset.document.images):
        if image.uri is not None and not image.uri.startswith("data:"):
            image_bytes(asset, index)  # fetched now, so that the project has it after the file has moved
    if "VRMC_node_constraint" in asset.document.extensions_used:
        asset.warn("its constraints are not evaluated. Bake them into the animation before exporting.")
    if names := ", ".join(asset.unknown_extensions[:5]):
        asset.warn(f"it requires {names}, which Gait Studio does not apply. That stays only in an exported glTF.")
    kind = "glb" if content.startswith(MAGIC) else "gltf"
    source = Source(path.name, kind, content, unit, up, attachments=asset.attachments.fetched, static_meshes=static)
    return Imported(joints.skeleton, skin, tuple(clips), source, tuple(asset.warnings))
