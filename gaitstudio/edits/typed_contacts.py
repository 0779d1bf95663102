"""Carrying a clip's contacts, and the user's corrections to them, into the key types of its cycle."""

from dataclasses import replace

import numpy as np

from gaitstudio.edits.contacts import contacts_to_key_types, paint_contact, walks_on_the_spot
from gaitstudio.engines.contacts.analysis import analyse
from gaitstudio.engines.contacts.masks import overruled, spans_of
from gaitstudio.engines.cycles.extract import derive_cycle
from gaitstudio.engines.cycles.loops import find_cycle
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import ContactSettings
from gaitstudio.model.rig import Rig
from gaitstudio.rig.holds import held_mask


def typed_clip(rig: Rig, clip: Clip, settings: ContactSettings) -> Clip:
    """The clip with its contacts as key types. A plain clip on the spot becomes a cycle, whose held feet slide back."""
    analysis = analyse(rig, clip, replace(settings, rate=None))
    if not walks_on_the_spot(analysis):
        return contacts_to_key_types(rig, clip, settings)
    cycle = derive_cycle(rig, clip)
    rows = np.clip(np.round(_source_frames(rig, clip, cycle) - clip.start).astype(int), 0, len(analysis.frames) - 1)
    return _retyped(rig, cycle, {foot.name: analysis.still[rows, n] for n, foot in enumerate(analysis.feet)})


def overruled_cycle(rig: Rig, clip: Clip, frame_range: tuple[float, float] | None = None) -> Clip:
    """`derive_cycle`, with the feet planted and lifted where the user has said so on the clip."""
    cycle, overrides = derive_cycle(rig, clip, frame_range), clip.contacts.overrides
    feet = {name: leg for leg in rig.legs if (name := rig.skeleton.names[leg.foot]) in overrides}
    if not feet:
        return cycle
    frames = _source_frames(rig, clip, cycle)
    planted = {
        name: overruled(held_mask(cycle, leg.control, cycle.frames), frames, overrides[name])
        for name, leg in feet.items()
    }
    return replace(_retyped(rig, cycle, planted), pristine=True)


def _source_frames(rig: Rig, clip: Clip, cycle: Clip) -> Floats:
    """Where in the clip each frame of its cycle was taken."""
    start, end = cycle.origin_range or find_cycle(rig, clip)
    return np.linspace(start, end, cycle.frame_count)


def _retyped(rig: Rig, cycle: Clip, planted: dict[str, Bools]) -> Clip:
    for foot, mask in planted.items():
        closed = np.append(mask[:-1], mask[0])
        for state in (False, True):
            for first, last in spans_of(closed == state, cycle.frames).tolist():
                cycle = paint_contact(cycle, foot, first - 0.5, last + 0.5, state)
    return contacts_to_key_types(rig, cycle, ContactSettings())
