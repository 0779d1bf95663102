"""One colour for each vertex, from its material, its own colour and its texture."""

import io
import warnings

import msgspec
import numpy as np
from numpy.typing import NDArray

from gaitstudio.errors import GaitError
from gaitstudio.formats.gltf import schema
from gaitstudio.formats.gltf.asset import Asset
from gaitstudio.maths.arrays import Floats

DEFAULT_GREY = 0.5  # linear; the grey of a mesh without a material
TEXTURE_SIZE = 512  # pixels; vertices lie further apart than this resolves
CLAMP, MIRROR = 33071, 33648


def to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0.0, 1.0)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


class VertexColours:
    def __init__(self, asset: Asset, textures: bool) -> None:
        self.asset, self.textures = asset, textures
        self.images: dict[int, NDArray[np.uint8] | None] = {}

    def colours(self, primitive: schema.Primitive, count: int) -> Floats:
        """(count, 3), sRGB."""
        asset, own = self.asset, primitive.attributes.get("COLOR_0")
        linear = np.full((count, 3), DEFAULT_GREY if primitive.material is None and own is None else 1.0)
        if own is not None and len(painted := asset.floats(own, 3, 4)) == count:
            linear *= painted[:, :3]
        if primitive.material is not None:
            surface = _surface(asset.item(asset.document.materials, primitive.material, "material"))
            linear *= np.clip(np.nan_to_num((*surface.base_color_factor, 1.0, 1.0, 1.0)[:3]), 0, 1)
            if self.textures and surface.base_color_texture is not None:
                linear *= self._texels(primitive, surface.base_color_texture, count)
        return to_srgb(linear)

    def _texels(self, primitive: schema.Primitive, use: schema.TextureUse, count: int) -> Floats | float:
        asset = self.asset
        texture = asset.item(asset.document.textures, use.index, "texture")
        source = (
            (texture.extension("EXT_texture_webp") or {}).get("source") if texture.source is None else texture.source
        )
        try:
            placing = msgspec.convert(use.extension("KHR_texture_transform") or {}, schema.TextureTransform)
        except msgspec.ValidationError:
            placing = schema.TextureTransform()
        accessor = primitive.attributes.get(
            f"TEXCOORD_{use.tex_coord if placing.tex_coord is None else placing.tex_coord}"
        )
        if accessor is None or not isinstance(source, int) or source < 0 or (pixels := self._pixels(source)) is None:
            return DEFAULT_GREY
        if len(uv := asset.array(accessor, 2)) != count:
            return DEFAULT_GREY
        wraps = schema.TextureSampler()
        if texture.sampler is not None:
            wraps = asset.item(asset.document.samplers, texture.sampler, "texture sampler")
        with np.errstate(all="ignore"):
            cos, sin = np.cos(placing.rotation), np.sin(placing.rotation)
            uv = np.nan_to_num((uv * placing.scale) @ np.array([[cos, -sin], [sin, cos]]) + placing.offset)
        rows, columns = _pixel(uv[:, 1], wraps.wrap_t, pixels.shape[0]), _pixel(uv[:, 0], wraps.wrap_s, pixels.shape[1])
        return to_linear(pixels[rows, columns] / 255)

    def _pixels(self, index: int) -> NDArray[np.uint8] | None:
        if index not in self.images:
            self.images[index] = self._decode(index)
        return self.images[index]

    def _decode(self, index: int) -> NDArray[np.uint8] | None:
        from PIL import Image

        if (content := image_bytes(self.asset, index)) is None:
            return None
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("error", Image.DecompressionBombWarning)
                image = Image.open(io.BytesIO(content), formats=("PNG", "JPEG", "WEBP"))
            image.draft("RGB", (TEXTURE_SIZE, TEXTURE_SIZE))
            size = min(image.width, TEXTURE_SIZE), min(image.height, TEXTURE_SIZE)
            return np.asarray(image.resize(size, Image.Resampling.NEAREST).convert("RGB"))  # a palette must not blur
        except Exception:  # Pillow's decoders raise many kinds, and a character is usable without its texture
            self.asset.warn(f"image {index} cannot be decoded, so its surface is shown plain.")
            return None


def image_bytes(asset: Asset, index: int) -> bytes | None:
    """None, with a warning, for an image that is missing."""
    image = asset.item(asset.document.images, index, "image")
    if image.buffer_view is not None:
        return bytes(asset.view_bytes(image.buffer_view))
    try:
        return asset.attachments.fetch(image.uri or "")
    except GaitError:
        name = repr((image.uri or "")[:80])
        asset.warn(f"the texture {name} is not in the file's folder, so its surface is shown plain.")
        return None


def _surface(material: schema.Material) -> schema.Surface:
    if older := material.extension("KHR_materials_pbrSpecularGlossiness"):
        renamed = {"baseColorFactor": older.get("diffuseFactor", ()), "baseColorTexture": older.get("diffuseTexture")}
        try:
            return msgspec.convert(renamed, schema.Surface)
        except msgspec.ValidationError:
            return schema.Surface()
    return material.pbr_metallic_roughness or schema.Surface()


def _pixel(coordinate: Floats, wrap: int, size: int) -> NDArray[np.intp]:
    if wrap == MIRROR:
        coordinate = 1 - np.abs(coordinate % 2 - 1)
    elif wrap != CLAMP:
        coordinate = coordinate % 1
    return np.minimum(np.clip(coordinate, 0, 1) * size, size - 1).astype(np.intp)
