"""Reads an FBX's materials and textures.

A texture takes the place of its property's value. FBX has no metal or roughness, so Blender writes them as a Phong
material's reflection and shininess, and so do we. In other programs' files those two mean what they say.
"""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from gaitstudio.formats.fbx.phong import METAL_ROUGHNESS, TEXTURE_PLACING
from gaitstudio.formats.images import decode_image, find_image, is_usable, opacity_of
from gaitstudio.formats.names import printable
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.skin import (
    COLOUR_MAP,
    EMISSION_MAP,
    GLOSS_MAP,
    METAL_MAP,
    NORMAL_MAP,
    OCCLUSION_MAP,
    OPACITY_MAP,
    ROUGHNESS_MAP,
    Image,
    Material,
    TextureMapping,
    Wrap,
)

PLAIN = Material("Plain", (0.5, 0.5, 0.5, 1.0))  # for a mesh without a material
CUTOFF = 0.5  # FBX says only that a texture gives the opacity
MAX_EDGE_SHARE = 0.25  # of a cut-out's visible texels are partly opaque; a map with more of them is see-through
MAX_FACTOR = 1e6
FLIP_V = np.array([[1.0, 0, 0], [0, -1, 1], [0, 0, 1]])  # between FBX's UVs, from the bottom left, and ours
_ROLES = {
    "DiffuseColor": COLOUR_MAP,
    "Diffuse": COLOUR_MAP,
    "NormalMap": NORMAL_MAP,
    "EmissiveColor": EMISSION_MAP,
    "TransparentColor": OPACITY_MAP,
    "TransparencyFactor": OPACITY_MAP,
    "ShininessExponent": GLOSS_MAP,
}
_METAL_ROUGHNESS_ROLES = _ROLES | {
    "ShininessExponent": ROUGHNESS_MAP,
    "ReflectionFactor": METAL_MAP,
    "AmbientColor": OCCLUSION_MAP,
}
_PBR_ROLES = {
    "base_color": COLOUR_MAP,
    "normal_map": NORMAL_MAP,
    "emission_color": EMISSION_MAP,
    "opacity": OPACITY_MAP,
    "roughness": ROUGHNESS_MAP,
    "glossiness": GLOSS_MAP,
    "metalness": METAL_MAP,
    "ambient_occlusion": OCCLUSION_MAP,
}

_Values = dict[str, tuple[float, ...]]
_Texture = dict[str, Any]


def read_images(path: Path, records: list[dict[str, Any]], known: Mapping[str, bytes] | None) -> dict[str, Image]:
    """The images, by the name that materials refer to. `known` takes the place of the files beside it."""
    images = {}
    for record in records:
        name, content = record["name"], record["content"]
        if not is_usable(content):
            content = find_image(path, name) if known is None else known.get(name, b"")
        images[name] = Image(name, content)
    return images


class MaterialReader:
    """Reads the materials of one skin, whose `images` are numbered as they are met."""

    def __init__(self, found: Mapping[str, Image], from_blender: bool) -> None:
        self._found, self._from_blender = found, from_blender
        self._see_through: dict[tuple[str, bool], bool] = {}
        self.images: list[Image] = []

    def read(self, record: dict[str, Any], uv_names: list[str]) -> Material:
        values = _finite(record["values"]) | ({METAL_ROUGHNESS: (1.0,)} if self._from_blender else {})
        roles, properties = _METAL_ROUGHNESS_ROLES if METAL_ROUGHNESS in values else _ROLES, dict[str, str]()
        for prop in record["textures"]:
            properties[prop if roles.get(prop) in properties else roles.get(prop, prop)] = prop
        textures = {role: record["textures"][prop] for role, prop in properties.items()}
        if "pbr_values" in record:  # a shader that we cannot write, so it goes back as one from a glTF would
            textures = {role: textures[role] for role in (COLOUR_MAP, NORMAL_MAP, EMISSION_MAP) if role in textures}
            textures |= {_PBR_ROLES[slot]: use for slot, use in record["pbr_textures"].items() if slot in _PBR_ROLES}
            material = _from_pbr(_finite(record["pbr_values"]), textures)
        else:
            placings = {
                f"{prop}|{name}": numbers
                for prop, texture in record["textures"].items()
                for name, numbers in _finite(texture["placing"]).items()
                if numbers != TEXTURE_PLACING[name]
            }
            material = replace(_from_phong(values, textures), fbx_values=values | placings, fbx_properties=properties)
        if opacity := textures.get(OPACITY_MAP):
            in_colour = opacity["image"] == textures.get(COLOUR_MAP, {}).get("image")
            blends = self._is_see_through(opacity["image"], in_colour)
            material = replace(
                material, colour=(*material.colour[:3], 1.0), cutoff=CUTOFF * (not blends), blends=blends
            )
            if in_colour:
                del textures[OPACITY_MAP]
        return replace(
            material,
            name=printable(record["name"]) or "Material",
            maps={role: self._number(texture["image"]) for role, texture in textures.items()},
            mappings={role: _mapping(each, uv_names, METAL_ROUGHNESS in values) for role, each in textures.items()},
        )

    def _number(self, name: str) -> int:
        self.images += [self._found[name]] * (self._found[name] not in self.images)
        return self.images.index(self._found[name])

    def _is_see_through(self, name: str, by_alpha: bool) -> bool:
        if (name, by_alpha) not in self._see_through:
            pixels = decode_image(self._found[name].content)
            opacity = None if pixels is None else pixels[..., 3] if by_alpha else opacity_of(pixels)
            self._see_through[name, by_alpha] = opacity is not None and is_see_through(opacity)
        return self._see_through[name, by_alpha]


