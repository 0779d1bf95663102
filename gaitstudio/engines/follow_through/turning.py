"""The head leads a turn, and a long body bends along the path."""

from collections.abc import Sequence

import numpy as np

from gaitstudio.engines.follow_through.body import Body
from gaitstudio.engines.follow_through.course import SMOOTHING_SECONDS, Course, limited
from gaitstudio.maths.arrays import UP, Floats, dot, running_total, turned
from gaitstudio.maths.signals import smoothed

HEAD_LEAD_SECONDS, MAX_HEAD_LEAD_RADIANS = 0.35, np.radians(50)  # ahead of the hips
CHEST_SHARE = 0.35  # of the head's lead
MAX_BEND_RADIANS_PER_LEG = np.radians(40)
TURNING_RADIUS_LEGS = 1.5  # a turn on the spot bends the body as a circle of this size would
STRAIGHTENING_LEGS_PER_SECOND = 0.8  # at which the bend passes down the body once it stands


def lead_with_head(body: Body, course: Course, amount: float) -> None:
    lead = amount * limited(course.heading_in(HEAD_LEAD_SECONDS), MAX_HEAD_LEAD_RADIANS)[:, None] * UP
    # A chest that carries legs cannot twist away from them.
    chest = CHEST_SHARE if body.parts.spine and len(body.hips) <= 2 else 0.0
    body.spread(body.parts.spine, chest * lead)
    body.spread(body.neck, (1 - chest) * lead)


def bend_spine(body: Body, course: Course, amount: float) -> None:
    """Each bone takes the heading that the root has where that bone is on the path. An upright body has no length."""
    leg, own_ahead = body.rig.leg_length, turned(course.ahead, -course.track.heading)
    turning = np.abs(np.gradient(course.heading)) * TURNING_RADIUS_LEGS * leg
    steps = np.maximum(np.maximum(course.speed, STRAIGHTENING_LEGS_PER_SECOND * leg) / course.fps, turning)
    covered = running_total(smoothed(steps, SMOOTHING_SECONDS * course.fps))[1:]
    middle = np.mean([body.home(hip) for hip in body.hips or [body.root]], axis=0)

    def yaws(chain: Sequence[int]) -> dict[int, Floats]:
        homes = np.array([body.home(joint) for joint in chain]).reshape(-1, 3)
        found = {}
        for joint, centre in zip(chain, (homes + np.vstack([homes[1:], homes[-1:]])) / 2, strict=True):
            offset = dot(own_ahead, centre - middle)
            yaw = np.interp(covered + offset, covered, course.heading) - course.heading
            found[joint] = amount * limited(yaw, MAX_BEND_RADIANS_PER_LEG * (np.abs(offset).max() / leg + 1e-9))
        return found

    wanted = yaws(list(dict.fromkeys((body.root, *body.parts.spine, *body.neck)))) | yaws(body.parts.tail)
    for joint, yaw in wanted.items():
        inherited = next((wanted[above] for above in body.rig.skeleton.ancestors(joint) if above in wanted), 0.0)
        body.turn(joint, (yaw - inherited)[:, None] * UP)
