"""What the animator should know about her cycle and her path."""

import numpy as np

from gaitstudio.curves.curve import KeyType
from gaitstudio.curves.insertion import key_at
from gaitstudio.engines.unpack.inputs import Cycle
from gaitstudio.engines.unpack.pacing import Pacing
from gaitstudio.maths.arrays import runs
from gaitstudio.model.channels import split_channel
from gaitstudio.model.results import Notice

FRANTIC = 2.5  # times the cycle's own cadence
OPEN_SEAM = 0.05  # of a curve's range: ends that differ by more make a visible jump


def seam_notices(cycle: Cycle) -> list[Notice]:
    """One for each control whose first and last keys, which are laid down as one, disagree."""
    found: dict[str, Notice] = {}
    controls = {control.name for control in cycle.controls}
    for name, curve in cycle.clip.curves.items():
        target = split_channel(name).target
        if target in found or not (target in controls or curve.has_holds):
            continue
        first, last = key_at(curve, cycle.start), key_at(curve, cycle.end)
        if first is None or last is None:
            continue
        if curve.types[first] != curve.types[last]:
            starts, ends = (KeyType(curve.types[key]).name for key in (first, last))
            text = (
                f"{name} starts its cycle as {starts} and ends it as {ends}. They are one key: give both the same type."
            )
        elif abs(curve.values[first] - curve.values[last]) > OPEN_SEAM * np.ptp(curve.values) + 1e-4:
            text = f"{name} does not end its cycle on the value that it starts with, so it jumps. Use Make Loop."
        else:
            continue
        found[target] = Notice(text, channel=name)
    return list(found.values())


def pace_notices(pacing: Pacing) -> list[Notice]:
    cadence, frames = pacing.cadence, pacing.frames
    return [
        Notice(
            f"The path is too fast for this cycle: it steps {cadence[start:stop].max():.1f} times as quickly as it was "
            "made to. Slow the path, or use a faster cycle.",
            float(frames[start]),
            last_frame=float(frames[stop]),
        )
        for start, stop in runs(cadence > FRANTIC)
    ]
