"""Writes several actors into one glTF. Each hangs from a top node of his name, and one animation moves them all.

Every character is first written as he would be alone. Actors who share one share its meshes and textures.
"""

import re
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from gaitstudio.formats.cameras import FileCamera
from gaitstudio.formats.file_set import FileSet
from gaitstudio.formats.gltf.asset import MESHOPT
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.cameras import add_camera
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.gltf.from_rig import new_document
from gaitstudio.formats.gltf.set_writer import add_set
from gaitstudio.formats.gltf.tracks import CURVE
from gaitstudio.formats.gltf.writer import build, embedded
from gaitstudio.formats.space import file_to_world
from gaitstudio.formats.types import ExportSettings, WrittenActor, actors_own

LIGHTS, DRACO = "KHR_lights_punctual", "KHR_draco_mesh_compression"
# Those whose numbers we can correct. Others, such as a VRM's, describe a file of one character.
_KEPT_EXTENSIONS = re.compile(
    rf"KHR_materials_(?!variants)|..._texture_|KHR_mesh_quantization|{DRACO}|{LIGHTS}|..._meshopt_compression"
)
_SHARED = "accessors", "bufferViews", "cameras", "images", "materials", "meshes", "samplers", "textures"


def write_glb(
    name: str,
    actors: Sequence[WrittenActor],
    options: ExportSettings,
    cameras: Sequence[FileCamera],
    sets: Sequence[FileSet] = (),
) -> bytes:
    return _merged(name, actors, options, cameras, sets).glb()


def write_gltf(
    name: str,
    actors: Sequence[WrittenActor],
    options: ExportSettings,
    cameras: Sequence[FileCamera],
    sets: Sequence[FileSet] = (),
) -> bytes:
    return embedded(_merged(name, actors, options, cameras, sets))


def _merged(
    name: str,
    actors: Sequence[WrittenActor],
    options: ExportSettings,
    cameras: Sequence[FileCamera],
    sets: Sequence[FileSet] = (),
) -> Builder:
    scene, casts = new_document(), dict[object, list[WrittenActor]]()
    animation: Json = {"name": name, "channels": [], "samplers": []}
    scene.document["buffers"] = [{}]
    for actor in actors:
        casts.setdefault((actor.project.character.name, actor.project.rig.skeleton.names), []).append(actor)
    for cast in casts.values():
        own = build(cast[0].project, [actor.clip for actor in cast], replace(options, alone=True, godot=False))
        _add_shared(scene, own)
        for actor, moves in zip(cast, own.document["animations"], strict=True):
            _add_actor(scene, animation, actor.name, own.document, moves, with_props=actor is cast[0])
            animation["extras"] = moves["extras"]
    for camera in cameras:
        add_camera(scene, animation, camera)
    for each in sets:
        add_set(scene, animation, each, file_to_world(1.0, "y").T)
    if animation["channels"]:
        scene.add("animations", animation)
    return scene


