"""Which feet a bake is about, and where they are on each sample."""

from dataclasses import dataclass

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import TINY, Floats, length
from gaitstudio.model.channels import split_channel
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings, FootSetting
from gaitstudio.model.motion import world_positions
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL, Leg, Rig
from gaitstudio.model.skeleton import Skeleton
from gaitstudio.rig.controls import control_location
from gaitstudio.rig.followers import follow_shins
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.pose import solve_clip, solved_pose
from gaitstudio.rig.posing import Posing
from gaitstudio.rig.recognition.body import body_parts
from gaitstudio.rig.soles import sole_of, sole_points

MAX_TOES = 12  # joints below a foot that are followed; a joint with more is no foot
CUT_LEGS = 0.25  # no joint moves so far in one frame and then calms down
NO_FEET = "No feet were found on this rig. Name them in the Contacts panel, or with --foot JOINT=CURVE."


@dataclass(frozen=True)
class Foot:
    name: str  # of its joint, or of its control where it has no joint
    curve: str
    joint: int | None
    control: str  # the target whose key types the `keys` method reads
    leg: Leg | None
    order: int  # its place among the rig's legs, which gives it its colour

    @property
    def side(self) -> str:
        """What tells this foot's curves from the others': `l` for `contact_l`."""
        return self.curve.removeprefix("contact_") or self.curve


@dataclass(frozen=True, eq=False)
class FootTracks:
    """World positions on evenly spaced samples."""

    joints: Floats  # (samples, feet, 3): each foot's own joint
    points: list[Floats]  # for each foot (samples, points, 3), heel first
    body: Floats | None
    root: Floats | None  # only if it moves
    leg_length: float


def foot_settings(rig: Rig, clip: Clip | None, settings: ContactSettings) -> tuple[FootSetting, ...]:
    """The user's list of feet, or else the recognised one."""
    if settings.feet is not None:
        return settings.feet
    typed = typed_feet(rig, clip) if clip else {}
    if typed and not any(leg.control in typed for leg in rig.legs):
        return tuple(FootSetting(control, curve) for control, curve in typed.items())
    return tuple(FootSetting(rig.skeleton.names[leg.foot], leg.curve) for leg in rig.legs)


def check_curve_names(feet: tuple[FootSetting, ...]) -> None:
    names = [foot.curve for foot in feet if foot.enabled]
    for name in names:
        if not name.strip() or not name.isprintable() or split_channel(name).part or name in ("frame", "time"):
            raise GaitError(f"“{name}” cannot name a contact curve. Choose a plain name such as contact_l.")
        if names.count(name) > 1:
            raise GaitError(f"Two feet would write the curve {name}. Give each its own name.")


def resolve_feet(rig: Rig, clip: Clip, settings: ContactSettings) -> tuple[Foot, ...]:
    listed = foot_settings(rig, clip, settings)
    check_curve_names(listed)
    if not listed:
        raise GaitError(NO_FEET)
    feet = tuple(_foot(rig, clip, each, place) for place, each in enumerate(listed) if each.enabled)
    if not feet:
        raise GaitError("Every foot is switched off. Switch one on in the Contacts panel.")
    return feet


def legs_of(feet: tuple[Foot, ...]) -> list[Leg]:
    """Refuses a foot without a leg, as IK cannot hold it."""
    if stray := next((foot for foot in feet if foot.leg is None), None):
        raise GaitError(f"{stray.name} is not the foot joint of any leg. Add its leg in the Rig panel.")
    return [foot.leg for foot in feet if foot.leg]


def _foot(rig: Rig, clip: Clip, setting: FootSetting, place: int) -> Foot:
    name = setting.joint
    leg = rig.leg_of_control(name)
    if leg is None and name not in rig.skeleton.indices:
        if "location" in clip.parts.get(name, ()):
            return Foot(name, setting.curve, None, name, None, place)
        if not len(rig.skeleton):
            raise GaitError(f"There is no joint or control named {name}. Choose one of {', '.join(clip.parts)}.")
    joint = leg.foot if leg else rig.skeleton.index(name)
    leg = leg or next((leg for leg in rig.legs if joint in (leg.foot, *leg.toes)), None)
    return Foot(name, setting.curve, joint, leg.control if leg else name, leg, rig.legs.index(leg) if leg else place)


