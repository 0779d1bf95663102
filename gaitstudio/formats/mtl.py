"""Reads the materials of an OBJ, from the MTL files beside it."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import in_any_case, read_file
from gaitstudio.formats.images import find_image, image_file_name, texture_warning
from gaitstudio.formats.names import printable
from gaitstudio.formats.text import decode_text, quoted
from gaitstudio.model.skin import (
    COLOUR_MAP,
    EMISSION_MAP,
    NORMAL_MAP,
    OPACITY_MAP,
    Image,
    Material,
    TextureMapping,
    Wrap,
)

MAX_SHININESS = 1000.0
MAX_FACTOR = 1e6
CUTOFF = 0.5
_MAPS = {"map_kd": COLOUR_MAP, "map_d": OPACITY_MAP, "map_ke": EMISSION_MAP, "norm": NORMAL_MAP}
_OPTION = re.compile(r"-(\w+)((?:\s+(?:[-+]?[\d.]+(?:e[-+]?\d+)?|on|off|[rgbmlz])(?=\s))*)\s+", re.IGNORECASE)


def read_materials(
    obj: Path, libraries: Iterable[str], used: Iterable[str], warnings: list[str]
) -> tuple[dict[str, Material], list[Image]]:
    """Those of the `used` materials that the libraries describe, by name, and the images that they number."""
    described: dict[str, dict[str, str]] = {}
    for library in dict.fromkeys(libraries):
        if not (texts := _texts(obj, library)):
            warnings.append(
                f"{obj.name}: {quoted(library)} was not found, so its surfaces are plain. Put it beside it."
            )
        entries: dict[str, str] = {}
        for line in "\n".join(texts).split("\n"):
            key, _, rest = line.strip().replace("\t", " ").partition(" ")
            if key == "newmtl":
                entries = described[rest.strip()] = {}
            else:
                entries[key.lower()] = rest.strip()
    numbers: dict[str, int] = {}
    materials = {name: _material(name, described[name], numbers) for name in used if name in described}
    images = [Image(name, find_image(obj, name)) for name in numbers]
    warnings += [f"{obj.name}: {note}" for each in images if (note := texture_warning(each.name, each.content))]
    return materials, images


def _texts(obj: Path, library: str) -> list[str]:
    """Only MTL files in the OBJ's own folder are read. One line may name several, or one with spaces in its name."""
    for names in ([library], library.split(), [f"{obj.stem}.mtl"]):
        try:
            files = [in_any_case(obj.parent, image_file_name(name)).resolve() for name in names if name.isprintable()]
            if files and all(file.suffix.lower() == ".mtl" and file.parent == obj.parent.resolve() for file in files):
                return [decode_text(read_file(file), file.name, "MTL") for file in files]
        except (GaitError, OSError, RuntimeError):
            continue
    return []


def _numbers(text: str, default: list[float], most: float = 1.0, least: float = 0.0) -> list[float]:
    """As many as the default has. One number stands for all."""
    try:
        stated = [float(cell) for cell in text.partition("#")[0].replace(",", ".").split()]
    except ValueError:
        stated = []
    return np.nan_to_num(np.resize(stated or default, len(default))).clip(least, most).tolist()


def _material(name: str, entries: dict[str, str], images: dict[str, int]) -> Material:
    maps, mappings = dict[str, int](), dict[str, TextureMapping]()
    for key, role in _MAPS.items():
        if entries.get(key):
            file, mappings[role] = _texture(entries[key])
            maps[role] = images.setdefault(file, len(images))
    red, green, blue = [1.0] * 3 if COLOUR_MAP in maps else _numbers(entries.get("kd", ""), [0.6] * 3)
    # `Tr` is left alone: exporters disagree on whether 1 is clear or solid.
    (opacity,), (metallic,) = _numbers(entries.get("d", ""), [1.0]), _numbers(entries.get("pm", ""), [0.0])
    (shininess,) = _numbers(entries.get("ns", ""), [40.0], MAX_SHININESS)
    (roughness,) = _numbers(entries.get("pr", ""), [1 - (shininess / MAX_SHININESS) ** 0.5])
    glow = [1.0] * 3 if EMISSION_MAP in maps else _numbers(entries.get("ke", ""), [0.0] * 3, MAX_FACTOR)
    material = Material(printable(name) or "Material", (red, green, blue, opacity), maps, mappings=mappings)
    return replace(
        material,
        cutoff=CUTOFF * (OPACITY_MAP in maps),
        blends=opacity < 1,
        roughness=roughness,
        metallic=metallic,
        emission=(glow[0], glow[1], glow[2]),
    )


def _texture(text: str) -> tuple[str, TextureMapping]:
    """The file's name, and what the options before it say. An OBJ's V runs up the image, and ours down."""
    options = {}
    while found := _OPTION.match(text):
        options[found[1]], text = found[2], text[found.end() :]
    wide, high = _numbers(options.get("s", ""), [1.0, 1.0], MAX_FACTOR, -MAX_FACTOR)
    u, v = _numbers(options.get("o", ""), [0.0, 0.0], MAX_FACTOR, -MAX_FACTOR)
    wrap = Wrap.CLAMP if options.get("clamp", "").strip() == "on" else Wrap.REPEAT
    return text.strip('"'), TextureMapping(0, (u, 1 - high - v), (wide, high), wrap=(wrap, wrap))
