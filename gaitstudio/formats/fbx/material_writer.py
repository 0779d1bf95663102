"""Writes materials and their textures."""

from collections.abc import Sequence
from pathlib import PurePath

from gaitstudio.formats.fbx.as_phong import Phong, PhongTexture
from gaitstudio.formats.fbx.binary import Element
from gaitstudio.formats.fbx.document import FbxDocument
from gaitstudio.formats.fbx.phong import METAL_ROUGHNESS
from gaitstudio.formats.images import image_file_name, mime_type
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.model.project import free_name
from gaitstudio.model.skin import Image, Wrap

SUFFIXES = {"image/png": ".png", "image/jpeg": ".jpg"}


class MaterialWriter:
    """Adds each image to the document once, when it is first used."""

    def __init__(self, document: FbxDocument) -> None:
        self._document = document
        self._videos: dict[bytes | str, tuple[Element, str]] = {}

    def add(self, name: str, phong: Phong, uv_names: Sequence[str]) -> Element:
        shines = any(
            each.startswith(("Shininess", "Specular", "Reflection")) for each in (*phong.values, *phong.textures)
        )
        material = self._document.add("Material", name)
        table = material.fields(Version=102, ShadingModel="phong" if shines else "lambert", MultiLayer=0).properties()
        for prop, numbers in phong.values.items():
            flags = "A+U" if prop == METAL_ROUGHNESS else "A"
            table.add("P", prop, "Color" if len(numbers) > 1 else "Number", "", flags, *map(float, numbers))
        for prop, texture in phong.textures.items():
            self._document.connect(self._texture(texture, uv_names), material, prop)
        return material

    def _texture(self, texture: PhongTexture, uv_names: Sequence[str]) -> Element:
        (video, name), mapping = self._video(texture.image), texture.mapping
        element = self._document.add("Texture", name)
        element.fields(Type="TextureVideoClip", Version=202, TextureName=f"{name}\x00\x01Texture")
        table = element.properties(("UseMaterial", "bool", "", "", 1))
        for axis, wrap in zip("UV", mapping.wrap, strict=True):
            table.add("P", f"WrapMode{axis}", "enum", "", "", int(wrap == Wrap.CLAMP))
        if mapping.uv_set < len(uv_names):
            table.add("P", "UVSet", "KString", "", "", uv_names[mapping.uv_set])
        for prop, numbers in texture.placing.items():
            table.add("P", prop, "Vector", "", "A", *map(float, numbers))
        element.fields(Media=f"{name}\x00\x01Video", FileName=name, RelativeFilename=name)
        self._document.connect(video, element)
        return element

    def _video(self, image: Image) -> tuple[Element, str]:
        """FBX calls an image a video. It is embedded under a file name of its own; a missing one keeps its name."""
        if (key := image.content or image.name) not in self._videos:
            stated = PurePath(safe_file_name(image_file_name(image.name)))
            suffix = SUFFIXES.get(mime_type(image.content) or "", stated.suffix)
            name = free_name(stated.stem, {taken for _, taken in self._videos.values()}, suffix)
            video = self._document.add("Video", name, "Clip").fields(Type="Clip")
            video.properties(("Path", "KString", "XRefUrl", "", name))
            video.fields(UseMipMap=0, Filename=name, RelativeFilename=name)
            self._videos[key] = video.fields(Content=image.content) if image.content else video, name
        return self._videos[key]
