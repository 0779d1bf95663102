"""Reads a path from a CSV: timed rows, or waypoints."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import hypot, radians
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import dense_curve
from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.cells import unguarded
from gaitstudio.formats.csv.columns import ANGLE_UNITS, LENGTH_UNITS, SPEED_UNITS, TIME_UNITS, columns_of
from gaitstudio.formats.csv.reader import TIMING
from gaitstudio.formats.csv.table import Table, read_table
from gaitstudio.formats.csv.timing import check_rising, row_frames
from gaitstudio.formats.text import quoted
from gaitstudio.formats.types import ReadOptions
from gaitstudio.formats.up_axis import guess_path_up, in_world
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.model.clip import DEFAULT_FPS, FRAME_SLACK, Clip, ClipRole
from gaitstudio.model.path import MIN_LOOP_POINTS, RootPath, Waypoint, path_through
from gaitstudio.model.rig import ROOT_CONTROL

WANTED = "time,x,y or frame,x,y for a timed path, or x,y for waypoints"
TIMED_COLUMNS = "time, x, y, z, pause, heading, pitch and roll"
WAYPOINT_COLUMNS = "name, x, y, z, speed, pause, heading, arrival, corner, straight, jump, jump_height and closed"
FLAGS = {"1": True, "0": False, "yes": True, "no": False, "true": True, "false": False, "x": True}
FLAGS |= {"1.0": True, "0.0": False}  # as a table of floats is saved
MAX_LEVEL_GRADE = 0.2  # over a whole route. A leaning ladder that is laid down is steeper
ANGLES = {"pitch": "x", "roll": "y", "heading": "z"}
MAX_TURN_DEGREES_PER_SECOND = 360.0  # degrees a second. An angle that jumps faster has wrapped round


def read_path(
    path: Path, content: bytes, options: ReadOptions, leg_length: float, warnings: list[str]
) -> Clip | RootPath | None:
    """A clip of the root's curves, or waypoints. None if the file holds an animation's curves instead."""
    table = read_table(content, path.name, lambda keys: _names_a_path(keys) or _names_an_animation(keys), WANTED)
    if not _names_a_path(table.keys):
        return None
    route = _route(table, options, leg_length)
    table.warn_of_unused(TIMED_COLUMNS if isinstance(route, Clip) else WAYPOINT_COLUMNS)
    warnings += table.warnings
    return route


def _route(table: Table, options: ReadOptions, leg_length: float) -> Clip | RootPath:
    if len(table) < 2:
        raise table.error(0, "a path needs at least two rows. Add where it ends.")
    stated = np.zeros((len(table), 3))
    columns = table.need("x"), table.need("y") if "y" in table.keys else None, table.find("z")
    for axis, column in enumerate(columns):
        if column is not None:
            stated[:, axis] = _lengths(table, column, options.unit)
    up, fps = options.up or _up_axis(table, stated, leg_length), options.fps or DEFAULT_FPS
    if any(key in TIMING for key in table.keys):
        return _timed(table, in_world(stated, up), fps)
    for title, key in zip(table.titles, table.keys, strict=True):
        if key == "t" or key.startswith(TIMING):  # silently walking it at another pace would be worse
            raise GaitError(
                f"{table.file_name}: is the column {quoted(title)} the timing? Name it time (seconds) or frame."
            )
    return _waypoints(table, in_world(stated, up), _faces(table, up, options.unit), fps, options.unit)


def _up_axis(table: Table, stated: Floats, leg_length: float) -> str:
    axes = set(table.choices("up", {"y": "y", "z": "z"}, "").tolist()) - {""}
    if len(axes) > 1:
        raise GaitError(f"{table.file_name}: the column up names both Y and Z. Keep one of them.")
    if axes or "y" not in table.keys:
        return axes.pop() if axes else "y"
    if _may_climb(table, stated) or guess_path_up(stated, "z", leg_length) == "z":
        return "z"
    table.warnings.append(
        f"{table.file_name} was read with Y up, since with Z up it could not be walked. "
        "If it does climb like that, add a column up that holds z."
    )
    return "y"


def _may_climb(table: Table, stated: Floats) -> bool:
    """A wall or a ladder: the root is tilted, or it is timed and keeps one heading, or Y up would not make it level."""
    if any(_optional(table, "pitch", ANGLE_UNITS)) or any(_optional(table, "roll", ANGLE_UNITS)):
        return True
    x, y, z = np.ptp(stated, axis=0).tolist()
    keeps_heading = len(set(_optional(table, "heading", ANGLE_UNITS)) - {None}) == 1
    return any(key in TIMING for key in table.keys) and (keeps_heading or y > MAX_LEVEL_GRADE * hypot(x, z))


def _names_a_path(keys: Sequence[str]) -> bool:
    return "x" in keys and ("y" in keys or "z" in keys)


def _names_an_animation(keys: Sequence[str]) -> bool:
    return any(key in TIMING for key in keys) and any(key == "channel" or ".location." in key for key in keys)


def _timed(table: Table, position: Floats, fps: Fraction) -> Clip:
    for name in ("arrival", "arrival_frame", "face_x", "face_y", "face_z", "closed", "jump"):
        if any(_flags(table, name)) if name in ("closed", "jump") else table.find(name) is not None:
            raise GaitError(
                f"{table.file_name}: the column {name} is for waypoints, and this path has a time on each row. "
                "Remove it, or give the times under arrival."
            )
    frames, fps = row_frames(table, fps)
    check_rising(table, frames)
    rows, frames = _with_pauses(table, frames, float(fps))
    curves = {f"{ROOT_CONTROL}.location.{axis}": dense_curve(frames, position[rows, n]) for n, axis in enumerate("xyz")}
    for name, axis in ANGLES.items():
        if (column := table.find(name)) is not None:
            degrees = table.numbers(column, blanks=True, units=ANGLE_UNITS)[rows]
            if (given := ~np.isnan(degrees)).any():
                angles = _unwrapped(degrees[given], frames[given] / float(fps))
                curves[f"{ROOT_CONTROL}.rotation.{axis}"] = dense_curve(frames[given], np.radians(angles))
    return Clip("", curves, float(frames[0]), float(frames[-1]), fps, ClipRole.PATH)


def _with_pauses(table: Table, frames: Floats, fps: float) -> tuple[Ints, Floats]:
    """The rows and their frames, with a row given again where its pause ends."""
    pauses = np.array(_pauses(table))
    leaving = frames + pauses * fps
    spare = np.append(frames[1:] - leaving[:-1], np.inf)
    if len(late := np.flatnonzero((pauses > 0) & (spare < FRAME_SLACK))):
        row = int(late[0])
        raise table.error(
            row,
            f"the pause of {pauses[row]:g} s leaves no time to reach the next row. Make that later, or this shorter.",
        )
    check_frames(leaving[-1] - frames[0], f"{table.file_name}, line {table.lines[-1]}")
    waits = np.flatnonzero(leaving > frames)
    return np.insert(np.arange(len(frames)), waits + 1, waits), np.insert(frames, waits + 1, leaving[waits])


def _unwrapped(degrees: Floats, times: Floats) -> Floats:
    """Unwrap headings. From 170 to -170 is a small turn; from 0 to 270 or 360, with time for it, is a large one."""
    steps = np.diff(degrees)
    size = np.abs(steps)
    wrapped = (size > MAX_TURN_DEGREES_PER_SECOND * np.diff(times)) | ((size > 270) & (size < 360))
    return degrees - 360 * np.cumsum(np.append(0, np.where(wrapped, np.round(steps / 360), 0)))


def _waypoints(
    table: Table, position: Floats, faces: list[tuple[float, float] | None], fps: Fraction, unit: float | None
) -> RootPath:
    if not np.ptp(position, axis=0).any():
        raise table.error(-1, "all the waypoints are in one place. Move one, or add a column time to stand still.")
    if tilts := [name for name in ("pitch", "roll") if any(_optional(table, name, ANGLE_UNITS))]:
        raise GaitError(f"{table.file_name}: waypoints cannot have a {tilts[0]}. Add a column time, or remove it.")
    headings = [None if turn is None else radians(turn) for turn in _optional(table, "heading", ANGLE_UNITS)]
    rows = zip(
        position.tolist(),
        _speeds(table, "speed"),
        _pauses(table),
        headings,
        _arrivals(table, fps),
        faces,
        _flags(table, "corner"),
        _flags(table, "straight"),
        _names(table),
        strict=True,
    )
    points = tuple(
        Waypoint((x, y, z), speed, pause, heading, arrival, face, corner=corner, straight=straight, name=name)
        for (x, y, z), speed, pause, heading, arrival, face, corner, straight, name in rows
    )
    points = _with_jumps(table, points, unit)
    path = path_through("", points)
    if table.find("closed") is not None and any(_flags(table, "closed")) != path.closed:
        path = RootPath("", points, closed=not path.closed)
    if path.closed and len(path.points) < MIN_LOOP_POINTS:
        raise table.error(-1, "a closed loop needs three waypoints. Add one.")
    if points[0].jump and not path.closed:
        raise table.error(0, "the first waypoint cannot be jumped to. Put the jump on the row where he lands.")
    speeds = set(_speeds(table, "path_speed")) - {None}
    if len(speeds) > 1:
        raise GaitError(f"{table.file_name}: path_speed holds several speeds. Give a waypoint its own under speed.")
    return replace(path, speed=speeds.pop() if speeds else None)


def _with_jumps(table: Table, points: tuple[Waypoint, ...], unit: float | None) -> tuple[Waypoint, ...]:
    """A height says that there is a jump, unless the column jump is there to say so."""
    column = table.find("jump_height")
    heights = np.full(len(table), np.nan) if column is None else _lengths(table, column, unit, blanks=True)
    if len(low := np.flatnonzero(heights < 0)):
        raise table.error(int(low[0]), "a jump's height cannot be negative. Correct it, or leave it empty.")
    jumps = (heights > 0).tolist() if table.find("jump") is None else _flags(table, "jump")
    return tuple(
        replace(point, jump=True, jump_height=None if np.isnan(height) else height) if jump else point
        for point, jump, height in zip(points, jumps, heights.tolist(), strict=True)
    )


def _names(table: Table) -> list[str]:
    column = table.find("name")
    return [""] * len(table) if column is None else [" ".join(unguarded(cell).split()) for cell in table.cells(column)]


def _speeds(table: Table, name: str) -> list[float | None]:
    speeds = _optional(table, name, SPEED_UNITS)
    for row, speed in enumerate(speeds):
        if speed is not None and speed <= 0:
            raise table.error(row, "a speed must be above 0. To stop there, give a pause.")
    return speeds


def _pauses(table: Table) -> list[float]:
    pauses = [pause or 0.0 for pause in _optional(table, "pause", TIME_UNITS)]
    if min(pauses) < 0:
        raise table.error(pauses.index(min(pauses)), "a pause cannot be negative. Correct it.")
    return pauses


def _faces(table: Table, up: str, unit: float | None) -> list[tuple[float, float] | None]:
    second, sign = ("face_y", 1) if up == "z" else ("face_z", -1)
    xs, ys = (
        np.full(len(table), np.nan) if column is None else _lengths(table, column, unit, blanks=True)
        for column in (table.find("face_x"), table.find(second))
    )
    if len(halves := np.flatnonzero(np.isnan(xs) != np.isnan(ys))):
        raise table.error(int(halves[0]), f"a place to face needs both face_x and {second}. Fill in the other.")
    return [None if np.isnan(x) else (x, sign * y) for x, y in zip(xs.tolist(), ys.tolist(), strict=True)]


def _lengths(table: Table, column: int, unit: float | None, blanks: bool = False) -> Floats:
    """Lengths in metres. `unit` holds where the column's title states none."""
    own = columns_of(table.titles)[column].unit is not None
    return table.numbers(column, blanks=blanks, units=LENGTH_UNITS) * (1.0 if own else unit or 1.0)


def _flags(table: Table, name: str) -> list[bool]:
    return table.choices(name, FLAGS, False).tolist()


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
