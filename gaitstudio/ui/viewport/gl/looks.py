"""A skin's materials as the viewport shows them: colour, opacity and emission, each with its tiling."""

from typing import Any, NamedTuple

import numpy as np

from gaitstudio.formats.images import decode_image
from gaitstudio.formats.packed_maps import Packed, colour_with_opacity
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.skin import COLOUR_MAP, EMISSION_MAP, OPACITY_MAP, Material, Skin, TextureMapping
from gaitstudio.ui.viewport.gl.objects import Texture

MAX_TEXTURE_SIDE = 2048
SOLID, INVISIBLE = 0.95, 0.02  # what lies between these opacities is blended
_SHOWN_MAPS = COLOUR_MAP, OPACITY_MAP, EMISSION_MAP
_WHITE = Packed(np.full((1, 1, 4), 255, np.uint8), TextureMapping())


class Picture:
    """It is decoded on any thread, and goes to the graphics card when it is first drawn."""

    def __init__(self, packed: Packed) -> None:
        self._pixels, self.mapping = np.ascontiguousarray(packed.pixels), packed.mapping
        self.least_opacity = int(packed.pixels[..., 3].min()) / 255
        self._texture: Texture | None = None

    @property
    def texture(self) -> Texture:
        if self._texture is None:
            self._texture = Texture(self._pixels)
            self._texture.smooth(self.mapping.wrap)
        return self._texture

    def destroy(self) -> None:
        if self._texture is not None:
            self._texture.destroy()
            self._texture = None


class Look(NamedTuple):
    colour: Picture
    emission: Picture | None
    uniforms: dict[str, Any]
    cutoff: float  # the least opacity that is drawn as solid
    blends: bool  # some of it is see-through


class Looks:
    """Materials that have the same maps share their textures."""

    def __init__(self, skin: Skin) -> None:
        self._skin = skin
        self._pictures: dict[object, Picture | None] = {}
        mapped = (each.mapping(role).uv_set for each in skin.materials for role in _SHOWN_MAPS if role in each.maps)
        self._uv_sets = sorted({number for number in mapped if number < len(skin.uv_sets)})[:2]

    def uvs(self) -> Floats:
        """(vertices, 4): the first two sets that are used."""
        uvs = np.zeros((len(self._skin.vertices), 2, 2), np.float32)
        for column, number in enumerate(self._uv_sets):
            uvs[:, column] = self._skin.uv_sets[number]
        return uvs.reshape(-1, 4)

    def of(self, material: Material) -> Look | None:
        """A material's look; None for one that the vertices' colours show in full."""
        colour, opacity = self._picture(material, COLOUR_MAP, OPACITY_MAP), material.colour[3]
        glows = max(material.emission) > 0
        emission = self._picture(material, EMISSION_MAP) if glows else None
        if emission is None and EMISSION_MAP in material.maps:  # it is missing, and would have lit only a part
            glows = False
        blends = material.blends and opacity * (colour.least_opacity if colour else 1) < SOLID
        if not (colour or glows or blends):
            return None
        white = self._pictures["white"] = self._pictures.get("white") or Picture(_WHITE)
        tiling, shift = np.zeros((4, 4)), np.zeros(4)
        for row, picture in ((0, colour or white), (2, emission or white)):
            matrix, column = picture.mapping.matrix, 2 * (picture.mapping.uv_set in self._uv_sets[1:])
            tiling[row : row + 2, column : column + 2], shift[row : row + 2] = matrix[:2, :2], matrix[:2, 2]
        uniforms = {"tiling": tiling, "shift": shift, "opacity": float(opacity), "emission": material.emission}
        cutoff = SOLID if blends else 0.0 if material.blends else material.cutoff
        return Look(colour or white, (emission or white) if glows else None, uniforms, cutoff, blends)

    def _picture(self, material: Material, *roles: str) -> Picture | None:
        key = tuple((material.maps.get(role), material.mapping(role)) for role in roles)
        if key not in self._pictures:
            packed = None
            if COLOUR_MAP in roles:
                packed = colour_with_opacity(self._skin, material, MAX_TEXTURE_SIDE)
            elif (image := key[0][0]) is not None:
                pixels = decode_image(self._skin.images[image].content, MAX_TEXTURE_SIDE)
                packed = None if pixels is None else Packed(pixels, key[0][1])
            self._pictures[key] = None if packed is None else Picture(packed)
        return self._pictures[key]

    def destroy(self) -> None:
        for picture in filter(None, self._pictures.values()):
            picture.destroy()