def is_see_through(opacity: np.ndarray) -> bool:
    """Whether these levels from 0 to 255 are a veil's, as against a cut-out's with soft edges."""
    visible = opacity[opacity > 12]
    return bool((visible < 243).sum() > MAX_EDGE_SHARE * len(visible))


def _finite(values: _Values) -> _Values:
    return {name: tuple(np.nan_to_num(each).clip(-MAX_FACTOR, MAX_FACTOR).tolist()) for name, each in values.items()}


def _from_phong(values: _Values, textures: dict[str, _Texture]) -> Material:
    def number(name: str, default: float) -> float:
        return float(np.mean(values.get(name, default)))

    transparency = number("TransparencyFactor", 0)
    if not 0 < transparency < 1:  # Maya has a factor of 1 and says it in the colour; 3ds Max the other way round
        transparency *= number("TransparentColor", 0)
    shininess = number("Shininess", number("ShininessExponent", (10 - 10 * Material.roughness) ** 2))
    material = _material(
        textures,
        values.get("DiffuseColor", PLAIN.colour[:3]),
        number("Opacity", 1 - transparency),
        1 - max(shininess, 0) ** 0.5 / 10,
        number("ReflectionFactor", 0) if METAL_ROUGHNESS in values else 0,
        values.get("EmissiveColor", (0,)),
        number("EmissiveFactor", 1),
    )
    return replace(material, normal_strength=number("BumpFactor", 1) if NORMAL_MAP in textures else 1.0)


def _from_pbr(values: _Values, textures: dict[str, _Texture]) -> Material:
    def number(name: str, default: float) -> float:
        return float(np.mean(values.get(name, default)))

    return _material(
        textures,
        values.get("base_color", PLAIN.colour[:3]),
        number("opacity", 1),
        number("roughness", Material.roughness),
        number("metalness", 0),
        values.get("emission_color", (0,)),
        number("emission_factor", 1),
    )


def _material(
    textures: dict[str, _Texture],
    colour: tuple[float, ...],
    opacity: float,
    roughness: float,
    metallic: float,
    emission: tuple[float, ...],
    strength: float,
) -> Material:
    """Our factors multiply their maps, so each that has a map is 1."""

    def factor(value: Any, *roles: str) -> Floats:
        return np.ones(3) if any(role in textures for role in roles) else np.resize(value, 3).clip(0, None)

    red, green, blue = factor(colour, COLOUR_MAP).clip(0, 1).tolist()
    glow = (factor(emission, EMISSION_MAP) * max(strength, 0)).tolist()
    opacity = min(max(opacity, 0.0), 1.0)
    return Material(
        colour=(red, green, blue, opacity),
        blends=opacity < 1,
        roughness=min(float(factor(roughness, ROUGHNESS_MAP, GLOSS_MAP)[0]), 1.0),
        metallic=min(float(factor(metallic, METAL_MAP)[0]), 1.0),
        emission=(glow[0], glow[1], glow[2]),
    )


def _mapping(texture: _Texture, uv_names: list[str], as_blender: bool) -> TextureMapping:
    """Autodesk's programs scale the UVs, turn them by degrees and add. Blender subtracts first, and takes radians."""
    shift, turn, scale = (TEXTURE_PLACING | _finite(texture["placing"])).values()
    across, down = (Wrap.CLAMP if clamped else Wrap.REPEAT for clamped in texture["clamped"])
    mapping = TextureMapping(
        uv_names.index(texture["uv_set"]) if texture["uv_set"] in uv_names else 0,
        scale=(scale[0], scale[1]),
        rotation=turn[2] if as_blender else float(np.radians(turn[2])),
        wrap=(across, down),
    )
    matrix = FLIP_V @ mapping.matrix @ FLIP_V
    matrix[:2, 2] = -matrix[:2, :2] @ shift[:2] if as_blender else shift[:2]
    u, v = (FLIP_V @ matrix @ FLIP_V)[:2, 2].tolist()
    return replace(mapping, offset=(u, v))