def _add_shared(scene: Builder, own: Builder) -> None:
    """Takes over a character's data, and renumbers his document to match."""
    into, document = scene.document, own.document
    _drop_extensions(document)
    first = {kind: len(into.get(kind, ())) for kind in _SHARED}
    start, lights = scene.add_bytes(memoryview(own.buffer)), _lights(into)

    def shift(holder: Json | None, **kinds: str) -> None:
        for key, kind in kinds.items():
            if holder and holder.get(key) is not None:
                holder[key] = int(holder[key]) + first[kind]

    def shifted(attributes: Json) -> Json:  # a copy, since primitives may share theirs
        return {name: int(number) + first["accessors"] for name, number in attributes.items()}

    for view in document.get("bufferViews", ()):
        for part in (view, *filter(None, (_extension(view, name) for name in MESHOPT))):
            if part["buffer"]:  # one without data, which stands for what is compressed
                part["buffer"] += len(into["buffers"]) - 1
            else:
                part["byteOffset"] = part.get("byteOffset", 0) + start
    into["buffers"] += document.get("buffers", [])[1:]
    for holder in (*document.get("accessors", ()), *document.get("images", ())):
        sparse = holder.get("sparse") or {}
        for part in (holder, sparse.get("indices"), sparse.get("values")):
            shift(part, bufferView="bufferViews")
    for texture in document.get("textures", ()):
        for part in (texture, *texture.get("extensions", {}).values()):
            shift(part, source="images", sampler="samplers")
    for material in document.get("materials", ()):
        for part in (material, material.get("pbrMetallicRoughness") or {}, *material.get("extensions", {}).values()):
            for key in (key for key in part if key.endswith("Texture")):
                shift(part[key], index="textures")
    for primitive in (primitive for mesh in document.get("meshes", ()) for primitive in mesh["primitives"]):
        shift(primitive, indices="accessors", material="materials")
        shift(_extension(primitive, DRACO), bufferView="bufferViews")
        primitive["attributes"] = shifted(primitive["attributes"])
        if primitive.get("targets"):
            primitive["targets"] = list(map(shifted, primitive["targets"]))
    for skin in document.get("skins", ()):
        shift(skin, inverseBindMatrices="accessors")
    for sampler in (sampler for animation in document["animations"] for sampler in animation["samplers"]):
        shift(sampler, input="accessors", output="accessors")
    for node in document["nodes"]:
        shift(node, mesh="meshes", camera="cameras")
        if light := _extension(node, LIGHTS):
            light["light"] += len(lights)
    if lights := [*lights, *_lights(document)]:
        into["extensions"] = {LIGHTS: {"lights": lights}}
    for kind in filter(document.get, _SHARED):
        into.setdefault(kind, []).extend(document[kind])
    for key in ("extensionsUsed", "extensionsRequired"):
        if names := sorted({*into.get(key, ()), *filter(_KEPT_EXTENSIONS.match, document.get(key) or ())}):
            into[key] = names
    if notice := document["asset"].get("copyright"):
        into["asset"]["copyright"] = "; ".join(filter(None, [into["asset"].get("copyright"), str(notice)]))


def _add_actor(scene: Builder, animation: Json, name: str, document: Json, moves: Json, with_props: bool) -> None:
    """Copies the character's nodes and skins. What stands still in his file is shown only `with_props`."""
    first, first_skin = (len(scene.document.get(kind, ())) for kind in ("nodes", "skins"))
    nodes, channels = deepcopy(document["nodes"]), [each for each in moves["channels"] if "node" in each["target"]]
    moving = {channel["target"]["node"] for channel in channels}
    waiting = list(moving)
    for number in waiting:
        waiting += (below := set(nodes[number].get("children", ())) - moving)
        moving |= below
    inner = {child for node in nodes for child in node.get("children", ())}
    tops = [number for number in range(len(nodes)) if number not in inner]
    if scenes := document.get("scenes"):
        tops = scenes[int(document.get("scene", 0))].get("nodes", tops)
    for number, node in enumerate(nodes):
        if not (with_props or number in moving or "skin" in node):
            for key in ("mesh", "weights", "camera", "extensions"):
                node.pop(key, None)
        old, extras = node.get("name") or f"node_{number}", node.get(CURVE)
        node["name"] = actors_own(name, old)
        if isinstance(extras, dict) and old in extras:
            extras[node["name"]] = extras.pop(old)
        if "children" in node:
            node["children"] = [first + child for child in node["children"]]
        if "skin" in node:
            node["skin"] += first_skin
        scene.add("nodes", node)
    for skin in document.get("skins", ()):
        own = {"name": name, "joints": [first + joint for joint in skin["joints"]]}
        scene.add("skins", skin | own | ({"skeleton": first + skin["skeleton"]} if "skeleton" in skin else {}))
    scene.add_top_node({"name": name, "children": [first + top for top in tops]})
    for channel in channels:
        target = channel["target"] | {"node": first + channel["target"]["node"]}
        animation["channels"].append({"sampler": len(animation["samplers"]), "target": target})
        animation["samplers"].append(moves["samplers"][channel["sampler"]])


def _extension(holder: Json, name: str) -> Json | None:
    return holder.get("extensions", {}).get(name)


def _lights(document: Json) -> list[Json]:
    return (_extension(document, LIGHTS) or {}).get("lights", [])


def _drop_extensions(document: Json) -> None:
    waiting: list[Any] = [document]
    for item in waiting:
        if isinstance(item, dict):
            stated = item.pop("extensions", None) or {}
            if kept := {name: own for name, own in stated.items() if _KEPT_EXTENSIONS.match(name) and own is not None}:
                item["extensions"] = kept
            waiting += [value for key, value in item.items() if key != "extras" and isinstance(value, dict | list)]
        else:
            waiting += [value for value in item if isinstance(value, dict)]
