"""Adding controls and channels to a clip."""

from collections.abc import Sequence
from dataclasses import replace

from gaitstudio.edits.keys import set_keys
from gaitstudio.engines.cycles.standing import standing_clip
from gaitstudio.errors import GaitError
from gaitstudio.model.channels import part_channels, resting_value, split_channel
from gaitstudio.model.clip import Clip, ClipRole
from gaitstudio.model.rig import BODY_CONTROL, ROOT_CONTROL, Rig

CONTROL_PARTS = ("location", "rotation")
BIPED_FEET = ("foot_ik_l", "foot_ik_r")  # offered when there is no character to go by


def usual_controls(rig: Rig, clip: Clip) -> list[str]:
    if clip.role == ClipRole.PATH:
        return [ROOT_CONTROL]
    if clip.role in (ClipRole.STEP_CURVE, ClipRole.CAMERA):
        return []
    return [*([leg.control for leg in rig.legs] or BIPED_FEET), BODY_CONTROL]


def channels_for(clip: Clip, target: str, parts: Sequence[str]) -> list[str]:
    """The channels of a target's parts; with no parts it is a plain channel. A quaternion stays a quaternion."""
    if not target.strip() or not target.isprintable():
        raise GaitError("The channel needs a name on one line, such as foot_ik_l.")
    if "quaternion" in clip.parts.get(target, ()):
        parts = ["quaternion" if part == "rotation" else part for part in parts]
    return [name for part in parts for name in part_channels(target, part)] if parts else [target]


def add_channels(rig: Rig, clip: Clip, names: Sequence[str], frame: float) -> Clip:
    """One key on each channel that is missing. A character's controls start where it stands, and all else at rest."""
    values = {name: resting_value(name) for name in names if name not in clip.curves}
    if not values:
        raise GaitError(f"{clip.name} already has {names[0] if len(names) == 1 else 'those channels'}.")
    controls = {BODY_CONTROL, *(leg.control for leg in rig.legs)} - rig.skeleton.indices.keys()
    placed = {split_channel(name).target for name in values} & controls
    if placed and rig.legs:
        stance = standing_clip(rig, None, clip.fps)
        stood = (name for name in values if name in stance.curves and split_channel(name).target in placed)
        values |= {name: float(stance.curves[name].values[0]) for name in stood}
        soles = {control: sole for control, sole in stance.soles.items() if control in placed - clip.parts.keys()}
        clip = replace(clip, soles={**soles, **clip.soles})
    return set_keys(clip, values, frame)
