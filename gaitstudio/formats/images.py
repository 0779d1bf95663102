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
from gaitstudio.formats.files import in_any_case, read_file
from gaitstudio.limits import MAX_TEXTURE_PIXELS
from gaitstudio.maths.arrays import Floats

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".tga", ".bmp", ".tif", ".tiff", ".ktx2")
MIME_TYPES = {b"\x89PNG": "image/png", b"\xff\xd8": "image/jpeg", b"RIFF": "image/webp", b"\xabKTX": "image/ktx2"}
TEXTURE_FOLDER = "textures"
_DECODERS = ("PNG", "JPEG", "WEBP", "TGA", "BMP", "TIFF")
_ELSEWHERE = re.compile(r"/|[a-zA-Z][a-zA-Z0-9+.-]*:")  # an absolute path, a drive or a URL


class _TooLarge(Exception):
    """An image has more pixels than may be decoded."""


def to_srgb(linear: Floats) -> Floats:
    linear = np.clip(linear, 0.0, 1.0)
    return np.where(linear <= 0.0031308, linear * 12.92, 1.055 * linear ** (1 / 2.4) - 0.055)


def to_linear(srgb: Floats) -> Floats:
    return np.where(srgb <= 0.04045, srgb / 12.92, ((srgb + 0.055) / 1.055) ** 2.4)


def image_file_name(reference: str) -> str:
    return PurePosixPath(reference.replace("\\", "/")).name


def find_image(file: Path, reference: str) -> bytes:
    """The image that a character's file refers to, or nothing.

    What we find goes into the user's exports, so a file must not make us read what it likes. Only images are taken,
    from under its own folder or from `textures` beside that folder. A link counts as the place that it leads to.
    """
    folder = file.parent.resolve()
    nearby = (".", f"{file.stem}.fbm", TEXTURE_FOLDER, f"../{TEXTURE_FOLDER}")
    for spelling in dict.fromkeys((unquote(reference), reference)):
        relative, name = spelling.replace("\\", "/"), image_file_name(spelling)
        places = [] if _ELSEWHERE.match(relative) else [relative]
        for place in (*places, *(f"{each}/{name}" for each in nearby)) if relative.isprintable() else ():
            try:
                found = in_any_case(folder, place).resolve()
                if found.suffix.lower() in IMAGE_SUFFIXES and _may_read(found, folder):
                    return read_image(found)
            except (GaitError, OSError, RuntimeError):
                continue
    return b""


def _may_read(image: Path, folder: Path) -> bool:
    beside = (above for above in image.parents if above.parent == folder.parent)
    return image.is_relative_to(folder) or any(above.name.lower() == TEXTURE_FOLDER for above in beside)


def read_image(path: Path) -> bytes:
    if not is_usable(content := read_file(path)):
        raise GaitError(f"{path.name} is not an image that can be shown. Choose a PNG, JPEG, WebP, TGA, BMP or TIFF.")
    return content


def mime_type(content: bytes) -> str | None:
    return next((kind for start, kind in MIME_TYPES.items() if content.startswith(start)), None)


def is_usable(content: bytes) -> bool:
    """Whether it is an image. One that is too large to decode, or is KTX2, can still be passed on as it is."""
    try:
        return mime_type(content) == "image/ktx2" or (bool(content) and _opened(content) is not None)
    except _TooLarge:
        return True


def texture_warning(name: str, content: bytes) -> str | None:
    """Why a texture cannot be shown, if it cannot."""
    texture = f"the texture {image_file_name(name)[:80]!r}"
    if not content:
        return (
            f"{texture} is damaged, or was not found in the file's folder or in `textures` beside that, so its "
            "surface is plain. Put it beside the file, or use Locate Textures in the Rig panel."
        )
    if mime_type(content) == "image/ktx2":
        return f"{texture} is KTX2 (KHR_texture_basisu), which is not shown and stays only in an exported glTF."
    try:
        _opened(content)
    except _TooLarge:
        fate = "It stays in exported files" if as_png_or_jpeg(content) else "Scale it down, or save it as a PNG"
        return f"{texture} is larger than the limit of {MAX_TEXTURE_PIXELS:,} pixels, so it is not shown. {fate}."
    return None


def as_png_or_jpeg(content: bytes) -> bytes:
    """The two kinds that every program reads. Nothing if it cannot be decoded."""
    if mime_type(content) in ("image/png", "image/jpeg"):
        return content
    return b"" if (pixels := decode_image(content)) is None else encode_png(pixels)


def encode_png(pixels: NDArray[np.uint8]) -> bytes:
    """Encode a PNG, without an alpha that is opaque throughout, which Blender would take for an opacity map."""
    from PIL import Image

    opaque = pixels.shape[2:] == (4,) and pixels[..., 3].min() == 255
    Image.fromarray(pixels[..., :3] if opaque else pixels).save(packed := io.BytesIO(), "PNG")
    return packed.getvalue()


def decode_image(content: bytes, largest_side: int | None = None) -> NDArray[np.uint8] | None:
    """(height, width, 4), or None."""
    from PIL import Image

    try:
        image = _opened(content)
        if image.mode.startswith("I"):  # grey in 16 bits, which Pillow would clip to white
            image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
        pixels = np.asarray(image.convert("RGBA"))
    except Exception:  # Pillow's decoders raise many kinds, and a character is usable without its texture
        return None
    if largest_side and (share := largest_side / max(image.size)) < 1:
        return resized(pixels, max(round(image.height * share), 1), max(round(image.width * share), 1))
    return pixels


def resized(pixels: NDArray[np.uint8], height: int, width: int) -> NDArray[np.uint8]:
    """Each channel by itself: Pillow would blacken what is transparent, and an opaque material still shows that."""
    from PIL import Image

    if pixels.shape[:2] == (height, width):
        return pixels
    bands = (
        band.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
        for band in Image.fromarray(pixels).split()
    )
    return np.dstack([np.asarray(band) for band in bands])


def opacity_of(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """(height, width): an opacity map's alpha, or its grey if all of it is opaque."""
    return pixels[..., 3] if pixels[..., 3].min() < 255 else pixels[..., 1]


def _opened(content: bytes) -> Any:
    """The image, with only its header read. None if it is no image."""
    from PIL import Image

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", Image.DecompressionBombWarning)
            image = Image.open(io.BytesIO(content), formats=_DECODERS)
    except Image.DecompressionBombError:
        raise _TooLarge from None
    except Exception:
        return None
    if image.width * image.height > MAX_TEXTURE_PIXELS:
        raise _TooLarge
    return image
