"""The `keys` layout: one row for each key, with everything that shapes its curve."""

from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum
from fractions import Fraction
from functools import cache
from itertools import chain

import numpy as np

from gaitstudio.curves.build import make_curve, take_keys
from gaitstudio.curves.curve import Curve, CycleMode, Easing, Extrapolation, HandleType, Interpolation, KeyType
from gaitstudio.curves.handles import place_named
from gaitstudio.formats.csv.cells import csv_bytes, guarded, unguarded
from gaitstudio.formats.csv.table import Table
from gaitstudio.formats.csv.timing import row_frames, stated_rate
from gaitstudio.formats.names import as_it_looks, printable
from gaitstudio.formats.selection import output_channels
from gaitstudio.formats.text import quoted
from gaitstudio.formats.types import ExportSettings
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.maths.quat import EULER_ORDERS
from gaitstudio.model.channels import is_angle, split_channel
from gaitstudio.model.clip import DEFAULT_FPS, Clip
from gaitstudio.model.project import Project

TOTALS = ("total", "totals", "sum", "grand total")
VALUE_UNITS = {"m": 1.0, "deg": 1.0, "degrees": 1.0}  # one column holds every channel, so it cannot be converted
SIDES = ("left", "right")
KEY_COLUMNS = ("channel", "frame", "value", "type", "interpolation", "easing")
HANDLE_COLUMNS = tuple(f"{side}_{what}" for side in SIDES for what in ("type", "frame", "value"))


def channel_name(cell: str) -> str:
    """The part and the axis may be in any letter case."""
    name = printable(unguarded(cell))
    target, part, axis = split_channel(name.lower())
    return f"{name.rsplit('.', 2)[0]}.{part}.{axis}" if part and target else name


def read_keys(table: Table, name: str, fps: Fraction | None) -> Clip:
    frames, fps = row_frames(table, fps)
    values = table.numbers(table.need("value"), units=VALUE_UNITS)
    handles, handle_types = _read_handles(table)
    handles[..., 0] *= float(fps / (stated_rate(table) or fps))
    types, easing = _codes(table, "type", KeyType.KEYFRAME), _codes(table, "easing", Easing.AUTO)
    interpolation = _codes(table, "interpolation", Interpolation.BEZIER)
    extrapolation = _codes(table, "extrapolation", Extrapolation.CONSTANT)
    before, after = _codes(table, "cycle_before", CycleMode.NONE), _codes(table, "cycle_after", CycleMode.NONE)
    stated_orders = table.choices("rotation_order", {order: order for order in EULER_ORDERS}, "XYZ")
    curves, orders = {}, {}
    for channel, rows in _rows_by_channel(table, frames).items():
        size = np.pi / 180 if is_angle(channel) else 1.0
        curve = make_curve(
            frames[rows],
            values[rows] * size,
            types=types[rows],
            interpolation=interpolation[rows],
            easing=easing[rows],
            handle_types=handle_types[rows],
            handles=handles[rows] * [1.0, size],
            extrapolation=Extrapolation(extrapolation[rows].max()),
            place=False,
        )
        curve = replace(curve, cycle_before=CycleMode(before[rows].max()), cycle_after=CycleMode(after[rows].max()))
        plain = (handle_types[rows] == HandleType.AUTO_CLAMPED).all() and np.isnan(handles[rows]).all()
        if plain and (curve.interpolation <= Interpolation.LINEAR).all():
            curve = replace(curve, handles=None, handle_types=None)
        curves[channel] = curve
        if stated_orders[rows[0]] != "XYZ":
            orders[split_channel(channel).target] = str(stated_orders[rows[0]])
    table.warn_of_unused(", ".join(KEY_COLUMNS))
    placed = place_named(curves)
    return Clip(name, placed, float(frames.min()), float(frames.max()), fps, rotation_orders=orders)


def write_keys(project: Project, clips: Sequence[Clip], options: ExportSettings) -> bytes:
    """The columns after the handles appear only if some curve needs them."""
    clip = clips[0]
    curves = {name: clip.curves[name] for name in output_channels(clip, options)}
    settings = {name: _settings(clip, name) for name in curves}
    extra = list(dict.fromkeys(title for stated in settings.values() for title in stated))
    blocks = [csv_bytes([(*KEY_COLUMNS, *HANDLE_COLUMNS, *extra)])]
    for name, curve in curves.items():
        options.cancel()
        if options.frame_range is not None:
            curve = take_keys(
                curve, (curve.frames >= options.frame_range[0]) & (curve.frames <= options.frame_range[1])
            )
        columns = _key_columns(curve, is_angle(name))
        blank = [""] * (len(KEY_COLUMNS + HANDLE_COLUMNS) - 1 - len(columns))
        ending = [settings[name].get(title, "") for title in extra]
        # Only the name can need quotes, so one row shows how all are written.
        row = csv_bytes([(guarded(name).replace("%", "%%"), *["%s"] * len(columns), *blank, *ending)]).decode()
        blocks.append((row * len(curve) % tuple(chain.from_iterable(zip(*columns, strict=True)))).encode())
    return b"".join(blocks)


