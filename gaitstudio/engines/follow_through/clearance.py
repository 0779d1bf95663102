"""Keeps the skin of the belly, the head and the tail out of the ground."""

from collections.abc import Callable, Sequence

import numpy as np

from gaitstudio.caching import cached_on
from gaitstudio.engines.follow_through.body import Body
from gaitstudio.maths.arrays import TINY, UP, Floats, Ints, cross, dot, length, level_direction, turned, unit
from gaitstudio.maths.signals import smooth_cover
from gaitstudio.model.clip import Clip
from gaitstudio.model.rig import Rig
from gaitstudio.rig.body import pelvis_drop
from gaitstudio.rig.fit import DROP_SECONDS, MAX_DROP_LEGS
from gaitstudio.rig.flesh import Flesh, flesh_of
from gaitstudio.rig.ground import Ground
from gaitstudio.rig.pose import carried_pose
from gaitstudio.rig.posing import Posing, rest_posing
from gaitstudio.rig.recognition.body import body_parts

SPACING_LEGS = 0.12  # between the points that are watched; less than any tread
GAP_LEGS = 0.03  # that is kept under them, for the skin between
SLACK_LEGS = 0.005  # a shortfall that nobody sees
WALL_LEGS = 1.0  # a surface that is this far above the skin is beside it, and no ground to rise over
MAX_GRADE = 0.7  # of any ground that is walked: skin that lies higher than this for its distance cannot touch
LOOK_SECONDS, EASING_SECONDS = 0.1, 0.3
OWN_POSES = 48  # of each clip
PASSES = 3  # a bend lifts by less than its lever says, and stairs come nearer as a tip swings over them
MAX_BEND_RADIANS = np.radians(25)  # in each pass
FOLLOWING_SHARE = 0.6  # of a bone's pitch that the next keeps at least, so that there is no kink
MIN_LEVER_SHARE = 0.4  # of its length, for a tail that hangs straight down
MIN_SPREAD_LEGS = 0.3  # of the hips along the body: two that are side by side still do not pitch it for free


def keep_clear(body: Body, ground: Ground | None, clips: Sequence[Clip], unsteady: Floats) -> None:
    """Raise and pitch the trunk, then bend the neck and the tail.

    The skin may go as low as it does in the animator's `clips`, and on the level those play as they are, unless the
    frame is `unsteady`.
    """
    rig, track = body.rig, body.track
    flesh = low_flesh(rig)
    gaps = np.min([_lowest(rig, clip) for clip in clips], axis=0) if clips else _lowest(rig, None).clip(0)
    gaps = gaps.clip(max=GAP_LEGS * rig.leg_length)
    step = max(round(LOOK_SECONDS * float(track.fps)), 1)
    rows = np.unique(np.r_[0 : len(track) : step, len(track) - 1])

    def eased(needs: Floats) -> Floats:
        return smooth_cover(np.interp(np.arange(len(track)), rows, needs), EASING_SECONDS * float(track.fps))

    posing = body.posed()
    points = flesh.placed(posing, rows)
    floors = _floors(points, ground, track.position[rows, 2], rig.leg_length) + gaps
    near = (points[..., 2] - floors).min(axis=0) < MAX_DROP_LEGS * rig.leg_length
    if not near.any():
        return
    uneven = np.abs(floors - gaps - track.position[rows, 2:]).max(axis=1) > SLACK_LEGS * rig.leg_length
    ours = (np.maximum(unsteady[rows], uneven | (not clips)) * body.upright[rows])[:, None]
    sink = _sink(body)[rows, None]
    # On the level, a hem that brushes the floor as the hips dip is no reason to change the animator's posture.
    excused = np.outer(~uneven & bool(clips), gaps.clip(0) + GAP_LEGS * rig.leg_length)
    near &= (points[..., 2] - sink - floors).min(axis=0) < SPACING_LEGS * rig.leg_length
    chains = [chain for chain in (body.neck, body.parts.tail) if chain]
    parts = [near & np.isin(flesh.joints, [chain[0], *rig.skeleton.descendants(chain[0])]) for chain in chains]
    for chain, own in zip([(), *chains], [near & ~np.any(parts, axis=0), *parts], strict=True):
        for _ in range(PASSES if own.any() else 0):
            points = flesh.take(own).placed(posing, rows)
            depths = _floors(points, ground, track.position[rows, 2], rig.leg_length) + gaps[own] + sink
            depths = ours * np.maximum(depths - excused[:, own] - points[..., 2], 0)
            if depths.max() < SLACK_LEGS * rig.leg_length:
                break
            if chain:
                axis, needs = _bend(body, posing, rows, chain, flesh.joints[own], points, depths)
                for joint, angles in zip(chain, np.diff([*map(eased, needs)], axis=0, prepend=0), strict=True):
                    body.turn(joint, axis * angles[:, None])
            else:
                _lift(body, rows, points, depths, eased)
            posing = body.posed()


