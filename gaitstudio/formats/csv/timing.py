"""The frame of each row of a table, and the table's frame rate."""

from fractions import Fraction

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.columns import TIME_UNITS
from gaitstudio.formats.csv.table import Table
from gaitstudio.formats.rates import MAX_FPS, MIN_FPS, exact_rate, rate_of_times
from gaitstudio.limits import check_frames
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.clip import DEFAULT_FPS

TIME_ROUNDING_SECONDS = 6e-4  # seconds: people write times to the millisecond


def row_frames(table: Table, fps: Fraction | None) -> tuple[Floats, Fraction]:
    """Each row's frame, and the rate: `fps` if given, or else the table's own.

    A table that states no rate has no durations to keep, so its frame numbers stay as they are.
    """
    frame, time = table.find("frame"), table.find("time")
    times = None if time is None else table.numbers(time, units=TIME_UNITS)
    if frame is None and times is not None:
        fps = fps or rate_of_times(np.sort(times))
        frames = times * float(fps)
        if np.abs(frames - np.round(frames)).max() <= min(TIME_ROUNDING_SECONDS * float(fps), 0.1):
            frames = np.round(frames)
    else:
        frames = table.numbers(table.need("frame"))
        own = stated_rate(table) if times is None else _rate_between(table, frames, times)
        fps = fps or own or DEFAULT_FPS
        if own and own != fps:
            frames = frames * (fps / own).numerator / (fps / own).denominator
    check_frames(float(np.ptp(frames)), f"{table.file_name}, line {table.lines[int(np.abs(frames).argmax())]}")
    return frames, fps


def stated_rate(table: Table) -> Fraction | None:
    if (column := table.find("fps")) is None:
        return None
    rates = table.numbers(column, blanks=True)
    rates = rates[~np.isnan(rates)]
    if not len(rates):
        return None
    if np.ptp(rates) or not MIN_FPS <= rates[0] <= MAX_FPS:
        raise GaitError(f"{table.file_name}: the column fps must hold one frame rate, such as 30. Correct it.")
    return exact_rate(float(rates[0]), 1e-5)


def check_rising(table: Table, frames: Floats) -> None:
    if len(back := np.flatnonzero(np.diff(frames) <= 0)):
        raise table.error(int(back[0]) + 1, "this row is not later than the one above. Sort the rows, or correct it.")


def _rate_between(table: Table, frames: Floats, times: Floats) -> Fraction | None:
    span = float(np.ptp(times))
    if not np.ptp(frames) or not span:
        return None
    if not MIN_FPS <= (rate := float(np.ptp(frames)) / span) <= MAX_FPS:
        raise GaitError(
            f"{table.file_name}: its frames and times give {rate:g} frames a second. Correct or remove one."
        )
    return exact_rate(rate, min(max(TIME_ROUNDING_SECONDS / span, 2e-4), 0.01) if _is_rounded(times) else 2e-4)


def _is_rounded(times: Floats) -> bool:
    return bool(np.abs(times * 1e4 - np.round(times * 1e4)).max() < 1e-4)