def track_feet(rig: Rig, clip: Clip, feet: tuple[Foot, ...], frames: Floats) -> FootTracks:
    skeleton = rig.skeleton
    below = [[] if foot.joint is None else [foot.joint, *skeleton.descendants(foot.joint)[:MAX_TOES]] for foot in feet]
    needed = [joint for joints in below for joint in joints]
    if not needed:
        return _control_tracks(clip, feet, frames)
    posing = solved_pose(rig, clip, frames, needed + [joint for joint in (rig.body, rig.root) if joint is not None])
    follow_shins(rig, posing)
    joints, points = [], []
    for foot, own in zip(feet, below, strict=True):
        places = [posing.world(joint).position for joint in own] or [control_location(clip, foot.control, frames)]
        joints.append(places[0])
        if len(own) == 1 and foot.leg and foot.joint == foot.leg.foot:
            # Without toes the joint may be far from the ground, even at the hip: follow the sole's two ends.
            points.append(sole_points(posing, sole_of(rig, clip, foot.leg))[:, -2:])
        else:
            points.append(np.stack(places, axis=1))
    body, root = (None if joint is None else posing.world(joint).position for joint in (rig.body, rig.root))
    known = all(foot.leg for foot in feet) or (bool(rig.legs) and all(leg.chain for leg in rig.legs))
    size = rig.leg_length if known else _reach(skeleton, posing, below, points) or rig.leg_length
    moves = root is not None and np.ptp(root[:, :2], axis=0).max() > 0.1 * size
    return FootTracks(np.stack(joints, axis=1), points, body, root if moves else None, size)


def starts_with_a_cut(rig: Rig, clip: Clip) -> bool:
    """Whether the first frame is no part of the motion, as is the T-pose that many captures begin with."""
    if clip.frame_count < 4 or not len(rig.skeleton):
        return False
    limbs = [*(leg.foot for leg in rig.legs), *(arm.chain[-1] for arm in body_parts(rig).arms)] if rig.legs else None
    places = world_positions(rig.skeleton, solve_clip(rig, clip, clip.start + np.arange(3.0), limbs), limbs)
    first, second = length(np.diff(places, axis=0)).max(axis=1)
    return bool(first > max(CUT_LEGS * rig.leg_length, 4 * second))


def _control_tracks(clip: Clip, feet: tuple[Foot, ...], frames: Floats) -> FootTracks:
    """The tracks of bare controls. There is no leg to measure, but a foot moves about a leg's length to and fro."""
    joints = np.stack([control_location(clip, foot.control, frames) for foot in feet], axis=1)
    body, root = (
        control_location(clip, name, frames) if name in clip.parts else None for name in (BODY_CONTROL, ROOT_CONTROL)
    )
    swing = float(np.ptp(joints - joints.mean(axis=1, keepdims=True), axis=0).max())
    return FootTracks(joints, list(joints.swapaxes(0, 1)[:, :, None]), body, root, 1.5 * swing if swing > TINY else 1.0)


def _reach(skeleton: Skeleton, posing: Posing, below: list[list[int]], points: list[Floats]) -> float:
    """A leg length for feet on no recognised leg: from the nearest joint that carries them all, to the toe."""
    lines = [skeleton.ancestors(joints[0]) for joints in below if joints]
    shared = [joint for joint in lines[0] if all(joint in line for line in lines)]
    if not shared:
        return 0.0
    hips = posing.world(shared[0] if len(lines) > 1 else shared[min(2, len(shared) - 1)]).position
    return float(np.median([length(foot[:, 0] - hips) + length(foot[:, -1] - foot[:, 0]) for foot in points]))
