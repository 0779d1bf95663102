"""The head leads a turn, and a long body bends along the path."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.kinematics import SMOOTHING_SECONDS, RootKinematics, limited
from gaitstudio.maths.arrays import UP, Floats, dot, length, running_total, turned
from gaitstudio.maths.signals import smoothed

HEAD_LEAD_SECONDS, MAX_HEAD_LEAD_RADIANS = 0.35, np.radians(50)  # ahead of the hips
CHEST_SHARE = 0.2  # of the head's lead
MAX_BEND_RADIANS_PER_LEG = np.radians(40)
MAX_HIP_SWING_LEGS = 0.2
TURNING_RADIUS_LEGS = 1.5  # a turn on the spot bends the body as a circle of this size would
STRAIGHTENING_LEGS_PER_SECOND = 0.8  # at which the bend passes down the body once it stands


def lead_with_head(body: Body, kinematics: RootKinematics, amount: float) -> None:
    lead = amount * limited(kinematics.heading_in(HEAD_LEAD_SECONDS), MAX_HEAD_LEAD_RADIANS)[:, None] * UP
    # A chest that carries legs cannot twist away from them.
    chest = CHEST_SHARE if body.parts.spine and len(body.hips) <= 2 else 0.0
    body.spread(body.parts.spine, chest * lead)
    body.spread(body.neck, (1 - chest) * lead)


def bend_spine(body: Body, kinematics: RootKinematics, amount: float) -> None:
    """Each bone takes the heading that the root has where that bone is on the path. An upright body has no length."""
    leg, own_ahead = body.rig.leg_length, turned(kinematics.ahead, -kinematics.track.heading)
    turning = np.abs(np.gradient(kinematics.heading)) * TURNING_RADIUS_LEGS * leg
    steps = np.maximum(np.maximum(kinematics.speed, STRAIGHTENING_LEGS_PER_SECOND * leg) / kinematics.fps, turning)
    covered = running_total(smoothed(steps, SMOOTHING_SECONDS * kinematics.fps))[1:]
    middle = np.mean([body.home(hip) for hip in body.hips or [body.root]], axis=0)

    def yaws(chain: Sequence[int]) -> dict[int, Floats]:
        homes = np.array([body.home(joint) for joint in chain]).reshape(-1, 3)
        found = {}
        for joint, centre in zip(chain, (homes + np.vstack([homes[1:], homes[-1:]])) / 2, strict=True):
            offset = dot(own_ahead, centre - middle)
            yaw = np.interp(covered + offset, covered, kinematics.heading) - kinematics.heading
            found[joint] = amount * limited(yaw, MAX_BEND_RADIANS_PER_LEG * (np.abs(offset).max() / leg + 1e-9))
        return found

    wanted = yaws(list(dict.fromkeys((body.root, *body.parts.spine, *body.neck)))) | yaws(body.parts.tail)
    ancestors = body.rig.skeleton.ancestors
    own = {
        joint: yaw - next((wanted[above] for above in ancestors(joint) if above in wanted), 0.0)
        for joint, yaw in wanted.items()
    }
    share = _share_within_reach(body, own)
    for joint, yaw in own.items():
        body.turn(joint, (share * yaw)[:, None] * UP)


def _share_within_reach(body: Body, yaws: dict[int, Floats]) -> Floats:
    """Limit the bend on each frame: the feet were placed under a straight body, and must still reach."""
    moves = np.zeros((len(body.hips), len(body.track), 3))
    for move, hip in zip(moves, body.hips, strict=True):
        for above in set(body.rig.skeleton.ancestors(hip)) & set(yaws):
            move += yaws[above][:, None] * np.cross(UP, body.home(hip) - body.home(above))
    furthest = length(moves - moves.mean(axis=0)).max(axis=0) / body.rig.leg_length + 1e-9
    return limited(furthest, MAX_HIP_SWING_LEGS) / furthest
