"""Small ASCII FBX files, in centimetres with Y up, written without our writer."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.formats.fbx import reader, writer
from gaitstudio.formats.types import ExportSettings, ReadOptions
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig

SECOND = 46186158000
LINEAR, CONSTANT, CONSTANT_NEXT = 0x4, 0x2, 0x102
TRANSLATION, ROTATION, SCALING = "Lcl Translation", "Lcl Rotation", "Lcl Scaling"


def read(content, **options):
    """The project, and the warnings."""
    imported = reader.read(Path("hero.fbx"), content, ReadOptions(**options))
    clips = {clip.name: clip for clip in imported.clips}
    return Project.of(Rig(imported.skeleton, imported.skin), imported.source, clips), imported.warnings


def written(project, **options):
    return writer.write(project, list(project.clips.values()), ExportSettings(**options))


def with_root(project, body, root):
    index = project.rig.skeleton.index
    return project.with_character(rig=replace(project.rig, body=index(body), root=root and index(root)))


def array(name, values):
    flat = np.ravel(values).tolist()
    return f"{name}: *{len(flat)} {{\na: {','.join(map(str, flat))}\n}}\n"


def table(properties):
    """A name that starts with a small letter is a user's."""
    rows = ""
    for name, value in properties.items():
        kind = "Vector3D" if np.ndim(value) else {str: "KString", bool: "bool", int: "enum"}.get(type(value), "Number")
        kind = name if name.startswith("Lcl") else "KTime" if name.startswith("Local") else kind
        text = f'"{value}"' if isinstance(value, str) else ",".join(map(str, (1 * np.ravel(value)).tolist()))
        flags = "A+U" if name[0].islower() and "|" not in name else "A" * (kind == "Number" or "Lcl" in name)
        rows += f'P: "{name}", "{kind}", "", "{flags}",{text}\n'
    return f"Properties70: {{\n{rows}}}\n"


class Fbx:
    def __init__(self, fps=30.0):
        self.fps, self.objects, self.links = fps, [], []

    def add(self, kind, name, subtype="", to=None, prop=None, body="", **properties):
        number = 100 + len(self.objects)
        properties = {key.replace("Lcl_", "Lcl "): value for key, value in properties.items()}
        label = f"{kind.replace('Animation', 'Anim')}::{name}"
        self.objects.append(f'{kind}: {number}, "{label}", "{subtype}" {{\n{table(properties)}{body}}}\n')
        return number if to is None else self.link(number, to, prop)

    def link(self, number, to, prop=None):
        self.links.append(f'C: "OP",{number},{to}, "{prop}"\n' if prop else f'C: "OO",{number},{to}\n')
        return number

    def node(self, name, parent=0, at=(0, 0, 0), kind="LimbNode", **properties):
        stated = {"InheritType": 1, "DefaultAttributeIndex": 0, TRANSLATION: at} | properties
        node = self.add("Model", name, kind, parent, body="Version: 232\n", **stated)
        if kind != "Mesh":
            self.add("NodeAttribute", "", kind, node, body=f'TypeFlags: "{kind.replace("LimbNode", "Skeleton")}"\n')
        return node

    def mesh(self, node, points, polygons, **uv_sets):
        corners = [corner for polygon in polygons for corner in (*polygon[:-1], ~polygon[-1])]
        body = array("Vertices", points) + array("PolygonVertexIndex", corners)
        for number, (name, uvs) in enumerate(uv_sets.items()):
            body += f'LayerElementUV: {number} {{\nName: "{name}"\nMappingInformationType: "ByVertice"\n'
            body += f'ReferenceInformationType: "Direct"\n{array("UV", uvs)}}}\n'
        return self.add("Geometry", "", "Mesh", node, body=body)

    def texture(self, material, prop, file, **properties):
        return self.add("Texture", file, "", material, prop, f'RelativeFilename: "{file}"\n', **properties)

    def take(self, frames):
        return self.add("AnimationStack", "Take", LocalStart=0, LocalStop=round(frames * SECOND / self.fps))

    def layer(self, take, **properties):
        return self.add("AnimationLayer", "Layer", "", take, **properties)

    def keys(self, layer, target, prop, axis, keys, flags=LINEAR, rest=(0.0, 0.0, 0.0)):
        """`keys` has values by frame. Without an `axis` the property is one number."""
        defaults = {f"d|{each}": float(value) for each, value in zip("XYZ" if axis else [prop], rest, strict=False)}
        node = self.link(self.add("AnimationCurveNode", prop, "", layer, **defaults), target, prop)
        flags = np.broadcast_to(flags, len(keys))
        body = "KeyVer: 4009\n" + array("KeyTime", [round(frame * SECOND / self.fps) for frame in keys])
        body += array("KeyValueFloat", list(keys.values())) + array("KeyAttrFlags", flags)
        body += array("KeyAttrDataFloat", [0] * 4 * len(keys)) + array("KeyAttrRefCount", [1] * len(keys))
        self.add("AnimationCurve", "", "", node, f"d|{axis or prop}", body)

    def content(self):
        settings = table({"TimeMode": 14, "CustomFrameRate": self.fps})
        return (
            "; FBX 7.4.0 project file\nFBXHeaderExtension: {\nFBXHeaderVersion: 1003\nFBXVersion: 7400\n}\n"
            f"GlobalSettings: {{\nVersion: 1000\n{settings}}}\n"
            f"Objects: {{\n{''.join(self.objects)}}}\nConnections: {{\n{''.join(self.links)}}}\n"
        ).encode()

    def project(self, **options):
        return read(self.content(), **options)[0]
