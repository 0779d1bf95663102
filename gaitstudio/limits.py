"""Sizes that lie well above real use. They are checked before memory is taken."""

import os
import sys
from collections.abc import Sequence
from dataclasses import fields, is_dataclass

from gaitstudio.errors import GaitError

MAX_FILE_BYTES = 2 * 1024**3
MAX_JOINTS = 10_000
MAX_FRAMES = 2_000_000
MAX_JOINT_FRAMES = 100_000_000
JOINT_FRAME_BYTES = 400  # at the peak: solving a walk takes about 240, and writing BVH 370
MAX_NESTING = 2_000
MAX_VERTICES = 20_000_000
MAX_OBJECTS = 50_000  # of a set
SET_TRIANGLE_BYTES = 650  # at the peak, while a walk is solved on it
MAX_SET_METRES, MAX_SET_HEIGHT_METRES = 10_000, 2_500  # a house in millimetres is beyond either
MAX_CELLS = 100_000_000  # of a CSV, counting those that short rows leave out
MAX_WALK_HOURS = 2
MAX_GAITS = 32  # cycles in one gait set
MAX_LAYERS = 200  # over one walk
MAX_ACTORS = 1_000
MAX_SCENE_FPS = 1_000  # where it is stated: smoothing a camera takes time by the square of it
MAX_NEAR_PAIRS = 10_000_000  # of actors, summed over the moments that avoidance looks at: about 1 GB
MIN_ACTOR_SCALE, MAX_ACTOR_SCALE = 0.01, 100.0
MAX_TEXTURE_PIXELS = 16_384 * 8_192
MAX_MAGNITUDE = 1e15  # of any number in a file: products of a few such numbers stay finite


def check_frames(frames: float, where: str, joints: int = 1) -> None:
    """Refuse a length that would exhaust memory. `where` names the file, clip or path."""
    most = min(MAX_FRAMES, MAX_JOINT_FRAMES // max(joints, 1))
    if not frames <= most:
        raise GaitError(
            f"{where}: {frames:,.0f} frames are more than the limit of {most:,}. "
            "Check the times and the frame rate, or split it into parts."
        )
    _check_memory(
        frames * joints * JOINT_FRAME_BYTES,
        f"{where}: {frames:,.0f} frames of {joints:,} joints",
        "Check the times and the frame rate, or split it into parts.",
    )


def _check_memory(needed: float, what: str, advice: str) -> None:
    """A system that runs out of memory may end the program without a word."""
    if (memory := installed_memory()) and needed > memory:
        raise GaitError(
            f"{what} need about {needed / 1e9:.0f} GB of memory, and this computer has {memory / 1e9:.0f} GB. {advice}"
        )


def check_walk(seconds: float, where: str) -> None:
    """A path in millimetres is the usual cause."""
    if seconds > MAX_WALK_HOURS * 3600:
        raise GaitError(
            f"{where} takes {seconds / 3600:,.1f} hours to walk, more than the limit of {MAX_WALK_HOURS}. "
            "Is its unit metres? A CSV may name another, as in x (mm). Check its speeds and pauses too."
        )


def check_cast(walks: Sequence[tuple[int, int]]) -> None:
    """`walks` has each actor's frames and joints, all of which are in memory at once."""
    if len(walks) > 1 and (joints := sum(own for _, own in walks)):
        check_frames(sum(count * own for count, own in walks) / joints, "The scene", joints)


def check_scene_rate(fps: float) -> None:
    if fps > MAX_SCENE_FPS:
        raise GaitError(f"The scene cannot have {fps:,.0f} frames a second. Give it up to {MAX_SCENE_FPS:,}.")


def check_scene_range(frames: float, walked_frames: float, fps: float) -> None:
    """Cameras and props are worked out on every frame, also where nobody walks."""
    check_frames(frames, "The scene")
    if frames > max(MAX_WALK_HOURS * 3600 * fps, walked_frames):
        raise GaitError(
            f"The scene lasts {frames / fps / 3600:,.1f} hours, more than the limit of {MAX_WALK_HOURS}. "
            "Shorten its range, or check its frame rate."
        )


def installed_memory() -> int | None:
    """The computer's memory in bytes, if the system says."""
    if sys.platform == "win32":
        import ctypes

        kilobytes = ctypes.c_ulonglong()
        ctypes.windll.kernel32.GetPhysicallyInstalledSystemMemory(ctypes.byref(kilobytes))
        return kilobytes.value * 1024 or None
    try:
        return max(os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"), 0) or None
    except (OSError, ValueError):
        return None


def check_joints(joints: int, where: str) -> None:
    if joints > MAX_JOINTS:
        raise GaitError(f"{where}: {joints:,} joints are more than the limit of {MAX_JOINTS:,}. Export one character.")


def check_actors(actors: int, where: str) -> None:
    if actors > MAX_ACTORS:
        raise GaitError(f"{where}: {actors:,} actors are more than the limit of {MAX_ACTORS:,}. Split the scene.")


def check_near_pairs(pairs: int) -> None:
    if pairs > MAX_NEAR_PAIRS:
        raise GaitError(
            "Too many actors are in one place at one time to be kept apart. Spread their paths, or split the scene."
        )


def check_vertices(vertices: int, where: str) -> None:
    if vertices > MAX_VERTICES:
        raise GaitError(
            f"{where}: {vertices:,} vertices are more than the limit of {MAX_VERTICES:,}. Export a lighter mesh."
        )


def check_objects(objects: int, where: str) -> None:
    if objects > MAX_OBJECTS:
        raise GaitError(f"{where}: {objects:,} objects are more than the limit of {MAX_OBJECTS:,}. Join some of them.")


def check_set_triangles(triangles: int, where: str) -> None:
    """Copies share their mesh in a file, but not in the ground that is made of them."""
    _check_memory(triangles * SET_TRIANGLE_BYTES, f"{where}: {triangles:,} triangles", "Use fewer or lighter objects.")


def check_numbers(item: object, where: str, name: str = "") -> None:
    """Every number in a dataclass of settings, however deep. A script or a damaged project may hold any."""
    if isinstance(item, float):
        if not abs(item) <= MAX_MAGNITUDE:
            raise GaitError(f"{where} has {item:g} for its {name.replace('_', ' ')}. Give it a usable number.")
    elif isinstance(item, tuple):
        for each in item:
            check_numbers(each, where, name)
    elif is_dataclass(item):
        for field in fields(item):
            check_numbers(getattr(item, field.name), where, field.name)
