"""Reads a path from a CSV: timed rows, or waypoints."""

from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.columns import ANGLE_UNITS, LENGTH_UNITS, SPEED_UNITS, TIME_UNITS
from gaitstudio.formats.csv.reader import TIMING
from gaitstudio.formats.csv.table import Table, read_table
from gaitstudio.formats.csv.timing import check_rising, row_frames
from gaitstudio.formats.text import quoted
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.path import RootPath, Waypoint
from gaitstudio.model.rig import ROOT_CONTROL

WANTED = "time,x,y or frame,x,y for a timed path, or x,y for waypoints"
ANGLES = {"pitch": "x", "roll": "y", "heading": "z"}
MAX_TURN_DEGREES_PER_SECOND = 360.0  # degrees a second. An angle that jumps faster has wrapped round


def read_path(path: Path, content: bytes, fps: Fraction, warnings: list[str]) -> Clip | RootPath | None:
    """A clip of the root's curves, or waypoints. None if the file holds an animation's curves instead."""
    table = read_table(content, path.name, lambda keys: _names_a_path(keys) or _names_an_animation(keys), WANTED)
    if not _names_a_path(table.keys):
        return None
    route = _route(table, fps)
    timed = isinstance(route, Clip)
    table.warn_of_unused("time, x, y, z, heading, pitch and roll" if timed else "x, y, z, speed, pause and heading")
    warnings += table.warnings
    return route


def _route(table: Table, fps: Fraction) -> Clip | RootPath:
    if len(table) < 2:
        raise table.error(0, "a path needs at least two rows. Add where it ends.")
    position = np.zeros((len(table), 3))
    for axis, column in enumerate((table.need("x"), table.need("y"), table.find("z"))):
        if column is not None:
            position[:, axis] = table.numbers(column, units=LENGTH_UNITS)
    if any(key in TIMING for key in table.keys):
        return _timed(table, position, fps)
    for title, key in zip(table.titles, table.keys, strict=True):
        if key == "t" or key.startswith(TIMING):  # silently walking it at another pace would be worse
            raise GaitError(
                f"{table.file_name}: is the column {quoted(title)} the timing? Name it time (seconds) or frame."
            )
    return _waypoints(table, position, fps)


def _names_a_path(keys: Sequence[str]) -> bool:
    return "x" in keys and "y" in keys


def _names_an_animation(keys: Sequence[str]) -> bool:
    return any(key in TIMING for key in keys) and any(key == "channel" or ".location." in key for key in keys)


def _timed(table: Table, position: Floats, fps: Fraction) -> Clip:
    frames, fps = row_frames(table, fps)
    check_rising(table, frames)
    curves = {f"{ROOT_CONTROL}.location.{axis}": dense_curve(frames, position[:, n]) for n, axis in enumerate("xyz")}
    for name, axis in ANGLES.items():
        if (column := table.find(name)) is not None:
            degrees = table.numbers(column, blanks=True, units=ANGLE_UNITS)
            if (given := ~np.isnan(degrees)).any():
                angles = _unwrapped(degrees[given], frames[given] / float(fps))
                curves[f"{ROOT_CONTROL}.rotation.{axis}"] = dense_curve(frames[given], np.radians(angles))
    return Clip("", curves, float(frames[0]), float(frames[-1]), fps, ClipRole.PATH)


def _unwrapped(degrees: Floats, times: Floats) -> Floats:
    """From 170 to -170 is a small turn. From 0 to 270, or to 360, with time to make it, is the large one it says."""
    steps = np.diff(degrees)
    size = np.abs(steps)
    wrapped = (size > MAX_TURN_DEGREES_PER_SECOND * np.diff(times)) | ((size > 270) & (size < 360))
    return degrees - 360 * np.cumsum(np.append(0, np.where(wrapped, np.round(steps / 360), 0)))


def _waypoints(table: Table, position: Floats, fps: Fraction) -> RootPath:
    if not np.ptp(position, axis=0).any():
        raise table.error(-1, "all the waypoints are in one place. Move one, or add a column time to stand still.")
    speeds, pauses = _optional(table, "speed", SPEED_UNITS), _optional(table, "pause", TIME_UNITS)
    headings, arrivals = _optional(table, "heading", ANGLE_UNITS), _arrivals(table, fps)
    faces = zip(_optional(table, "face_x", LENGTH_UNITS), _optional(table, "face_y", LENGTH_UNITS), strict=True)
    points = []
    for row, ((x, y, z), speed, pause, degrees, arrival, (face_x, face_y)) in enumerate(
        zip(position.tolist(), speeds, pauses, headings, arrivals, faces, strict=True)
    ):
        if (speed is not None and speed <= 0) or (pause or 0) < 0:
            raise table.error(row, "a speed must be above 0, and a pause cannot be negative. Correct it.")
        if (face_x is None) != (face_y is None):
            raise table.error(row, "a place to face needs both face_x and face_y. Fill in the other.")
        heading = None if degrees is None else float(np.radians(degrees))
        face = None if face_x is None or face_y is None else (face_x, face_y)
        points.append(Waypoint((x, y, z), speed, pause or 0.0, heading, arrival, face))
    return RootPath("", tuple(points))


def _arrivals(table: Table, fps: Fraction) -> list[float | None]:
    """Seconds, from the column arrival or arrival_frame."""
    seconds, frames = _optional(table, "arrival", TIME_UNITS), _optional(table, "arrival_frame", {})
    if any(time is not None and frame is not None for time, frame in zip(seconds, frames, strict=True)):
        raise GaitError(f"{table.file_name}: a waypoint has both an arrival and an arrival_frame. Keep one of them.")
    arrivals = [time if frame is None else frame / float(fps) for time, frame in zip(seconds, frames, strict=True)]
    if arrivals[0]:
        raise table.error(0, "the first waypoint is reached at 0. To set off later, give it a pause.")
    return [None, *arrivals[1:]]


def _optional(table: Table, name: str, units: dict[str, float]) -> list[float | None]:
    if (column := table.find(name)) is None:
        return [None] * len(table)
    return [None if np.isnan(value) else value for value in table.numbers(column, blanks=True, units=units).tolist()]
