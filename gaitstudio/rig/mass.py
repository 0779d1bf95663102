"""Where a character's mass lies: de Leva's segments of a person, shared out over whatever parts the rig has."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import Floats, length
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.recognition.legs import hip_joints

TRUNK, HEAD, ALL_LEGS, ARM = 0.435, 0.069, 0.398, 0.049  # shares of a person's mass
TAIL_PER_LEG = 0.06  # for each leg's length of tail
LEG_TAPER, ARM_TAPER = 0.33, 0.8  # the mass of a limb's segment, over that of the one above it
ALONG_BONE = 0.43  # from its upper end, where a segment's mass lies


@cached_on("rig")
def mass_shares(rig: Rig) -> Mapping[int, float]:
    """The share of the whole mass that moves with each joint's position. Empty for a rig without a body."""
    if rig.body is None:
        return {}
    parts, masses = body_parts(rig), defaultdict[int, float](float)

    def share_out(joints: Sequence[int], mass: float) -> None:
        for joint in joints:
            masses[joint] += mass / len(joints)

    def along(chain: Sequence[int], mass: float, taper: float) -> None:
        segments = list(pairwise(chain)) or [(chain[0], chain[0])]
        shares = taper ** np.arange(len(segments))
        for (upper, lower), share in zip(segments, (mass * shares / shares.sum()).tolist(), strict=True):
            masses[upper] += share * (1 - ALONG_BONE)
            masses[lower] += share * ALONG_BONE

    hips = list(hip_joints(rig.legs)) or [rig.body]
    # On more than two legs, the hips already span the trunk.
    shoulders = [arm.upper for arm in parts.arms] or ([*parts.spine[-1:]] if len(hips) <= 2 else [])
    share_out(hips, TRUNK / 2)
    share_out(shoulders or hips, TRUNK / 2)
    share_out(shoulders or hips if parts.head is None else [parts.head], HEAD)
    for leg in rig.legs:
        along((*leg.chain, leg.foot), ALL_LEGS / len(rig.legs), LEG_TAPER)
    for arm in parts.arms:
        along(arm.chain, ARM, ARM_TAPER)
    if len(parts.tail) > 1:
        tail = length(np.diff(rest_matrices(rig.skeleton)[list(parts.tail), :3, 3], axis=0)).sum()
        along(parts.tail, TAIL_PER_LEG * tail / rig.leg_length, LEG_TAPER ** (2 / len(parts.tail)))
    total = sum(masses.values())
    return {joint: mass / total for joint, mass in masses.items()}


def centre_of_mass(rig: Rig, position_of: Callable[[int], Floats]) -> Floats:
    """(frames, 3), given each joint's (frames, 3) world position. The rig must have a body."""
    centre: Floats = np.sum([share * position_of(joint) for joint, share in mass_shares(rig).items()], axis=0)
    return centre
