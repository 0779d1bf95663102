"""A material as FBX holds it. A texture replaces its property's value there, so factors go into the images."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePath

import numpy as np
from numpy.typing import ArrayLike

from gaitstudio.formats.fbx.materials import FLIP_V, is_see_through
from gaitstudio.formats.fbx.phong import METAL_ROUGHNESS, PHONG_VALUES, TEXTURE_PLACING
from gaitstudio.formats.images import as_png_or_jpeg, decode_image, encode_png, image_file_name, to_linear, to_srgb
from gaitstudio.formats.packed_maps import Pixels
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.skin import (
    COLOUR_MAP,
    EMISSION_MAP,
    GLOSS_MAP,
    METAL_MAP,
    METAL_ROUGH_MAP,
    NORMAL_MAP,
    OCCLUSION_MAP,
    OPACITY_MAP,
    ROUGHNESS_MAP,
    Image,
    Material,
    Skin,
    TextureMapping,
    Wrap,
)

LEVELS = np.arange(256) / 255
WHITE = (1.0, 1.0, 1.0)

Values = Mapping[str, tuple[float, ...]]


@dataclass(frozen=True)
class PhongTexture:
    image: Image  # a PNG or a JPEG, or only the name of a file that was not found
    mapping: TextureMapping  # of which the UV set and the wrap count
    placing: Values = field(default_factory=dict)


@dataclass(frozen=True)
class Phong:
    values: Values
    textures: dict[str, PhongTexture]  # by property
    in_uvs: dict[int, TextureMapping] = field(default_factory=dict)  # by UV set: what the mesh must apply to it


def as_phong(skin: Skin, material: Material) -> Phong:
    return _as_it_came(skin, material) if material.fbx_values else _converted(skin, material)


def _as_it_came(skin: Skin, material: Material) -> Phong:
    values, textures = material.fbx_values, {}
    for role, prop in material.fbx_properties.items():
        if (role := role if role in material.maps else COLOUR_MAP) in material.maps:  # its alpha gave the opacity
            image = skin.images[material.maps[role]]
            placing = {name: values[f"{prop}|{name}"] for name in TEXTURE_PLACING if f"{prop}|{name}" in values}
            plain = Image(image.name, as_png_or_jpeg(image.content))
            textures[prop] = PhongTexture(plain, material.mapping(role), placing)
    return Phong({name: values[name] for name in PHONG_VALUES if name in values}, textures)


def _converted(skin: Skin, material: Material) -> Phong:
    textures = {prop: texture for prop, texture in _textures(skin, material) if texture}
    colour, opacity, strength = material.colour[:3], material.colour[3], max(material.emission)
    if not material.blends or "TransparentColor" in textures:
        opacity = float(opacity >= material.cutoff or "TransparentColor" in textures)
    shininess = (10 - 10 * material.roughness) ** 2
    tinted = "DiffuseColor" in textures and textures["DiffuseColor"].image.content
    values = {
        "DiffuseColor": WHITE if tinted else colour,
        "DiffuseFactor": (1.0,),
        "AmbientColor": (0.0, 0.0, 0.0),
        "EmissiveColor": tuple(part / (strength or 1) for part in material.emission),
        "EmissiveFactor": (strength,),
        # Programs differ in which of these three they read, and Maya multiplies the first two.
        "TransparentColor": WHITE if opacity < 1 else (0.0, 0.0, 0.0),
        "TransparencyFactor": (1 - opacity,),
        "Opacity": (opacity,),
        "BumpFactor": (material.normal_strength,),
        "SpecularColor": WHITE,
        "SpecularFactor": (0.25,),  # which Blender takes for glTF's reflectance of 4%
        "Shininess": (shininess,),
        "ShininessExponent": (shininess,),
        "ReflectionColor": colour,
        "ReflectionFactor": (material.metallic,),
        METAL_ROUGHNESS: (1.0,),
    }
    # Programs agree only on a texture's repeats. Any other placing goes into the UVs, if all their maps share it.
    in_uvs = {}
    for uv_set in {texture.mapping.uv_set for texture in textures.values()}:
        first, *others = (texture.mapping for texture in textures.values() if texture.mapping.uv_set == uv_set)
        if _placing(first).keys() - {"Scaling"} and all(np.allclose(first.matrix, each.matrix) for each in others):
            in_uvs[uv_set] = first
    for prop, texture in textures.items():
        if texture.mapping.uv_set not in in_uvs:
            textures[prop] = replace(texture, placing=_placing(texture.mapping))
    return Phong(values, textures, in_uvs)


def _textures(skin: Skin, material: Material) -> Iterator[tuple[str, PhongTexture | None]]:
    def texture(role: str, tables: Floats | None = None, channel: int | None = None) -> PhongTexture | None:
        if role not in material.maps:
            return None
        return _texture(skin.images[material.maps[role]], material.mapping(role), tables, channel)

    colour, opacity = _colour_and_opacity(skin, material) if COLOUR_MAP in material.maps else (None, None)
    yield "DiffuseColor", colour
    yield "TransparentColor", opacity or texture(OPACITY_MAP)
    yield "NormalMap", texture(NORMAL_MAP)
    if (strength := max(material.emission)) > 0:
        yield "EmissiveColor", texture(EMISSION_MAP, _tinting(np.divide(material.emission, strength), LEVELS))
    rough, metal = LEVELS * material.roughness, LEVELS * material.metallic
    if material.roughness:
        packed = texture(METAL_ROUGH_MAP, rough, 1)
        yield "ShininessExponent", packed or texture(ROUGHNESS_MAP) or texture(GLOSS_MAP, rough[::-1], 1)
    if material.metallic:
        yield "ReflectionFactor", texture(METAL_ROUGH_MAP, metal, 2) or texture(METAL_MAP)
    yield "AmbientColor", texture(OCCLUSION_MAP, 1 - material.occlusion_strength * (1 - LEVELS), 0)


def _colour_and_opacity(skin: Skin, material: Material) -> tuple[PhongTexture | None, PhongTexture | None]:
    """Blender takes any alpha of a colour map for the opacity, and darkens the colour by it. Only a cut-out's stays."""
    image, mapping, tint = skin.images[material.maps[COLOUR_MAP]], material.mapping(COLOUR_MAP), material.colour[:3]
    alpha = LEVELS * material.colour[3]
    alpha = alpha if material.blends else (alpha >= material.cutoff).astype(float)
    counts = OPACITY_MAP not in material.maps and (material.blends or material.cutoff > 0)
    pixels = decode_image(image.content) if counts else None
    if pixels is None or pixels[..., 3].min() == 255:
        return _texture(image, mapping, _tinting(tint, 1.0), None), None
    if is_see_through(255 * alpha[pixels[::4, ::4, 3]]):
        return _texture(image, mapping, _tinting(tint, 1.0), None), _texture(image, mapping, alpha, 3)
    return (_texture(image, mapping, _tinting(tint, alpha), None),) * 2


