"""Adds weight and follow-through to a keyed walk. A steady straight one at the cycle's own speed is left as it is."""

from dataclasses import asdict

import numpy as np

from gaitstudio.engines.follow_through.balance import balance
from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.clearance import keep_clear, low_flesh
from gaitstudio.engines.follow_through.kinematics import kinematics_of
from gaitstudio.engines.follow_through.lean import lean
from gaitstudio.engines.follow_through.loose import swing_loose_parts
from gaitstudio.engines.follow_through.slope import follow_slope
from gaitstudio.engines.follow_through.turning import bend_spine, lead_with_head
from gaitstudio.errors import GaitError
from gaitstudio.model.clip import Clip
from gaitstudio.model.follow_through import MAX_AMOUNT, FollowThrough
from gaitstudio.model.path import RootTrack
from gaitstudio.model.results import KeyedWalk
from gaitstudio.model.rig import Rig
from gaitstudio.rig.ground import Ground


def follow_through(
    rig: Rig,
    clip: Clip,
    keyed: KeyedWalk,
    track: RootTrack,
    ground: Ground | None,
    amounts: FollowThrough,
    sources: tuple[Clip, ...],
) -> Clip:
    """The clip with new curves on the joints of the trunk. The feet's controls are not touched.

    `sources` are the animator's cycles and idle, if the walk plays any.
    """
    for name, amount in asdict(amounts).items():
        if not 0 <= amount <= MAX_AMOUNT:
            raise GaitError(f"The follow-through's {name} is {amount:g}. Give an amount from 0 to {MAX_AMOUNT:g}.")
    if rig.body is None or not rig.legs:
        return clip
    literal = keyed.pace is None and keyed.stepping is None  # as keyed, or a clip as it is
    watched = [] if literal else np.unique(low_flesh(rig).joints).tolist()
    if amounts == FollowThrough() and not watched:
        return clip
    body, kinematics = Body(rig, clip, track, rig.body, watched), kinematics_of(track, rig.forward, rig.leg_length)
    unsteady = kinematics.unsteady(keyed.pace, rig.gravity)
    if amounts.weight:
        lean(body, kinematics, amounts.weight, ground is not None)
    for part, amount in (
        (lead_with_head, amounts.head_lead),
        (bend_spine, amounts.spine_bend),
        (swing_loose_parts, amounts.loose_parts),
    ):
        if amount:
            part(body, kinematics, amount)
    if amounts.slope and ground is not None:
        follow_slope(body, kinematics, ground, amounts.slope)
    # The body turns about the middle of its hips and shoulders, so that they stay over their feet.
    body.shift -= body.moved(dict.fromkeys(body.hips, 1 / len(body.hips)))
    if amounts.weight:
        balance(body, kinematics, unsteady, amounts.weight)
    if keyed.captured is not None:
        body.fade(1 - keyed.captured)
    if watched:
        keep_clear(body, ground, sources, unsteady)
    return body.keyed()
