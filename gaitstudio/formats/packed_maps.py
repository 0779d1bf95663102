"""Joins maps that an FBX keeps apart and glTF in one image: colour with opacity, and roughness with metal."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gaitstudio.formats.images import decode_image, opacity_of, resized
from gaitstudio.model.skin import (
    COLOUR_MAP,
    GLOSS_MAP,
    METAL_MAP,
    OPACITY_MAP,
    ROUGHNESS_MAP,
    Material,
    Skin,
    TextureMapping,
    Wrap,
)

Pixels = NDArray[np.uint8]
MAX_TILED_SIDE = 4096  # of an image in which a map's repeats are laid out


class Packed(NamedTuple):
    pixels: Pixels  # (height, width, 4)
    mapping: TextureMapping


def colour_with_opacity(skin: Skin, material: Material, largest_side: int | None = None) -> Packed | None:
    """The colour and opacity maps as one image; None if the material has neither."""
    maps, mapping = _on_one_grid(skin, material, (COLOUR_MAP, OPACITY_MAP), largest_side)
    if OPACITY_MAP not in maps:
        return Packed(maps[COLOUR_MAP], mapping) if maps else None
    colour = maps.get(COLOUR_MAP, np.full_like(maps[OPACITY_MAP], 255))
    return Packed(np.dstack([colour[..., :3], opacity_of(maps[OPACITY_MAP])]), mapping)


def metal_with_roughness(skin: Skin, material: Material) -> Packed | None:
    """Roughness in green and metal in blue. None if the material has neither as a map of its own."""
    maps, mapping = _on_one_grid(skin, material, (ROUGHNESS_MAP, GLOSS_MAP, METAL_MAP), None)
    if not maps:
        return None
    pixels = np.full_like(next(iter(maps.values())), 255)
    for role, channel in ((GLOSS_MAP, 1), (ROUGHNESS_MAP, 1), (METAL_MAP, 2)):
        if role in maps:
            pixels[..., channel] = 255 - maps[role][..., 1] if role == GLOSS_MAP else maps[role][..., 1]
    return Packed(pixels, mapping)


def _on_one_grid(
    skin: Skin, material: Material, roles: tuple[str, ...], largest_side: int | None
) -> tuple[dict[str, Pixels], TextureMapping]:
    """The maps that can be decoded, at one size and with one mapping."""
    contents = {role: skin.images[material.maps[role]].content for role in roles if role in material.maps}
    maps = {role: own for role, each in contents.items() if (own := decode_image(each, largest_side)) is not None}
    mappings = [material.mapping(role) for role in maps]
    if not maps:
        return {}, TextureMapping()
    sizes = np.array([pixels.shape[:2] for pixels in maps.values()])
    if len(set(mappings)) == 1:
        return {role: resized(pixels, *sizes.max(axis=0).tolist()) for role, pixels in maps.items()}, mappings[0]
    repeats = np.abs([mapping.scale[::-1] for mapping in mappings]).clip(1)
    height, width = (sizes * repeats).max(axis=0).clip(1, largest_side or MAX_TILED_SIDE).astype(int).tolist()
    laid = {role: _laid_out(pixels, material.mapping(role), height, width) for role, pixels in maps.items()}
    return laid, TextureMapping(mappings[0].uv_set)


def _laid_out(pixels: Pixels, mapping: TextureMapping, height: int, width: int) -> Pixels:
    """The map as it falls on the UVs from 0 to 1."""
    u, v = ((np.arange(count, dtype=np.float32) + 0.5) / count for count in (width, height))
    indices = []
    for row, wrap, count in zip(mapping.matrix.tolist(), mapping.wrap, pixels.shape[1::-1], strict=False):
        place = row[0] * u + row[1] * v[:, None] + row[2]
        if wrap != Wrap.CLAMP:
            place = place % 1 if wrap == Wrap.REPEAT else 1 - np.abs(place % 2 - 1)
        indices.append((place * count).clip(0, count - 1).astype(np.int32))
    return pixels[indices[1], indices[0]]