def _codes(table: Table, name: str, default: IntEnum) -> Ints:
    return table.choices(
        name, {key: np.uint8(code) for key, code in type(default).__members__.items()}, np.uint8(default)
    )


def _read_handles(table: Table) -> tuple[Floats, Ints]:
    """A handle that has a place and no type is free. One that has half a place is placed."""
    handles, kinds = np.full((len(table), 2, 2), np.nan), np.empty((len(table), 2), np.uint8)
    for index, side in enumerate(SIDES):
        for axis, what in enumerate(("frame", "value")):
            if (column := table.find(f"{side}_{what}")) is not None:
                handles[:, index, axis] = table.numbers(column, blanks=True)
        blank = np.isnan(handles[:, index, 0] + handles[:, index, 1])
        handles[blank, index] = np.nan
        stated = table.choices(f"{side}_type", {kind.name: int(kind) for kind in HandleType}, -1)
        kinds[:, index] = np.where(stated >= 0, stated, np.where(blank, HandleType.AUTO_CLAMPED, HandleType.FREE))
    return handles, kinds


def _channel_names(spelled: dict[str, Ints], frames: Floats) -> dict[str, str]:
    """Each cell's channel. Names that look the same are one, unless they share a frame, as one curve's keys cannot."""
    alike: dict[str, list[str]] = {}
    names = {cell: channel_name(cell) for cell in spelled}
    for cell, name in names.items():
        alike.setdefault(channel_name(guarded(as_it_looks(name))), []).append(cell)
    for plain, spellings in alike.items():
        rows = np.concatenate([spelled[cell] for cell in spellings])
        if len(spellings) > 1 and len(np.unique(frames[rows])) == len(rows):
            names |= dict.fromkeys(spellings, plain)
    return names


def _rows_by_channel(table: Table, frames: Floats) -> dict[str, Ints]:
    cells, codes = table.distinct(table.need("channel"))
    own_rows: list[Ints] = np.split(codes.argsort(kind="stable"), np.bincount(codes).cumsum()[:-1])
    spelled = dict(zip(cells, own_rows, strict=True))
    if "" in spelled:
        raise table.error(int(spelled[""][0]), "the key has no channel. Name one on every row.")
    names, found = _channel_names(spelled, frames), dict[str, Ints]()
    for cell, rows in spelled.items():
        found[names[cell]] = np.union1d(found[names[cell]], rows) if names[cell] in found else rows
    if len(table) > 1 and (last := cells[codes[-1]]).casefold() in TOTALS and len(found[names[last]]) == 1:
        raise table.error(-1, f"{quoted(last)} looks like a spreadsheet's sum and not a key. Remove the row.")
    grouped = {}
    for channel, listed in found.items():
        rows = grouped[channel] = listed[np.argsort(frames[listed], kind="stable")]
        if len(twice := np.flatnonzero(np.diff(frames[rows]) == 0)):
            row = int(rows[twice[0] + 1])
            raise table.error(row, f"{quoted(channel)} has a second key on frame {frames[row]:g}. Remove one.")
    return grouped


def _settings(clip: Clip, name: str) -> dict[str, str]:
    curve, (target, part, _) = clip.curves[name], split_channel(name)
    settings = {
        "extrapolation": Extrapolation(curve.extrapolation).name,
        "cycle_before": CycleMode(curve.cycle_before).name,
        "cycle_after": CycleMode(curve.cycle_after).name,
        "rotation_order": clip.rotation_orders.get(target, "XYZ") if part == "rotation" else "XYZ",
        "fps": f"{float(clip.fps):.10g}",
    }
    defaults = ("CONSTANT", "NONE", "XYZ", str(DEFAULT_FPS))
    return {title: text for title, text in settings.items() if text not in defaults}


def _key_columns(curve: Curve, angle: bool) -> list[list[str]]:
    columns = [
        _exact(curve.frames),
        _exact(curve.values, angle),
        _words(curve.types, KeyType),
        _words(curve.interpolation, Interpolation),
        _words(curve.easing, Easing),
    ]
    if curve.handles is None or curve.handle_types is None:
        return columns
    for side in range(2):
        frames, values = curve.handles[:, side].T
        columns += [_words(curve.handle_types[:, side], HandleType), _exact(frames), _exact(values, angle)]
    return columns


def _words(codes: Ints, kind: type[IntEnum]) -> list[str]:
    return list(map(_names(kind).__getitem__, codes.tolist()))


@cache
def _names(kind: type[IntEnum]) -> dict[int, str]:
    return {int(member): member.name for member in kind}


def _exact(values: Floats, angle: bool = False) -> list[str]:
    """The shortest text that reads back as the same number."""
    if angle:
        degrees = values / (np.pi / 180)
        short = np.round(degrees, 10)  # 30, where the way back from radians gives 29.999999999999996
        values = np.where(short * (np.pi / 180) == values, short, degrees)
    return [repr(value).removesuffix(".0") for value in (values + 0.0).tolist()]
