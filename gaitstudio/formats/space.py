"""Between a file's units and axes and ours: metres, Z up."""

import re
import shlex

import numpy as np

from gaitstudio.maths import quat
from gaitstudio.maths.arrays import Floats, read_only

UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254, "ft": 0.3048, "dm": 0.1}
MIN_UNIT_METRES, MAX_UNIT_METRES = 1e-9, 1e6  # metres
Y_UP_TO_Z_UP = read_only(np.array([np.sqrt(0.5), np.sqrt(0.5), 0.0, 0.0]))
_ADVICE = re.compile(r"(.*) If that is wrong, give --unit (.+)=UNIT or --up \2=AXIS\.", re.DOTALL)


def with_advice(doubt: str, file_name: str) -> str:
    """A warning about a file's unit or axis. Its advice names the file, so it holds whichever input that is."""
    name = shlex.quote(file_name)
    return f"{doubt} If that is wrong, give --unit {name}=UNIT or --up {name}=AXIS."


def without_advice(warning: str) -> tuple[str, str | None]:
    """The bare warning, and the file's name if it came from `with_advice`, for a front with advice of its own."""
    found = _ADVICE.fullmatch(warning)
    return (found[1], shlex.split(found[2])[0]) if found else (warning, None)


def up_rotation(up: str) -> Floats:
    """The rotation from a file's axes to ours."""
    return Y_UP_TO_Z_UP if up == "y" else quat.IDENTITY


def file_to_world(unit: float, up: str) -> Floats:
    """(4, 4)."""
    matrix = np.eye(4)
    matrix[:3, :3] = np.round(quat.to_matrix(up_rotation(up))) * unit
    return matrix


def unit_label(unit: float) -> str:
    """ "cm", or "0.0564 m" for a unit that has no name."""
    return next((name for name, size in UNITS.items() if abs(size - unit) < 1e-9), f"{unit:.4g} m")
