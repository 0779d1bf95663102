"""How our own BVH files state their unit and up axis.

The format has no field for them and no comments that every program skips. So they follow the twelfth decimal
of the frame time, where they change it by less than a picosecond.
"""

import re

from gaitstudio.formats.space import MAX_UNIT_METRES, MIN_UNIT_METRES

_MARK = "04248"
_STAMP = re.compile(rf"\d+\.\d{{12}}{_MARK}([12])([1-9]\d{{6}})(\d\d)")
_EXPONENT_BIAS = 50


def stamped_frame_time(seconds: float, unit: float, up: str) -> str:
    digits, exponent = f"{unit:.6e}".replace(".", "").split("e")
    return f"{seconds:.12f}{_MARK}{'xyz'.index(up)}{digits}{int(exponent) + _EXPONENT_BIAS:02d}"


def read_stamp(frame_time: str) -> tuple[float, str] | None:
    found = _STAMP.fullmatch(frame_time)
    if found is None:
        return None
    unit = float(f"{found[2]}e{int(found[3]) - _EXPONENT_BIAS - 6}")
    return (unit, "xyz"[int(found[1])]) if MIN_UNIT_METRES <= unit <= MAX_UNIT_METRES else None