def _tinting(tint: ArrayLike, alpha: ArrayLike) -> Floats:
    """(4, 256): what each level of red, green, blue and alpha becomes."""
    return np.vstack([to_srgb(np.outer(np.asarray(tint, float), to_linear(LEVELS))), np.broadcast_to(alpha, 256)])


def _texture(image: Image, mapping: TextureMapping, tables: Floats | None, channel: int | None) -> PhongTexture | None:
    """A map with its levels looked up in `tables`, and as the grey of one `channel`. It stays as it is if it can."""
    if not image.content:  # the program that opens the file may have it
        return PhongTexture(image, mapping) if channel is None and PurePath(image.name).suffix else None
    mirrors = [wrap == Wrap.MIRROR for wrap in mapping.wrap]
    lookup = np.round(255 * (np.tile(LEVELS, (4, 1)) if tables is None else tables)).astype(np.uint8)
    same = (lookup == np.arange(256)).all(axis=-1)
    untouched = channel is None and not any(mirrors) and same[:3].all()
    pixels = None if untouched and (same[3] or image.content.startswith(b"\xff\xd8")) else decode_image(image.content)
    if pixels is None or (untouched and (lookup[3][pixels[..., 3]] == pixels[..., 3]).all()):
        content = as_png_or_jpeg(image.content) if channel is None else b""
        return PhongTexture(Image(image.name, content), mapping) if content else None
    stem = PurePath(image_file_name(image.name)).stem
    if channel is None:
        pixels = np.dstack([table[pixels[..., at]] for at, table in enumerate(lookup)])
    else:
        pixels, stem = lookup[pixels[..., channel]], f"{stem}_{('occlusion', 'roughness', 'metal', 'opacity')[channel]}"
        pixels = np.dstack([pixels] * 4) if channel == 3 else pixels  # some programs read the grey, others the alpha
    pixels, mapping = _with_mirrors_laid_out(pixels, mapping)
    return PhongTexture(Image(f"{stem}.png", encode_png(pixels)), mapping)


def _with_mirrors_laid_out(pixels: Pixels, mapping: TextureMapping) -> tuple[Pixels, TextureMapping]:
    """FBX can only repeat or clamp, so the image gets its mirror image beside it and below it."""
    if Wrap.MIRROR not in mapping.wrap:
        return pixels, mapping
    for axis, wrap in zip((1, 0), mapping.wrap, strict=True):
        beside = np.flip(pixels, axis) if wrap == Wrap.MIRROR else pixels
        if wrap == Wrap.CLAMP:
            beside = pixels.take([-1] * pixels.shape[axis], axis)
        pixels = np.concatenate([pixels, beside], axis)
    (u, v), (wide, high) = mapping.offset, mapping.scale
    return pixels, replace(mapping, offset=(u / 2, v / 2), scale=(wide / 2, high / 2))


def _placing(mapping: TextureMapping) -> Values:
    """The texture's properties, as Blender reads them. Those at their defaults are left out."""
    matrix = FLIP_V @ mapping.matrix @ FLIP_V
    offset = np.where(np.not_equal(mapping.wrap, Wrap.CLAMP), matrix[:2, 2] - np.round(matrix[:2, 2]), matrix[:2, 2])
    shift = np.round(-np.linalg.pinv(matrix[:2, :2]) @ offset, 9).tolist()
    stated = {"Translation": (*shift, 0.0), "Rotation": (0.0, 0.0, mapping.rotation), "Scaling": (*mapping.scale, 1.0)}
    return {name: numbers for name, numbers in stated.items() if numbers != TEXTURE_PLACING[name]}
