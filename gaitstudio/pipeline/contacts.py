"""Contact curves for the clips of a project, and slide removal, which starts from them."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gaitstudio.curves.curve import Curve
from gaitstudio.engines.contacts.analysis import analyse, on_own_frames
from gaitstudio.engines.contacts.bake import Baked, bake
from gaitstudio.engines.contacts.feet import foot_settings, legs_of
from gaitstudio.engines.contacts.outputs import contact_curve, output_names
from gaitstudio.engines.contacts.syncing import feet_of
from gaitstudio.engines.cycles.aligning import facing_front
from gaitstudio.engines.cycles.extract import derive_cycle, measure_loop
from gaitstudio.engines.foot_lock.lock import MAX_SLIDE_LEGS, Locked, PlantSlide, lock_feet, plan_of
from gaitstudio.errors import Cancel, GaitError, never_cancel
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_plan import FADE_SECONDS
from gaitstudio.model.contact_settings import ClipContacts, ContactSettings, Method
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.model.sampling import motion_curves
from gaitstudio.rig.holds import typed_feet
from gaitstudio.rig.pose import solve_clip

CLEAN_SUFFIX = "_clean"
MAX_DEPTH_LEGS = 0.01


@dataclass(frozen=True, eq=False)
class Cleaned:
    clip: Clip  # with the locks as its contact curves
    plants: tuple[PlantSlide, ...]
    largest_move: float  # of any joint on any frame
    warnings: tuple[str, ...] = ()

    def __str__(self) -> str:
        before, after = (1000 * max(getattr(plant, when) for plant in self.plants) for when in ("before", "after"))
        return (
            f"{len(self.plants)} plants; the worst slide went from {before:.1f} mm to {after:.2f} mm; "
            f"no joint moved more than {self.largest_move * 100:.1f} cm"
        )


def bake_contacts(rig: Rig, clip: Clip, settings: ContactSettings, cancel: Cancel = never_cancel) -> Baked:
    return bake(analyse(rig, clip, settings, baking=True).prepare(cancel))


def contact_curves(rig: Rig, clip: Clip, settings: ContactSettings) -> dict[str, Curve]:
    """The clip's contacts as a curve for each foot, on its own frames, for a clip that is made from it to carry."""
    found = on_own_frames(rig, clip, settings)
    columns = zip(found.feet, found.planted.T, strict=True)
    return {foot.curve: contact_curve(found.frames, mask, settings) for foot, mask in columns}


def belt_velocity(rig: Rig, clip: Clip) -> Floats:
    """How the ground moves under a clip on the spot. It is zero for a throw or a kick, whose feet slide to and fro."""
    return analyse(rig, clip, ContactSettings()).detection.ground_velocity


def planted_legs(rig: Rig, clip: Clip, settings: ContactSettings) -> Bools:
    """(frames, legs): the clip's contacts. A leg that the settings do not list is judged as if they listed none."""
    planted, known = np.zeros((clip.frame_count, len(rig.legs)), dtype=bool), set[int]()
    usable = replace(settings, method=None) if settings.method == Method.KEYS else settings
    for each in (usable, replace(usable, feet=None)):
        if len(known) < len(rig.legs) and feet_of(rig, clip, each):
            found = on_own_frames(rig, clip, each)
            columns = [(rig.legs.index(foot.leg), at) for at, foot in enumerate(found.feet) if foot.leg]
            for leg, at in columns:
                planted[:, leg] |= found.planted[:, at] & (leg not in known)
            known |= {leg for leg, _ in columns}
    return planted


def typed_cycle(
    rig: Rig, clip: Clip, settings: ContactSettings, frame_range: tuple[float, float] | None = None
) -> Clip:
    """The clip's cycle, whose key types are the clip's contacts."""
    planted, carried = planted_legs(rig, clip, settings), other_curves(rig, clip, settings)
    found = facing_front(rig, measure_loop(rig, clip, frame_range)) if clip.retargeted else None
    return replace(derive_cycle(rig, clip, frame_range, planted, carried, found), retargeted=clip.retargeted)


