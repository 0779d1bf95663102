"""A glTF's materials and textures, read and written."""

from contextlib import suppress

import msgspec
import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.formats.gltf.builder import Builder
from gaitstudio.formats.gltf.container import Json
from gaitstudio.formats.images import as_png_or_jpeg, image_file_name, is_usable, mime_type, missing_text, to_srgb
from gaitstudio.formats.names import printable
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.skin import COLOUR_MAP, EMISSION_MAP, NORMAL_MAP, Image, Material, Skin

PLAIN = Material("Plain", (0.5, 0.5, 0.5, 1.0))  # for a mesh without a material
OCCLUSION_MAP, METAL_ROUGH_MAP = "occlusion", "metal and roughness"
CLAMP = 33071
BLEND_CUTOFF = 0.3  # at which the viewport cuts out what an engine would blend


class Materials:
    """Those that the meshes use, numbered as they are met."""

    def __init__(self, asset: Asset, textures: bool) -> None:
        self._asset, self._textures = asset, textures
        self.materials: list[Material] = []
        self.images: list[Image] = []
        self._material_of: dict[int | None, int] = {}
        self._image_of: dict[int, int] = {}

    def number(self, primitive: schema.Primitive) -> int:
        if primitive.material not in self._material_of:
            self._material_of[primitive.material] = len(self.materials)
            self.materials.append(self._read(primitive.material))
        return self._material_of[primitive.material]

    def colours(self, primitive: schema.Primitive, count: int) -> Floats:
        """(count, 3), sRGB."""
        own, linear = primitive.attributes.get("COLOR_0"), np.ones((count, 3))
        if own is not None and len(painted := self._asset.floats(own, 3, 4)) == count:
            linear *= painted[:, :3]
        if primitive.material is not None or own is None:
            linear *= self.materials[self.number(primitive)].colour[:3]
        return to_srgb(linear)

    def uvs(self, primitive: schema.Primitive, count: int) -> Floats:
        """(count, 2): the set that the colour texture uses, with its transform applied."""
        placing, number = schema.TextureTransform(), 0
        if primitive.material is not None and (use := _surface(self._described(primitive.material)).base_color_texture):
            with suppress(msgspec.ValidationError):
                placing = msgspec.convert(use.extension("KHR_texture_transform") or {}, schema.TextureTransform)
            number = use.tex_coord if placing.tex_coord is None else placing.tex_coord
        accessor = primitive.attributes.get(f"TEXCOORD_{number}")
        if accessor is None or len(uv := self._asset.array(accessor, 2)) != count:
            return np.zeros((count, 2))
        with np.errstate(all="ignore"):
            cos, sin = np.cos(placing.rotation), np.sin(placing.rotation)
            placed = (uv * placing.scale) @ np.array([[cos, -sin], [sin, cos]]) + placing.offset
        return np.nan_to_num(placed).clip(-1e6, 1e6)

    def _described(self, index: int) -> schema.Material:
        return self._asset.item(self._asset.document.materials, index, "material")

    def _read(self, index: int | None) -> Material:
        if index is None:
            return PLAIN
        described, document = self._described(index), self._asset.document
        surface, maps, clamped = _surface(described), {}, False
        for role, use in (
            (COLOUR_MAP, surface.base_color_texture),
            (METAL_ROUGH_MAP, surface.metallic_roughness_texture),
            (NORMAL_MAP, described.normal_texture),
            (EMISSION_MAP, described.emissive_texture),
            (OCCLUSION_MAP, described.occlusion_texture),
        ):
            if use is not None:
                texture = self._asset.item(document.textures, use.index, "texture")
                source = (texture.extension("EXT_texture_webp") or {}).get("source", texture.source)
                if isinstance(source, int) and source >= 0:
                    maps[role] = self._image(source)
                if role == COLOUR_MAP and texture.sampler is not None:
                    clamped = self._asset.item(document.samplers, texture.sampler, "texture sampler").wrap_s == CLAMP
        red, green, blue, opacity, rough, metal, cutoff = (
            np.nan_to_num(
                [
                    *(*surface.base_color_factor, 1.0, 1.0, 1.0, 1.0)[:4],
                    surface.roughness_factor,
                    surface.metallic_factor,
                    {"MASK": described.alpha_cutoff, "BLEND": BLEND_CUTOFF}.get(described.alpha_mode, 0.0),
                ]
            )
            .clip(0, 1)
            .tolist()
        )
        name, blends = printable(described.name or f"Material_{index}"), described.alpha_mode == "BLEND"
        return Material(name, (red, green, blue, opacity), maps, cutoff, blends, clamped, rough, metal)

    def _image(self, index: int) -> int:
        if index not in self._image_of:
            described = self._asset.item(self._asset.document.images, index, "image")
            beside = described.uri and not described.uri.startswith("data:")
            name, content = described.uri if beside else described.name, image_bytes(self._asset, index)
            if self._textures and not is_usable(content):
                self._asset.warn(missing_text(name or f"image {index}"))
                content = b""
            self._image_of[index] = len(self.images)
            self.images.append(Image(name or f"image {index}", content))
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
    if older := material.extension("KHR_materials_pbrSpecularGlossiness"):
        renamed = {"baseColorFactor": older.get("diffuseFactor", ()), "baseColorTexture": older.get("diffuseTexture")}
        try:
            return msgspec.convert(renamed | {"metallicFactor": 0}, schema.Surface)
        except msgspec.ValidationError:
            return schema.Surface()
    return material.pbr_metallic_roughness or schema.Surface()


