"""An FBX's materials and textures, read and written."""

from collections.abc import Mapping
from pathlib import Path, PurePath
from typing import Any

import numpy as np

from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.images import as_png_or_jpeg, find_image, image_file_name, is_usable, mime_type
from gaitstudio.formats.names import printable
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.model.project import free_name
from gaitstudio.model.skin import COLOUR_MAP, EMISSION_MAP, NORMAL_MAP, Image, Material, Skin

CUTOFF = 0.5  # FBX says only that a texture gives the opacity
_PROPERTIES = {COLOUR_MAP: "DiffuseColor", NORMAL_MAP: "NormalMap", EMISSION_MAP: "EmissiveColor"}


def read_images(path: Path, records: list[dict[str, Any]], known: Mapping[str, bytes] | None) -> dict[str, Image]:
    """By the name that materials refer to. `known` takes the place of the files beside it."""
    images = {}
    for record in records:
        name, content = record["name"], record["content"]
        if not is_usable(content):
            content = find_image(path, name) if known is None else known.get(name, b"")
        images[name] = Image(name, content)
    return images


def read_material(record: dict[str, Any], images: list[str]) -> Material:
    maps = {role: images.index(name) for role, name in record["maps"].items()}
    red, green, blue = (1.0,) * 3 if COLOUR_MAP in maps else np.nan_to_num(record["colour"]).clip(0, 1).tolist()
    cutoff = CUTOFF * (record["cut_out"] and COLOUR_MAP in maps)
    return Material(
        printable(record["name"]) or "Material", (red, green, blue, 1.0), maps, cutoff, False, record["clamped"]
    )


class MaterialWriter:
    """Adds each of a skin's materials and images to a document once, when it is first used."""

    def __init__(self, document: FbxDocument, skin: Skin) -> None:
        self._document, self._skin = document, skin
        self._materials: dict[Any, Element] = {}
        self._videos: dict[int, tuple[Element, str] | None] = {}

    def material(self, index: int, colour: tuple[float, ...], number: str = "") -> Element:
        if (index, colour) not in self._materials:
            own = self._skin.materials[index]
            material = self._materials[index, colour] = self._document.add("Material", own.name + number)
            material.fields(Version=102, ShadingModel="lambert", MultiLayer=0)
            glow = [("EmissiveColor", "Color", "", "A", 1.0, 1.0, 1.0), ("EmissiveFactor", "Number", "", "A", 1.0)]
            material.properties(
                ("DiffuseColor", "Color", "", "A", *colour),
                ("DiffuseFactor", "Number", "", "A", 1.0),
                *(glow if EMISSION_MAP in own.maps else ()),
            )
            uses = [(prop, own.maps[role]) for role, prop in _PROPERTIES.items() if role in own.maps]
            if own.cutoff and COLOUR_MAP in own.maps:
                uses.append(("TransparentColor", own.maps[COLOUR_MAP]))
            for prop, image in uses:
                if video := self._video(image):
                    self._document.connect(self._texture(*video, own.clamped), material, prop)
        return self._materials[index, colour]

    def _texture(self, video: Element, name: str, clamped: bool) -> Element:
        texture = self._document.add("Texture", name)
        texture.fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\x00\x01Texture")
        wraps = ((f"WrapMode{axis}", "enum", "", "", int(clamped)) for axis in "UV")
        texture.properties(("UseMaterial", "bool", "", "", 1), *wraps)
        texture.fields(Media=f"{name}\x00\x01Video", FileName=name, RelativeFilename=name)
        self._document.connect(video, texture)
        return texture

    def _video(self, index: int) -> tuple[Element, str] | None:
        """FBX calls an image a video. It is embedded, under a file name of its own."""
        if index not in self._videos:
            image, self._videos[index] = self._skin.images[index], None
            if content := as_png_or_jpeg(image.content):
                suffix = ".png" if mime_type(content) == "image/png" else ".jpg"
                stem = safe_file_name(PurePath(image_file_name(image.name)).stem)
                name = free_name(stem, {each[1] for each in self._videos.values() if each}, suffix)
                video = self._document.add("Video", name, "Clip").fields(Type="Clip")
                video.properties(("Path", "KString", "XRefUrl", "", name))
                self._videos[index] = (
                    video.fields(UseMipMap=0, Filename=name, RelativeFilename=name, Content=content),
                    name,
                )
        return self._videos[index]
