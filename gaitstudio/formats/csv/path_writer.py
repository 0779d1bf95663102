"""Writes a path as the CSV that `paths.read_path` reads back."""

from math import degrees

import numpy as np

from gaitstudio.formats.csv.cells import SAMPLE_FORMAT, csv_bytes, guarded
from gaitstudio.formats.csv.paths import ANGLES
from gaitstudio.model.clip import Clip
from gaitstudio.model.path import RootPath, path_through
from gaitstudio.model.rig import ROOT_CONTROL
from gaitstudio.model.sampling import sample_part

_Columns = dict[str, list[float | None]]


def path_bytes(path: RootPath, clip: Clip | None) -> bytes:
    """Waypoints with the columns that they use, or the root on each frame of a keyed path's `clip`."""
    columns = _waypoint_columns(path) if clip is None else _timed_columns(clip)
    cells = {
        title: ["" if value is None else SAMPLE_FORMAT % (value + 0.0) for value in values]
        for title, values in columns.items()
        if any(value is not None for value in values)
    }
    if len(set(cells["z"])) > 1:  # so that a climb is not taken for a path with Y up
        cells["up"] = ["z"] + [""] * (len(cells["z"]) - 1)
    if clip is None and any(point.name for point in path.points):
        cells["name"] = [guarded(point.name) for point in path.points]
    return csv_bytes([list(cells), *zip(*cells.values(), strict=True)])


def _waypoint_columns(path: RootPath) -> _Columns:
    points, below = path.points, [None] * (len(path.points) - 1)
    says_closed = path.closed or path_through("", points).closed
    return {
        **{axis: [point.position[at] for point in points] for at, axis in enumerate("xyz")},
        "speed": [point.speed for point in points],
        "pause": [point.pause or None for point in points],
        "heading": [None if point.heading is None else degrees(point.heading) for point in points],
        "arrival": [point.arrival for point in points],
        **{
            f"face_{axis}": [point.face[at] if point.face else None for point in points] for at, axis in enumerate("xy")
        },
        "corner": [point.corner or None for point in points],
        "straight": [point.straight or None for point in points],
        "jump": [point.jump or None for point in points],
        "jump_height": [point.jump_height if point.jump else None for point in points],
        "closed": [path.closed if says_closed else None, *below],
        "path_speed": [path.speed, *below],
    }


def _timed_columns(clip: Clip) -> _Columns:
    position, angles = (sample_part(clip, ROOT_CONTROL, part, clip.frames) for part in ("location", "rotation"))
    columns = {"frame": clip.frames, "time": (clip.frames - clip.start) / float(clip.fps)}
    columns |= dict(zip("xyz", position.T, strict=True))
    for (title, axis), angle in zip(ANGLES.items(), np.degrees(angles.T), strict=True):
        channel = f"{ROOT_CONTROL}.rotation.{axis}"
        if channel in clip.curves and channel not in clip.muted and (title == "heading" or angle.any()):
            columns[title] = angle
    return {title: values.tolist() for title, values in columns.items()}
