"""A trunk that lies or sits on the floor does so on the character too, however much thicker or thinner he is."""

from collections.abc import Mapping, Sequence

import numpy as np

from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.maths.arrays import Floats, Ints, smoothstep
from gaitstudio.maths.signals import smoothed
from gaitstudio.model.rig import Rig
from gaitstudio.rig.flesh import flesh_of
from gaitstudio.rig.posing import Posing

# In leg lengths.
MAX_JOINT_LEGS = 0.7  # a trunk with no joint this low is off the floor
RESTING_LEGS, CLEAR_LEGS = 0.08, 0.3  # of its skin above the floor: on it, and well off it
HALF_THICKNESS_LEGS = 0.11, 0.5  # of a trunk that has no skin; and beyond which it is a cape, and gives way
SPACING_LEGS = 0.12
EASING_SECONDS = 0.07


def lying_rise(transfer: Transfer, floor: Floats) -> Floats:
    """How far to raise the posed character on each frame. `floor` is the source's."""
    source, target, rise = transfer.source.rig, transfer.target.rig, np.zeros(len(floor))
    theirs, ours = _trunk(transfer.theirs), _trunk(transfer.ours)
    lowest = np.min([transfer.moving.world(joint).position[:, 2] for joint in theirs], axis=0) - floor
    rows = np.flatnonzero(lowest < MAX_JOINT_LEGS * source.leg_length)
    if len(target.legs) != 2 or not len(rows):  # a crawler's belly is near the floor as it walks
        return rise
    gaps = np.maximum(_underside(source, transfer.moving, theirs, theirs, rows) - floor[rows], 0) / source.leg_length
    share = smoothstep((CLEAR_LEGS - gaps) / (CLEAR_LEGS - RESTING_LEGS))
    share *= smoothstep((MAX_JOINT_LEGS - lowest[rows] / source.leg_length) / RESTING_LEGS)
    if not share.any():
        return rise
    fleshy = [*transfer.ours["pelvis"], *transfer.ours["spine"]]  # a toon's head would prop him up in the air
    rise[rows] = share * (
        transfer.target.floor + gaps * target.leg_length - _underside(target, transfer.posing, ours, fleshy, rows)
    )
    return smoothed(rise, EASING_SECONDS * transfer.fps)


def _trunk(chains: Mapping[str, Sequence[int]]) -> list[int]:
    return [joint for chain in ("pelvis", "spine", "neck", "head") for joint in chains[chain]]


def _underside(rig: Rig, posing: Posing, trunk: list[int], fleshy: list[int], rows: Ints) -> Floats:
    """The hip joints count too, since the skin that he sits on goes with the thighs."""
    flesh = flesh_of(rig, fleshy, SPACING_LEGS * rig.leg_length)
    joints = [*trunk, *(joint for leg in rig.legs for joint in leg.chain[:1])]
    lowest = np.min([posing.world(joint).position[rows, 2] for joint in joints], axis=0)
    depths = lowest - flesh.placed(posing, rows)[..., 2].min(axis=1, initial=np.inf)
    return lowest - depths.clip(*np.multiply(HALF_THICKNESS_LEGS, rig.leg_length))
