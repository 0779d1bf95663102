"""Sorts any number of legs into the groups that take turns."""

import numpy as np

from gaitstudio.maths.arrays import Floats, Ints, turned
from gaitstudio.model.step_settings import GaitPreset


def usual_gait(leg_count: int) -> GaitPreset:
    usual = {4: GaitPreset.TROT, 6: GaitPreset.TRIPOD, 8: GaitPreset.TETRAPOD}
    return usual.get(leg_count, GaitPreset.WAVE if leg_count == 3 else GaitPreset.ALTERNATE)


def gait_groups(gait: GaitPreset, feet: Floats, forward: float) -> Ints:
    """A group for each of the (legs, 3) feet, numbered from 0 in the order of their turns."""
    along, left, _ = turned(feet - feet.mean(axis=0), -forward).T
    count = len(feet)
    sides = np.ones(count, int)  # 0 is left. An odd leg out joins the left
    sides[np.argsort(-left, kind="stable")[: (count + 1) // 2]] = 0
    places = np.argsort(np.argsort(-along, kind="stable"))
    ranks = ((sides == sides[:, None]) & (places < places[:, None])).sum(axis=1)  # from the front
    if gait is GaitPreset.PACE:
        groups = sides
    elif gait is GaitPreset.WAVE:
        groups = sides * count - ranks
    else:
        groups = (sides - ranks) % _group_count(gait, count)
    return np.unique(groups, return_inverse=True)[1]


def _group_count(gait: GaitPreset, legs: int) -> int:
    if gait is GaitPreset.TRIPOD:  # three legs step at once
        return max(2, round(legs / 3))
    if gait is GaitPreset.TETRAPOD:  # four of six stay down; of more, four step at once
        return 3 if legs in (5, 6, 7) else max(2, round(legs / 4))
    return 2