@cached_on("rig")
def low_flesh(rig: Rig) -> Flesh:
    """What could touch the ground, the limbs aside. An upright person has nothing."""
    limbs = [
        *(joint for leg in rig.legs for joint in (*leg.chain[:1], leg.foot)),
        *(a.upper for a in body_parts(rig).arms),
    ]
    own = {rig.body or 0, *rig.skeleton.descendants(rig.body or 0)}
    own -= {joint for top in limbs for joint in (top, *rig.skeleton.descendants(top))}
    flesh, rest = flesh_of(rig, own, SPACING_LEGS * rig.leg_length), rest_posing(rig.skeleton)
    feet = np.array([rest.world(leg.foot).position[0] for leg in rig.legs])
    points = flesh.placed(rest)[0] - [*feet.mean(axis=0)[:2], min(feet[:, 2].min(), 0)]
    low = points[:, 2] < MAX_GRADE * length(points[:, :2]) + MAX_DROP_LEGS * rig.leg_length
    # However they are modelled, a tail and a long neck may be carried low.
    loose = [*body_parts(rig).tail[:1], *(body_parts(rig).neck[:1] if len(rig.legs) > 2 else ())]
    return flesh.take(low | np.isin(flesh.joints, [j for top in loose for j in (top, *rig.skeleton.descendants(top))]))


@cached_on("rig", 64)
def _lowest(rig: Rig, clip: Clip | None) -> Floats:
    """The least height of each point in the clip, or without one at rest."""
    posing = rest_posing(rig.skeleton)
    if clip is not None:
        posing = carried_pose(rig, clip, np.linspace(clip.start, clip.end, OWN_POSES))
    floor = min(0.0, *(float(posing.world(leg.foot).position[:, 2].min()) for leg in rig.legs))
    return low_flesh(rig).placed(posing)[..., 2].min(axis=0) - floor


def _floors(points: Floats, ground: Ground | None, root: Floats, leg_length: float) -> Floats:
    """The ground's height under (frames, points, 3), which is the `root`'s on the level. -inf where there is none."""
    if ground is None:
        return root[:, None] + 0 * points[..., 2]
    heights = ground.heights(points)
    return np.where(heights < points[..., 2] + WALL_LEGS * leg_length, heights, -np.inf)


def _sink(body: Body, most_legs: float = MAX_DROP_LEGS) -> Floats:
    """How far the ground stage is going to lower the body, so that its feet reach."""
    needs = [
        drop + body.shift[:, 2] + body.moved({hip: 1})[:, 2] for hip, drop in zip(body.hips, body.drops.T, strict=True)
    ]
    return pelvis_drop(needs, most_legs * body.rig.leg_length, DROP_SECONDS * float(body.track.fps))


def _lift(body: Body, rows: Ints, points: Floats, depths: Floats, eased: Callable[[Floats], Floats]) -> None:
    """Raise each end of the trunk by the rise and pitch that move the hips least."""
    ahead = turned(level_direction(body.rig.forward), body.track.heading)
    before, hips = _sink(body, np.inf), np.array([body.position(hip) for hip in body.hips])
    middle = hips.mean(axis=0)
    spread = np.mean(dot(hips - middle, ahead[None]) ** 2) + (MIN_SPREAD_LEGS * body.rig.leg_length) ** 2
    along = dot(points - middle[rows, None], ahead[rows, None])
    rises = depths / (1 + along**2 / spread)
    tips = rises * along / spread
    pitch = eased(tips.max(axis=1).clip(0)) - eased((-tips).max(axis=1).clip(0))
    turn = cross(ahead, UP) * pitch[:, None]
    body.turn(body.root, turn)
    rise = eased((depths - pitch[rows, None] * along).max(axis=1).clip(0))
    body.shift += np.outer(rise, UP) - cross(turn, middle - body.position(body.root))
    # The feet come first: what would take one out of reach is given back.
    body.shift[:, 2] -= np.maximum(_sink(body, np.inf) - np.maximum(before, MAX_DROP_LEGS * body.rig.leg_length), 0)


def _bend(
    body: Body, posing: Posing, rows: Ints, chain: Sequence[int], joints: Ints, points: Floats, depths: Floats
) -> tuple[Floats, Floats]:
    """The axis on every frame, and the least (bones, rows) pitches in the world that lift the points clear.

    The bones beyond a point cannot lift it, and ease back to the way that they pointed. An even bend would curl the
    tip up, and leave the middle of a tail in the ground.
    """
    home = body.home(chain[-1]) - np.mean([body.home(hip) for hip in body.hips], axis=0)
    outwards = turned(unit(home * [1, 1, 0]), body.track.heading)
    levers, ends = [], points
    for joint in reversed(chain):
        carried = np.isin(joints, [joint, *body.rig.skeleton.descendants(joint)])[:, None]
        pivot = posing.world(joint).position[rows, None]
        arms, ends = (ends - pivot) * carried, np.where(carried, pivot, ends)
        levers.append(np.maximum(dot(arms, outwards[rows, None]), MIN_LEVER_SHARE * length(arms)))
    pitches = (levers[::-1] * (depths / (np.square(levers).sum(axis=0) + TINY))).max(axis=2).clip(max=MAX_BEND_RADIANS)
    for bone in range(1, len(chain)):
        pitches[bone] = np.maximum(pitches[bone], FOLLOWING_SHARE * pitches[bone - 1])
    return cross(outwards, UP), pitches
