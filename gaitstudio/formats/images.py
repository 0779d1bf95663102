"""Finds, decodes and converts a character's textures."""

import io
import re
import warnings
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from gaitstudio.errors import GaitError
from gaitstudio.formats.files import read_file
from gaitstudio.limits import MAX_TEXTURE_PIXELS
from gaitstudio.maths.arrays import Floats

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff")
MIME_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}
_DECODERS = ("PNG", "JPEG", "WEBP", "TGA", "BMP", "TIFF")
_ELSEWHERE = re.compile(r"/|[a-zA-Z][a-zA-Z0-9+.-]*:")  # an absolute path, a drive or a URL


def to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0.0, 1.0)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def image_file_name(reference: str) -> str:
    return PurePosixPath(reference.replace("\\", "/")).name


def find_image(file: Path, reference: str) -> bytes:
    """The image that a character's file refers to, or nothing.

    A file must not make us read what it likes: only images are taken, and only from under its folder's parent.
    """
    folder = file.parent.resolve()
    for spelling in dict.fromkeys((unquote(reference), reference)):
        relative, name = spelling.replace("\\", "/"), image_file_name(spelling)
        places = [] if _ELSEWHERE.match(relative) else [relative]
        nearby = (".", f"{file.stem}.fbm", "textures", "Textures", "../textures", "../Textures")
        for place in (*places, *(f"{each}/{name}" for each in nearby)) if relative.isprintable() else ():
            try:
                found = (folder / place).resolve()
                if found.suffix.lower() in IMAGE_SUFFIXES and found.is_relative_to(folder.parent):
                    return read_image(found)
            except (GaitError, OSError, RuntimeError):
                continue
    return b""


def read_image(path: Path) -> bytes:
    if _opened(content := read_file(path)) is None:
        raise GaitError(f"{path.name} is not an image that can be shown. Choose a PNG, JPEG, WebP, TGA, BMP or TIFF.")
    return content


def mime_type(content: bytes) -> str | None:
    return next((kind for start, kind in MIME_TYPES.items() if content.startswith(start)), None)


def as_png_or_jpeg(content: bytes) -> bytes:
    """The two kinds that every program reads. Nothing if it cannot be decoded."""
    if mime_type(content) in ("image/png", "image/jpeg"):
        return content
    if (pixels := decode_image(content)) is None:
        return b""
    from PIL import Image

    Image.fromarray(pixels).save(packed := io.BytesIO(), "PNG")
    return packed.getvalue()


def decode_image(content: bytes, largest_side: int | None = None) -> NDArray[np.uint8] | None:
    """(height, width, 4), or None."""
    try:
        image = _opened(content).convert("RGBA")
        if largest_side:
            image.thumbnail((largest_side, largest_side))
        return np.asarray(image)
    except Exception:  # Pillow's decoders raise many kinds, and a character is usable without its texture
        return None


def _opened(content: bytes) -> Any:
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(content), formats=_DECODERS)
    except Exception:
        return None
    return image if image.width * image.height <= MAX_TEXTURE_PIXELS else None


def missing_text(name: str) -> str:
    return (
        f"the texture {image_file_name(name)[:80]!r} was not found or cannot be decoded, so its surface is plain. "
        "Put it beside the file, or use Locate Textures in the Rig panel."
    )


def is_usable(content: bytes) -> bool:
    return bool(content) and _opened(content) is not None
