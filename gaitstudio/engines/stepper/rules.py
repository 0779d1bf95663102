"""A walk's step settings, checked, with defaults scaled to the rig and the legs sorted into groups."""

from dataclasses import dataclass
from math import isfinite, sqrt

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.maths.arrays import Floats, Ints, turned
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.rig import Rig
from gaitstudio.model.step_settings import GaitPreset, LegSettings, StepSettings

# Lengths are in legs. Times are for a leg of one metre and grow with the root of its length, as a pendulum's do.
STAND_RADIUS_LEGS = 0.06
STEP_RADIUS_LEGS = 0.3
STEP_HEIGHT_LEGS = 0.11
IDLE_SECONDS = 0.6
BIPED_STEP_SECONDS, STEP_SECONDS = 0.4, 0.3
BODY_SMOOTHING_SECONDS = 0.3
MAX_SECONDS = 3600.0  # seconds
MIN_TIME_SCALE = 0.45  # at its true pace a beetle would take each step between two frames


@dataclass(frozen=True)
class Sizes:
    """The settings that scale with the rig, under the names that they have in `StepSettings`."""

    stand_radius: float
    step_radius: float
    idle_time: float
    step_time: float
    step_height: float
    body_smoothing: float


@dataclass(frozen=True, eq=False)
class Rules:
    settings: StepSettings
    sizes: Sizes
    stand_radii: Floats  # (legs,)
    step_radii: Floats
    groups: Ints  # (legs,), from 0 without gaps

    @property
    def group_count(self) -> int:
        return int(self.groups.max()) + 1


def time_scale(leg_length: float) -> float:
    """How many times longer a movement takes than on legs of one metre."""
    return max(sqrt(leg_length), MIN_TIME_SCALE)


def sizes_of(rig: Rig, settings: StepSettings) -> Sizes:
    """A radius left to its default makes way for the other one."""
    leg, scale = rig.leg_length, time_scale(rig.felt_leg_length)

    def given(value: float | None, default: float) -> float:
        return default if value is None else value

    stand = given(settings.stand_radius, min(STAND_RADIUS_LEGS * leg, given(settings.step_radius, leg) / 2))
    return Sizes(
        stand,
        given(settings.step_radius, max(STEP_RADIUS_LEGS * leg, stand)),
        given(settings.idle_time, IDLE_SECONDS * scale),
        given(settings.step_time, (BIPED_STEP_SECONDS if len(rig.legs) <= 2 else STEP_SECONDS) * scale),
        given(settings.step_height, STEP_HEIGHT_LEGS * leg),
        given(settings.body_smoothing, BODY_SMOOTHING_SECONDS * scale),
    )


def group_numbers(rig: Rig, settings: StepSettings) -> dict[str, int]:
    """The group of each leg by name, from 1 as the user sees them. A leg in no group has 0."""
    if settings.groups is not None or not rig.legs:
        return {leg.name: (settings.groups or {}).get(leg.name, 0) for leg in rig.legs}
    feet = rest_matrices(rig.skeleton)[[leg.foot for leg in rig.legs], :3, 3]
    groups = gait_groups(settings.gait or usual_gait(len(feet)), feet, rig.forward)
    return {leg.name: int(group) + 1 for leg, group in zip(rig.legs, groups, strict=True)}


def check_legs(rig: Rig) -> None:
    if not rig.legs:
        raise GaitError(
            "Legs: none were found in this rig, so there is nothing to step. "
            "Pick each foot's joint in the Rig panel, or build a creature."
        )
    if own := [leg.control for leg in rig.legs if leg.control in rig.skeleton.indices]:
        raise GaitError(
            f"Legs: this rig moves its feet with its own controls, such as {own[0]}, and the stepper cannot key those. "
            "Use natural stepping, or open the character as glTF or FBX to step its bones."
        )


def rules_for(rig: Rig, settings: StepSettings) -> Rules:
    """Raises `GaitError`, naming the setting, if they cannot work."""
    check_legs(rig)
    sizes = sizes_of(rig, settings)
    for name, seconds in (("Step time", sizes.step_time), ("Idle time", sizes.idle_time)):
        if not 0 < seconds <= MAX_SECONDS:
            raise GaitError(f"{name} is {seconds:g} s. Make it more than 0 and at most {MAX_SECONDS:g} s.")
    if not 0 <= sizes.body_smoothing <= MAX_SECONDS:
        raise GaitError(f"Body smoothing is {sizes.body_smoothing:g} s. Make it from 0 to {MAX_SECONDS:g} s.")
    if not (isfinite(sizes.step_height) and sizes.step_height >= 0):
        raise GaitError(f"Step height is {sizes.step_height:g} m. Make it 0 or more.")
    _check_radii(sizes.stand_radius, sizes.step_radius, "")

    radii = []
    for leg in rig.legs:
        own = settings.legs.get(leg.name, LegSettings())
        stand = sizes.stand_radius if own.stand_radius is None else own.stand_radius
        step = sizes.step_radius if own.step_radius is None else own.step_radius
        _check_radii(stand, step, f" of leg {leg.name}")
        radii.append((stand, step))
    groups = group_numbers(rig, settings)
    if lost := [name for name, group in groups.items() if group < 1]:
        raise GaitError(f"Groups: leg {lost[0]} is in no group, so it could never step. Give it one, or choose a gait.")
    stand_radii, step_radii = np.array(radii).T
    return Rules(settings, sizes, stand_radii, step_radii, np.unique(list(groups.values()), return_inverse=True)[1])


def _check_radii(stand: float, step: float, whose: str) -> None:
    for name, radius in (("Step", step), ("Stand", stand)):
        if not (isfinite(radius) and radius > 0):
            raise GaitError(f"{name} radius{whose} is {radius:g} m. Make it more than 0.")
    if step < stand:
        raise GaitError(
            f"Step radius{whose} ({step:.3g} m) is under the stand radius ({stand:.3g} m). "
            "Raise the step radius or lower the stand radius."
        )


def usual_gait(leg_count: int) -> GaitPreset:
    usual = {4: GaitPreset.TROT, 6: GaitPreset.TRIPOD, 8: GaitPreset.TETRAPOD}
    return usual.get(leg_count, GaitPreset.WAVE if leg_count == 3 else GaitPreset.ALTERNATE)


def gait_groups(gait: GaitPreset, feet: Floats, forward: float) -> Ints:
    """A group for each of the (legs, 3) feet, numbered from 0 in the order of their turns."""
    along, left, _ = turned(feet - feet.mean(axis=0), -forward).T
    count = len(feet)
    sides = np.ones(count, int)  # 0 is left. An odd leg out joins the left
    sides[np.argsort(-left, kind="stable")[: (count + 1) // 2]] = 0
    places = np.argsort(np.argsort(-along, kind="stable"))
    ranks = ((sides == sides[:, None]) & (places < places[:, None])).sum(axis=1)  # from the front
    if gait is GaitPreset.PACE:
        groups = sides
    elif gait is GaitPreset.WAVE:
        groups = sides * count - ranks
    else:
        groups = (sides - ranks) % _group_count(gait, count)
    return np.unique(groups, return_inverse=True)[1]


def _group_count(gait: GaitPreset, legs: int) -> int:
    if gait is GaitPreset.TRIPOD:  # three legs step at once
        return max(2, round(legs / 3))
    if gait is GaitPreset.TETRAPOD:  # four of six stay down; of more, four step at once
        return 3 if legs in (5, 6, 7) else max(2, round(legs / 4))
    return 2
