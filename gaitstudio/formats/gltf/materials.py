"""Reads a glTF's materials and textures."""

from typing import TypeVar

import msgspec
import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.images import is_usable, texture_warning
from gaitstudio.formats.names import printable
from gaitstudio.model.skin import (
    COLOUR_MAP,
    EMISSION_MAP,
    METAL_ROUGH_MAP,
    NORMAL_MAP,
    OCCLUSION_MAP,
    Image,
    Material,
    TextureMapping,
    Wrap,
)

PLAIN = Material("Plain", (0.5, 0.5, 0.5, 1.0))  # for a mesh without a material
PAINTED = Material("Painted")  # for one that has vertex colours instead
TEXTURE_TRANSFORM, EMISSIVE_STRENGTH = "KHR_texture_transform", "KHR_materials_emissive_strength"
WRAP_CODES = {Wrap.REPEAT: 10497, Wrap.CLAMP: 33071, Wrap.MIRROR: 33648}
MAX_FACTOR = 1e6  # of a strength, a tiling or an offset
_OTHER_SOURCES = ("EXT_texture_webp", "KHR_texture_basisu", "EXT_texture_avif", "MSFT_texture_dds")

_Extension = TypeVar("_Extension", bound=schema.Part)


class Materials:
    """The materials that the meshes use, numbered as they are met."""

    def __init__(self, asset: Asset, textures: bool) -> None:
        self._asset, self._textures = asset, textures
        self.materials: list[Material] = []
        self.images: list[Image] = []
        self._material_of: dict[int | str, int] = {}
        self._image_of: dict[int, int] = {}

    def number(self, primitive: schema.Primitive) -> int:
        default = PAINTED if "COLOR_0" in primitive.attributes else PLAIN
        if (key := default.name if primitive.material is None else primitive.material) not in self._material_of:
            self._material_of[key] = len(self.materials)
            self.materials.append(default if primitive.material is None else self._read(primitive.material))
        return self._material_of[key]

    def _read(self, index: int) -> Material:
        document = self._asset.document
        described = self._asset.item(document.materials, index, "material")
        surface, maps, mappings = _surface(described), {}, {}
        normal, occlusion = described.normal_texture, described.occlusion_texture
        for role, use in (
            (COLOUR_MAP, surface.base_color_texture),
            (METAL_ROUGH_MAP, surface.metallic_roughness_texture),
            (NORMAL_MAP, normal),
            (EMISSION_MAP, described.emissive_texture),
            (OCCLUSION_MAP, occlusion),
        ):
            if use is not None:
                texture = self._asset.item(document.textures, use.index, "texture")
                sources = texture.source, *((texture.extension(name) or {}).get("source") for name in _OTHER_SOURCES)
                if (
                    source := next((each for each in sources if isinstance(each, int) and each >= 0), None)
                ) is not None:
                    maps[role], mappings[role] = self._image(source), self._mapping(use, texture)
        red, green, blue, opacity = _within((*surface.base_color_factor, 1.0, 1.0, 1.0, 1.0)[:4])
        blends, masks = described.alpha_mode == "BLEND", described.alpha_mode == "MASK"
        rough, metal, cutoff = _within((surface.roughness_factor, surface.metallic_factor, described.alpha_cutoff))
        strength = _extension(described, EMISSIVE_STRENGTH, schema.EmissiveStrength).emissive_strength
        glow = _within(tuple(strength * part for part in (*described.emissive_factor, 0, 0, 0)[:3]), 0, MAX_FACTOR)
        return Material(
            printable(described.name or f"Material_{index}"),
            (red, green, blue, opacity if blends or masks else 1.0),
            maps,
            cutoff=cutoff * masks,
            blends=blends,
            roughness=rough,
            metallic=metal,
            emission=(glow[0], glow[1], glow[2]),
            normal_strength=_within((normal.scale,), -MAX_FACTOR, MAX_FACTOR)[0] if normal else 1.0,
            occlusion_strength=_within((occlusion.strength,))[0] if occlusion else 1.0,
            double_sided=described.double_sided,
            mappings=mappings,
        )

    def _mapping(self, use: schema.TextureUse, texture: schema.Texture) -> TextureMapping:
        placing, sampler = _extension(use, TEXTURE_TRANSFORM, schema.TextureTransform), schema.TextureSampler()
        if texture.sampler is not None:
            sampler = self._asset.item(self._asset.document.samplers, texture.sampler, "texture sampler")
        wraps = {code: wrap for wrap, code in WRAP_CODES.items()}
        u, v, wide, high, turn = _within((*placing.offset, *placing.scale, placing.rotation), -MAX_FACTOR, MAX_FACTOR)
        return TextureMapping(
            use.tex_coord if placing.tex_coord is None else placing.tex_coord,
            (u, v),
            (wide, high),
            turn,
            (wraps.get(sampler.wrap_s, Wrap.REPEAT), wraps.get(sampler.wrap_t, Wrap.REPEAT)),
        )

    def _image(self, index: int) -> int:
        if index not in self._image_of:
            described = self._asset.item(self._asset.document.images, index, "image")
            beside = described.uri and not described.uri.startswith("data:")
            name, content = (
                (described.uri if beside else described.name) or f"image {index}",
                image_bytes(self._asset, index),
            )
            if self._textures:
                content = content if is_usable(content) else b""
                if warning := texture_warning(name, content):
                    self._asset.warn(warning)
            self._image_of[index] = len(self.images)
            self.images.append(Image(name, content))
        return self._image_of[index]


def image_bytes(asset: Asset, index: int) -> bytes:
    """Nothing for an image that is missing."""
    image = asset.item(asset.document.images, index, "image")
    if image.buffer_view is not None:
        return bytes(asset.view_bytes(image.buffer_view))
    try:
        return asset.attachments.fetch_image(image.uri or "")
    except GaitError:
        return b""


def _surface(material: schema.Material) -> schema.Surface:
    if material.extension(name := "KHR_materials_pbrSpecularGlossiness") is None:
        return material.pbr_metallic_roughness or schema.Surface()
    older = _extension(material, name, schema.SpecularGlossiness)
    return schema.Surface(older.diffuse_factor, older.diffuse_texture, None, 0.0, 1 - older.glossiness_factor)


def _extension(part: schema.Part, name: str, kind: type[_Extension]) -> _Extension:
    """An extension, or its defaults if it is absent or wrong: a character is usable without its look."""
    try:
        return msgspec.convert(part.extension(name) or {}, kind, strict=False)
    except msgspec.ValidationError:
        return kind()


def _within(numbers: tuple[float, ...], low: float = 0.0, high: float = 1.0) -> list[float]:
    return [float(number) for number in np.nan_to_num(numbers).clip(low, high)]
