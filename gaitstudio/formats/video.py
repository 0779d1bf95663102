"""Turns a run of rendered frames into the bytes of a PNG, GIF, WebP or MP4 file."""

import sys
from collections.abc import Iterator
from fractions import Fraction
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from PIL import Image

from gaitstudio.errors import GaitError

FORMATS = {".mp4": "MP4 video", ".png": "PNG sequence", ".gif": "GIF animation", ".webp": "WebP animation"}
NO_MP4 = (
    "This build has no MP4 encoder. Use GIF or WebP, or install Gait Studio with pip and add the package av."
    if getattr(sys, "frozen", False)
    else 'MP4 needs the optional package "av": pip install av. PNG, GIF and WebP work without it.'
)
BT_709, LIMITED_RANGE = 1, 1  # as FFmpeg numbers them
H264_OPTIONS = {"crf": "18", "preset": "veryfast"}  # the default preset takes three times as long
MAX_GIF_FPS = 50  # frames per second: viewers slow anything faster down
MAX_GIF_PIXELS = 600_000_000  # all frames are in memory at once, at a byte for each pixel


def has_mp4() -> bool:
    return find_spec("av") is not None


def check_video(suffix: str, count: int, width: int, height: int) -> None:
    if suffix not in FORMATS:
        raise GaitError(f"A playblast cannot be saved as {suffix or 'that'}. End the name with {', '.join(FORMATS)}.")
    if suffix == ".mp4" and not has_mp4():
        raise GaitError(NO_MP4)
    if suffix == ".gif" and count * width * height > MAX_GIF_PIXELS:
        raise GaitError(f"{count:,} frames of that size are too much for a GIF. Use WebP, fewer frames or less width.")


def encode(suffix: str, images: Iterator[Image.Image], count: int, fps: Fraction) -> bytes:
    """Each image is drawn only when the encoder asks for it, so progress and Cancel cover the encoding too."""
    if suffix == ".mp4":
        return _mp4(images, fps)
    out = BytesIO()
    if suffix == ".png":
        next(images).save(out, "PNG")
    elif suffix == ".gif":
        reduced = (image.quantize(255, dither=Image.Dither.NONE) for image in images)
        next(reduced).save(
            out, "GIF", save_all=True, append_images=reduced, duration=_durations(count, fps, 10), loop=0
        )
    else:
        _streamed(images, count).save(
            out, "WEBP", save_all=True, duration=_durations(count, fps, 1), quality=88, method=2
        )
    return out.getvalue()


def _durations(count: int, fps: Fraction, tick: int) -> list[int]:
    """Milliseconds in the format's own ticks, rounded so that the errors do not add up."""
    return (np.diff(np.round(np.arange(count + 1) * 1000 / float(fps) / tick)) * tick).astype(int).tolist()


def _streamed(images: Iterator[Image.Image], count: int) -> Image.Image:
    """An animation that holds one frame at a time. Given a list, Pillow's WebP writer would hold them all."""
    shown: Any = next(images)
    shown.n_frames, shown.seek = count, lambda frame: frame and shown.paste(next(images))
    return shown


def _mp4(images: Iterator[Image.Image], fps: Fraction) -> bytes:
    """Through a file, because the index is moved to the front at the end, so that it plays while it downloads."""
    import av

    with TemporaryDirectory(prefix="gaitstudio-") as folder:
        path = Path(folder, "video.mp4")
        try:
            with av.open(str(path), "w", options={"movflags": "+faststart"}) as container:
                stream = container.add_stream("h264", rate=fps.limit_denominator(1001), options=dict(H264_OPTIONS))
                codec = stream.codec_context
                codec.pix_fmt, codec.color_range = "yuv420p", LIMITED_RANGE
                codec.colorspace = codec.color_primaries = codec.color_trc = BT_709
                for index, image in enumerate(images):
                    if not index:
                        stream.width, stream.height = image.size
                    # Unless told, FFmpeg converts by BT.601, and a player that reads the tags shifts every colour.
                    frame = av.VideoFrame.from_image(image).reformat(
                        format="yuv420p", dst_colorspace=BT_709, dst_color_range=LIMITED_RANGE
                    )
                    container.mux(stream.encode(frame))
                container.mux(stream.encode())
        except av.FFmpegError as error:
            raise GaitError(
                f"The MP4 could not be encoded ({error.strerror}). Check that the temporary folder has room."
            ) from error
        return path.read_bytes()
