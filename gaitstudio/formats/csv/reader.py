"""Reads curves from a CSV in the `keys` or the `samples` layout."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np

from gaitstudio.curves.curve import Curve, dense_curve
from gaitstudio.curves.merging import with_frames
from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.keys import channel_name, read_keys
from gaitstudio.formats.csv.table import Table, read_table
from gaitstudio.formats.csv.timing import check_rising, row_frames
from gaitstudio.formats.names import as_it_looks, printable
from gaitstudio.formats.text import quoted
from gaitstudio.formats.types import Imported, ReadOptions
from gaitstudio.model.channels import is_angle, part_channels, split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.skeleton import NO_SKELETON
from gaitstudio.model.source import Source

WANTED = "channel,frame,value for keys, or frame,time,NAME... for samples"
TIMING = ("frame", "time")


def read(path: Path, content: bytes, options: ReadOptions) -> Imported:
    """The targets of the curves are controls: there is no skeleton."""
    table = read_table(content, path.name, names_curves, WANTED)
    clip, warnings = _clip(table, printable(path.stem), options.fps), table.warnings
    if options.unit not in (None, 1.0) or options.up == "y":
        warnings.append(
            f"{path.name}: curves in a CSV are always in metres with Z up, so --unit and --up were ignored."
        )
    return Imported(NO_SKELETON, None, (clip,), Source(path.name, "csv", content, 1.0, "z"), tuple(warnings))


def curves_onto(clip: Clip, path: Path, content: bytes, warnings: list[str]) -> tuple[Clip, list[str]]:
    """Rows keep their frame numbers. Where a table has only times, time 0 is the clip's start."""
    table = read_table(content, path.name, names_curves, WANTED)
    found = _clip(table, clip.name, clip.fps)
    warnings += table.warnings
    shift = clip.start if table.find("frame") is None else 0.0
    known = {as_it_looks(name).casefold(): name for name in clip.curves}
    changes: dict[str, Curve | None] = {}
    orders = dict(clip.rotation_orders)
    for stated, curve in found.curves.items():
        name = stated if stated in clip.curves else known.get(as_it_looks(stated).casefold(), stated)
        target, part, _ = split_channel(name)
        if part == "rotation":  # quaternion curves would override the new angles
            changes.update({old: None for old in part_channels(target, "quaternion") if old not in found.curves})
            orders[target] = found.rotation_orders.get(split_channel(stated).target, "XYZ")
        changes[name] = with_frames(curve, curve.frames + shift)
    if locked := [name for name in changes if name in clip.locked]:
        raise GaitError(f"{path.name} would replace {locked[0]}, which is locked. Unlock it first.")
    names = [name for name, curve in changes.items() if curve is not None]
    return replace(clip.with_curves(changes), rotation_orders=orders), names


def names_curves(keys: Sequence[str]) -> bool:
    return any(key in TIMING for key in keys) and sum(map(bool, keys)) > 1


def holds_keys(table: Table) -> bool:
    return "channel" in table.keys and "value" in table.keys


def _clip(table: Table, name: str, fps: Fraction | None) -> Clip:
    if holds_keys(table):
        return read_keys(table, name, fps)
    if "channel" in table.keys:
        raise GaitError(f"{table.file_name}: it has a column channel but none named value. Name them {WANTED}.")
    frames, fps = row_frames(table, fps)
    check_rising(table, frames)
    curves, warnings = {}, table.warnings
    for column, (title, key) in enumerate(zip(table.titles, table.keys, strict=True)):
        if key in TIMING or not table.is_filled(column):
            continue
        if not title:
            warnings.append(f"{table.file_name}: column number {column + 1} has no name, and was left out.")
            continue
        if not any(cell.lstrip("+-\u2212.,'")[:1].isdigit() for cell in table.cells(column)):
            warnings.append(f"{table.file_name}: the column {quoted(title)} holds no numbers, and was left out.")
            continue
        if (channel := channel_name(title)) in curves:
            raise GaitError(f"{table.file_name}: there are two columns named {quoted(title)}. Rename or remove one.")
        values = table.numbers(column, blanks=True)
        if np.isnan(values[-1]) and not np.isnan(values[:-1]).any() and column == len(table.titles) - 1:
            raise table.error(-1, f"the last row lacks {quoted(title)}. The file looks cut short; save it again.")
        given = ~np.isnan(values)
        curves[channel] = dense_curve(frames[given], np.radians(values[given]) if is_angle(channel) else values[given])
    if not curves:
        raise GaitError(f"{table.file_name} has no curves: no column but the time holds numbers. Name them {WANTED}.")
    return Clip(name, curves, float(frames[0]), float(frames[-1]), fps)
