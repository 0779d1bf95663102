"""Poses a character as another moves, chain by chain. The feet are left for the foot lock to plant."""

from typing import NamedTuple

from gaitstudio.engines.retarget import followers, upper_body
from gaitstudio.engines.retarget.legs import Legs
from gaitstudio.engines.retarget.transfer import Transfer
from gaitstudio.errors import Cancel
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.rig.arm_room import keep_arms_out


class Posed(NamedTuple):
    foot_offsets: list[Floats]  # for each leg (frames, 3): from where the foot is to where it belongs
    scale: float  # of the source's travel


def pose_like(transfer: Transfer, planted: Bools, ground_rise: Floats, arm_spacing: float, cancel: Cancel) -> Posed:
    """Fills `transfer.posing`. `planted` is (frames, legs)."""
    legs = Legs(transfer)
    followers.move_root(transfer, legs.scale)
    upper_body.turn_trunk(transfer)
    followers.turn_body(transfer)
    for side in "lr":
        cancel()
        upper_body.turn_arm(transfer, side, arm_spacing)
    legs.turn()
    followers.turn_twist_joints(transfer)
    followers.turn_namesakes(transfer)
    cancel()
    transfer.apply_turns()
    upper_body.finish_arms(transfer)
    if arm_spacing >= 0:  # else she wants them closer than we would put them
        keep_arms_out(transfer.target.rig, transfer.target.pose, transfer.posing)
    return Posed(legs.place(planted, ground_rise), legs.scale)
