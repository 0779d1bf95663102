"""How large a character is, and what he can therefore walk over, under and between."""

from typing import NamedTuple

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.maths.arrays import length, turned
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.rig.recognition.body import body_parts

MIN_RADIUS_LEGS = 0.36  # half of a person's shoulders, with arms that swing and a little room
ROOM_LEGS = 0.12  # beyond the skin of a wider body
BODY_SHARE = 0.9  # of the vertices lie within the body's radius; the rest are toes, ears and what he carries
MIN_HEIGHT_LEGS = 1.0
PERSON_HEIGHT_LEGS, PERSON_EYES_LEGS = 1.65, 1.5
BIPED_STEP_LEGS, QUADRUPED_STEP_LEGS, CRAWLER_STEP_LEGS = 0.5, 0.6, 1.0
STEP_HEIGHT_SHARE, MAX_STEP_LEGS = 0.2, 0.75  # a cartoon on short legs lives in a house that is built for his height
MAX_WALKED_GRADE, MAX_CRAWLED_GRADE = 1.2, 5.7  # 50 and 80 degrees
MIN_CRAWLER_LEGS = 6


class BodySize(NamedTuple):
    """In metres."""

    radius: float  # of the circle that he keeps free
    height: float
    eyes: float  # the height that others look at
    half_width: float  # what he keeps free to each side. A long body needs less there than ahead
    half_length: float = 0.0  # from the middle of his feet to the furthest of them


@cached_on("rig")
def body_size(rig: Rig) -> BodySize:
    """From the rest pose, without the arms, which it holds out, and the tail."""
    legs = rig.leg_length
    least = MIN_RADIUS_LEGS * legs
    person = BodySize(least, PERSON_HEIGHT_LEGS * legs, PERSON_EYES_LEGS * legs, least)
    if not len(rig.skeleton):
        return person
    skeleton, parts, rest = rig.skeleton, body_parts(rig), rest_matrices(rig.skeleton)
    loose = [*(arm.upper for arm in parts.arms), *parts.tail[:1]]
    loose += [joint for top in loose for joint in skeleton.descendants(top)]
    points, joints = rest[:, :3, 3], np.arange(len(skeleton))
    feet = points[[leg.foot for leg in rig.legs] or [rig.body or 0]]
    eyes = points[parts.head, 2] if parts.head is not None else points[:, 2].max()
    if (skin := rig.skin) is not None and len(skin.vertices):
        points, joints = (
            skin.posed(rest),
            skin.slot_joints[skin.slots[np.arange(len(skin.slots)), skin.weights.argmax(1)]],
        )
    elif len(rig.legs) == 2:  # a capture's rest pose may lie anyhow, and says nothing of a body
        return person
    middle = feet.mean(axis=0) * [1, 1, 0]
    body, stance = (turned(each - middle, -rig.forward)[:, :2] for each in (points[~np.isin(joints, loose)], feet))
    radius, side = (np.quantile(np.append(each, 0), BODY_SHARE) for each in (length(body), np.abs(body[:, 1])))
    radius, side = (max(float(each) + ROOM_LEGS * legs, least) for each in (radius, max(side, *np.abs(stance[:, 1]))))
    floor, top = points[:, 2].min(), points[:, 2].max()
    height = max(float(top - floor), MIN_HEIGHT_LEGS * legs)
    return BodySize(radius, height, float(eyes - floor), side, float(length(stance).max()))


class Mobility(NamedTuple):
    """What a character can walk over, under and between, in metres. The defaults are a person's."""

    leg_length: float = 1.0
    radius: float = MIN_RADIUS_LEGS  # that he keeps free to each side
    half_length: float = 0.0
    step: float = BIPED_STEP_LEGS  # the highest that he takes, up or down
    headroom: float = PERSON_HEIGHT_LEGS
    max_slope: float = MAX_WALKED_GRADE  # rise over run

    @property
    def crawls(self) -> bool:
        return self.max_slope > MAX_WALKED_GRADE


@cached_on("rig")
def mobility_of(rig: Rig) -> Mobility:
    size, legs, crawls = body_size(rig), rig.leg_length, len(rig.legs) >= MIN_CRAWLER_LEGS
    step = CRAWLER_STEP_LEGS if crawls else QUADRUPED_STEP_LEGS if len(rig.legs) > 2 else BIPED_STEP_LEGS
    step = max(step * legs, min(STEP_HEIGHT_SHARE * size.height, MAX_STEP_LEGS * legs))
    slope = MAX_CRAWLED_GRADE if crawls else MAX_WALKED_GRADE
    return Mobility(legs, size.half_width, size.half_length, step, size.height, slope)
