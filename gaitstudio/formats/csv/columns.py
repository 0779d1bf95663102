"""What a column's title means: which of our columns it is, and the unit that it states."""

import re
from collections.abc import Sequence
from math import pi
from typing import NamedTuple

from gaitstudio.formats.space import UNITS

# Each unit's size in ours. Units are spelled as `normalised` leaves them, so m_s is ms.
TIME_UNITS = dict.fromkeys(("s", "sec", "secs", "seconds"), 1.0) | dict.fromkeys(("ms", "msec", "milliseconds"), 1e-3)
LENGTH_UNITS = {**UNITS, "metres": 1.0, "meters": 1.0, "inches": UNITS["in"], "feet": UNITS["ft"]}
ANGLE_UNITS = dict.fromkeys(("deg", "degrees", "\u00b0"), 1.0) | dict.fromkeys(("rad", "radians"), 180 / pi)
SPEED_UNITS = {name + per: size for per in ("/s", "ps", "s", "pers") for name, size in UNITS.items()}
SPEED_UNITS |= dict.fromkeys(("km/h", "kmh", "kph"), 1 / 3.6) | {"mph": 0.44704}
_UNIT_WORDS = {*TIME_UNITS, *LENGTH_UNITS, *ANGLE_UNITS, *SPEED_UNITS}

# Other spellings that can mean only one of our columns. Any of these may be followed by a unit.
_SPELLINGS = {
    "time": "seconds elapsed elapsed_time time_elapsed elapsed_seconds",
    "frame": "frames frame_number frame_num frame_no frame_index",
    "heading": "yaw",
    "pitch": "",
    "roll": "",
    "speed": "velocity",
    "pause": "wait dwell pause_time wait_time",
    "arrival": "arrive arrival_time",
    "face_x": "",
    "face_y": "",
    "face_z": "",
    "path_speed": "",
    "jump_height": "",
    "corner": "sharp",
    "closed": "loop cyclic",
    "up": "up_axis",
    "channel": "channel_name curve curve_name",
    "type": "key_type keyframe_type",
    "interpolation": "interp interpolation_type interpolation_mode",
    "left_type": "handle_left_type left_handle_type",
    "right_type": "handle_right_type right_handle_type",
} | {axis: " ".join(f"{word}{axis} {axis}{word}" for word in ("pos", "position", "loc", "location")) for axis in "xyz"}
_BRACKETED = re.compile(r"(.*?)\s*[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_WORD_BREAK = re.compile(r"[\s_-]+|(?<=[a-z])(?=[A-Z])")
MAX_TITLE_LENGTH = 200


def normalised(text: str) -> str:
    """A column's name in one spelling for `Left Frame`, `left-frame` and `leftFrame`."""
    return re.sub(r"[\s_-]+", "", text).casefold()


_MEANINGS = {normalised(word): normalised(key) for key, words in _SPELLINGS.items() for word in (key, *words.split())}


class Column(NamedTuple):
    key: str  # normalised
    unit: str | None


def columns_of(titles: Sequence[str]) -> list[Column]:
    """Another spelling counts only where no title has ours: beside `time`, `elapsed_time` is a curve of its own."""
    literal = [_literal(title.strip().lstrip("#")[:MAX_TITLE_LENGTH]) for title in titles]
    keys = {normalised(name) for name, _ in literal}
    return [
        meant if (meant := _meant(name, unit)) and meant.key not in keys else Column(normalised(name), unit)
        for name, unit in literal
    ]


def _literal(title: str) -> tuple[str, str | None]:
    found = _BRACKETED.fullmatch(title)
    return (found[1], normalised(found[2])) if found else (title, None)


def _meant(name: str, unit: str | None) -> Column | None:
    if key := _MEANINGS.get(normalised(name)):
        return Column(key, unit)
    for gap in _WORD_BREAK.finditer(name) if unit is None else ():
        key, ending = _MEANINGS.get(normalised(name[: gap.start()])), normalised(name[gap.end() :])
        if key and ending in _UNIT_WORDS:
            return Column(key, ending)
    return None