class MaterialWriter:
    """Adds each of a skin's materials and images to a document once, when it is first used."""

    def __init__(self, builder: Builder, skin: Skin) -> None:
        self._builder, self._skin = builder, skin
        self._materials: dict[tuple[int, bool], int] = {}
        self._images: dict[int, int | None] = {}

    def number(self, index: int, painted: bool) -> int:
        """The colours of a painted mesh hold the material's already."""
        if (index, painted) not in self._materials:
            self._materials[index, painted] = self._builder.add("materials", self._described(index, painted))
        return self._materials[index, painted]

    def _described(self, index: int, painted: bool) -> Json:
        material = self._skin.materials[index]
        colour = [1.0, 1.0, 1.0, material.colour[3]] if painted else list(material.colour)
        surface = {
            "baseColorFactor": colour,
            "metallicFactor": material.metallic,
            "roughnessFactor": material.roughness,
        }
        described: Json = {"name": material.name, "doubleSided": True, "pbrMetallicRoughness": surface}
        if material.blends:
            described["alphaMode"] = "BLEND"
        elif material.cutoff:
            described |= {"alphaMode": "MASK", "alphaCutoff": material.cutoff}
        for role, holder, key in (
            (COLOUR_MAP, surface, "baseColorTexture"),
            (METAL_ROUGH_MAP, surface, "metallicRoughnessTexture"),
            (NORMAL_MAP, described, "normalTexture"),
            (EMISSION_MAP, described, "emissiveTexture"),
            (OCCLUSION_MAP, described, "occlusionTexture"),
        ):
            if role in material.maps and (image := self._image(material.maps[role])) is not None:
                texture = {"source": image}
                if material.clamped:
                    texture["sampler"] = self._builder.add("samplers", {"wrapS": CLAMP, "wrapT": CLAMP})
                holder[key] = {"index": self._builder.add("textures", texture)}
        if "emissiveTexture" in described:
            described["emissiveFactor"] = [1.0, 1.0, 1.0]
        return described

    def _image(self, index: int) -> int | None:
        if index not in self._images:
            image, self._images[index] = self._skin.images[index], None
            if content := as_png_or_jpeg(image.content):
                place = {"bufferView": self._builder.add_view(content), "mimeType": mime_type(content)}
                self._images[index] = self._builder.add("images", {"name": image_file_name(image.name), **place})
        return self._images[index]
