"""Swings an arm up so that what it carries, such as a sword or a shield, stays out of the ground."""

from dataclasses import dataclass
from itertools import product

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.layers.placed import Shot, with_parts
from gaitstudio.maths import quat
from gaitstudio.maths.arrays import TINY, UP, Floats, cross, dot, length, turned, unit
from gaitstudio.maths.signals import smooth_cover
from gaitstudio.model.clip import Clip
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import BODY_CONTROL, Rig
from gaitstudio.model.sampling import sample_part, sample_rotation
from gaitstudio.rig.flesh import Flesh, flesh_of
from gaitstudio.rig.hands import main_joints
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import rest_posing
from gaitstudio.rig.recognition.body import body_parts

HAND_LEGS = 0.45  # skin that lies further than this from the wrist is no hand, even a toon's
SPACING_LEGS, SLACK_LEGS = 0.02, 0.005
GAP_LEGS = 0.05  # under the corners, for the edges between them
WALL_LEGS = 1.0  # a surface that is this far above the feet is beside the way, and no ground to rise over
EASING_SECONDS = 0.1
PASSES = 3  # as one point rises, another may come down or meet a stair
MAX_SWING_RADIANS = np.radians(100)
OWN_POSES = 48  # of each clip
_OUTWARDS = unit(np.array([way for way in product((-1.0, 0.0, 1.0), repeat=3) if any(way)]))


@cached_on("rig")
def gear_of(rig: Rig) -> dict[int, Flesh]:
    """The corners of what each arm carries, by its shoulder. On more than two legs an arm is a wing."""
    arms = [arm for arm in body_parts(rig).arms if arm.hand is not None]
    if rig.skin is None or not len(rig.skin.vertices) or len(rig.legs) != 2 or not arms:
        return {}
    found, rest, owners = {}, rest_posing(rig.skeleton), main_joints(rig.skin)
    skin = rig.skin.posed(rest_matrices(rig.skeleton))
    for arm in arms:
        joints = [arm.chain[-1], *rig.skeleton.descendants(arm.chain[-1])]
        wrist = rest.world(joints[0]).position
        if length(skin[np.isin(owners, joints)] - wrist).max(initial=0) > HAND_LEGS * rig.leg_length:
            flesh = flesh_of(rig, joints, SPACING_LEGS * rig.leg_length)
            found[arm.upper] = flesh.take(np.unique((flesh.placed(rest)[0] @ _OUTWARDS.T).argmax(axis=0)))
    return found


@dataclass(frozen=True)
class ClearGear:
    own: tuple[Clip, ...]  # that were animated with the gear in hand. It may go as deep as it does in those

    def over(self, clip: Clip, shot: Shot) -> Clip:
        rig, frames, parts = shot.rig, shot.frames, dict[tuple[str, str], Floats]()
        posing = carried_pose(rig, clip, frames, {int(at) for gear in gear_of(rig).values() for at in gear.joints})
        # Gear that brushes the floor only as the hips dip for their feet is no reason to change the animator's arms.
        dip = sample_part(clip, BODY_CONTROL, "adjust", frames)[:, 2:] * bool(self.own)
        for shoulder, gear in gear_of(rig).items():
            pivot, rotation, _ = posing.world(shoulder)
            gap = min([GAP_LEGS * rig.leg_length, *(_lowest(rig, each, shoulder) for each in self.own)])
            swing = _swing(shot, pivot, gear.placed(posing) - pivot[:, None], gap + dip)
            if swing.any():
                name, turn = rig.skeleton.names[shoulder], quat.rotate(quat.inverse(rotation), swing)
                own = sample_rotation(clip, name, frames)
                parts[name, "quaternion"] = quat.multiply(own, quat.from_rotation_vector(turn))
        return with_parts(clip, frames, parts)


@cached_on("clip", 2)
def _lowest(rig: Rig, clip: Clip, shoulder: int) -> float:
    posing = carried_pose(rig, clip, np.linspace(clip.start, clip.end, OWN_POSES))
    return float(gear_of(rig)[shoulder].placed(posing)[..., 2].min()) - SLACK_LEGS * rig.leg_length


def _swing(shot: Shot, pivot: Floats, arms: Floats, gap: Floats) -> Floats:
    """Axis times angle on each frame. Always to the side where the gear is carried, so that it never flips over."""
    track, ground = shot.track, shot.ground
    side = turned(unit(turned(arms.mean(axis=1), -track.heading).mean(axis=0) * [1, 1, 0]), track.heading)
    out, down = dot(arms, side[:, None]), -arms[..., 2]
    reach, hanging = np.hypot(out, down) + TINY, np.arctan2(out, down)
    angle, floors = np.zeros(len(pivot)), track.position[:, 2:] + 0 * reach
    rows = np.flatnonzero(~track.tilt[:, 1:3].any(axis=1))  # on a wall the ground is not below
    for _ in range(PASSES):
        now = hanging[rows] + angle[rows, None]
        if ground is not None:
            places = (
                pivot[rows, None] + arms[rows] + (reach[rows] * np.sin(now) - out[rows])[..., None] * side[rows, None]
            )
            heights = ground.heights(places)
            floors[rows] = np.where(
                heights < track.position[rows, 2:] + WALL_LEGS * shot.rig.leg_length, heights, -np.inf
            )
        # Within this angle of straight down, a point is in the ground.
        least = np.arccos(np.clip((pivot[rows, 2:] - floors[rows] - gap[rows]) / reach[rows], 0, 1))
        more = np.where(np.abs(now) < least, least - now, 0).max(axis=1, initial=0)
        angle[rows] += more
        if not len(rows := rows[more > TINY]):
            break
    eased = smooth_cover(angle.clip(max=MAX_SWING_RADIANS), EASING_SECONDS * float(track.fps))
    return cross(side, UP) * eased[:, None]