def other_curves(rig: Rig, clip: Clip, settings: ContactSettings) -> list[str]:
    """The plain curves that are not measured from the feet or the travel: morphs, and the animator's own."""
    measured = output_names(feet_of(rig, clip, settings)) | {leg.curve for leg in rig.legs}
    left_out = {*measured, *clip.contacts.replaced, *clip.muted}
    return [name for name in clip.plain_channels if name not in left_out]


def with_contact_curves(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """A walk's result with its own plants as curves: 1 on exactly the frames where a foot is held.

    The settings give the names, edges and extras. A clip without typed feet is returned as it is.
    """
    if clip.end <= clip.start or not typed_feet(rig, clip):
        return clip
    exact = replace(settings, method=Method.KEYS, rate=None, loop=False, overwrite=True)
    copied = [*contact_names(rig, clip, exact), *typed_feet(rig, clip).values()]  # from the cycle, by the engine
    clip = replace(clip.with_curves(dict.fromkeys(copied)), pristine=clip.pristine)
    try:
        return bake_contacts(rig, clip, exact).clip
    except GaitError:  # the listed feet are not this walk's, which must not stop it from being baked
        return bake_contacts(rig, clip, replace(exact, feet=None, extras=frozenset())).clip


def contact_names(rig: Rig, clip: Clip, settings: ContactSettings) -> list[str]:
    return [foot.curve for foot in foot_settings(rig, clip, settings) if foot.enabled]


def moving_clips(project: Project) -> list[str]:
    """The clips that can have contacts: not the paths, step curves and single poses."""
    return [
        name for name, clip in project.clips.items() if not clip.role.supporting and clip.parts and clip.duration > 0
    ]


def remove_sliding(
    rig: Rig, clip: Clip, settings: ContactSettings, blend: float = FADE_SECONDS, cancel: Cancel = never_cancel
) -> Cleaned:
    """A new clip with a key on every frame. The feet of a clip in place are locked to its moving ground."""
    analysis = on_own_frames(rig, clip, replace(settings, overwrite=True), baking=settings.detect_again).prepare(cancel)
    legs = [replace(leg, curve=foot.curve) for leg, foot in zip(legs_of(analysis.feet), analysis.feet, strict=True)]
    if not analysis.planted.any():
        raise GaitError(f"No foot of {clip.name} is ever down, so there is nothing to lock. Check its contacts first.")
    shift, cut = analysis.detection.ground_shift, analysis.sampling.starts_with_a_cut
    plan = replace(plan_of(legs, analysis.still, clip.frames, shift, analysis.loops), fade_seconds=blend)
    locked = lock_feet(rig, solve_clip(rig, clip), legs, plan, clip.soles, cut, cancel)
    baked = bake(analysis).clip
    cleaned = Clip(
        clip.name + CLEAN_SUFFIX,
        motion_curves(rig.skeleton, locked.motion) | {name: baked.curves[name] for name in baked.plain_channels},
        clip.start,
        clip.end,
        clip.fps,
        markers=baked.markers,
        locked=clip.locked,
        soles=locked.soles,
        contacts=ClipContacts({}, baked.contacts.marker_names),  # the locks are its own curves, which no bake undoes
    )
    return Cleaned(cleaned, locked.plants, locked.largest_move, tuple(_lock_warnings(locked, rig.leg_length)))


def _lock_warnings(locked: Locked, leg_length: float) -> Iterator[str]:
    for plant in locked.plants:
        if plant.after > MAX_SLIDE_LEGS * leg_length:
            cause = "the leg cannot reach" if plant.locked else "the foot glides too far to be held"
            where = f"{plant.curve}, frames {plant.start:g} to {plant.end:g}"
            yield f"{where}: {cause}, so {plant.after * 1000:.1f} mm of slide are left."
    if locked.depth > MAX_DEPTH_LEGS * leg_length:
        yield f"A foot is still {locked.depth * 1000:.0f} mm under the floor. Check the clip's height."
