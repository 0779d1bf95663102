"""The words of each finding: what is wrong, and what to do about it in this walk."""

from typing import NamedTuple

import numpy as np

from gaitstudio.check.walk import Fault
from gaitstudio.maths.arrays import Floats
from gaitstudio.model.layers import LayerKind, audible
from gaitstudio.model.walk import Engine, Walk
from gaitstudio.pipeline.preview import Preview
from gaitstudio.rig.footprints import matched_edits

MAX_NAMED_FEET = 2
MIN_CYCLE_FAULT_SHARE = 0.7  # a fault in this many of a foot's plants comes from the cycle, and not from the ground


class Finding(NamedTuple):
    fault: Fault
    size: float  # at its worst, in the fault's own unit
    control: str | None  # of the worst foot
    feet: list[str]  # the controls of all that have it
    sizes: Floats  # (frames,), for the worst foot
    frame: float
    thing: str = ""


class Circumstances(NamedTuple):
    preview: Preview
    walk: Walk | None = None  # None for a clip


_PLAIN = {
    Fault.OFF_TERRAIN: "The path leaves the terrain, so the character walks on air. "
    "Move the path, or enlarge the terrain.",
    Fault.IN_THE_AIR: "The path is too steep to walk and there is no terrain, so the character walks on air. "
    "Level the path; its Z is up. For a ladder, turn Ignore vertical off.",
    Fault.OFF_THE_FLOOR: "The path never comes within {size:.2g} m of the floor at height 0 and there is no terrain, "
    "so the character walks on nothing. Bring the path to the floor, or add the set that it walks on.",
    Fault.BURIED: "The path runs into {thing}, and the body passes through. "
    "Lead the path round, or change the object's role.",
    Fault.BRUSHES: "An arm passes through {thing}. Lead the path further from it, or pose the arm.",
    Fault.CLIFF: "The path crosses a ledge {size:.2g} m high, which is more than a step. Lead the path round it.",
    Fault.NEVER_STEPS: "The keys never plant {feet} anew. "
    "Give the cycle an Extreme key and Jitter keys for that foot, or remove a leg that is none in the Rig panel.",
    Fault.DOUBLE_STEPS: "The cycle plants {feet} twice in quick succession. "
    "Make the second Extreme key a Jitter key, with any keys before it in that plant.",
    Fault.MISSES_A_PLANT: "A plant of {feet} is missing, so the foot stays in the air for a whole stride. "
    "Change the path's speed here, which lays the steps anew.",
    Fault.UNSUPPORTED: "No foot is down for {size:.1f} s, so the character floats. "
    "Retype the keys there so that each plant is an Extreme key and Jitter keys, or use Reset Footprint.",
    Fault.FLOATS: "The plants of {feet} are {percent:.0f}% shorter than the keys ask, so the character floats. "
    "Walk the path nearer to the cycle's own speed.",
    Fault.TEARS: "The foot of {feet} parts from its shin by {mm:.0f} mm. Use Analyse Again.",
    Fault.STUBS: "The terrain is in the way of {feet}, which passes through it. Lead the path over smoother ground.",
}


def worded(finding: Finding, circumstances: Circumstances) -> str:
    feet = " and ".join(finding.feet) if len(finding.feet) <= MAX_NAMED_FEET else f"{len(finding.feet)} feet"
    text = _PLAIN.get(finding.fault) or _for_this_walk(finding, circumstances)
    size = finding.size
    return text.format(
        feet=feet, foot=finding.control, thing=finding.thing, size=size, mm=1000 * size, percent=100 * size
    )


def _for_this_walk(finding: Finding, circumstances: Circumstances) -> str:
    walk, fault = circumstances.walk, finding.fault
    engine = walk.engine if walk else Engine.PLAY
    if fault in (Fault.OUT_OF_REACH, Fault.HOVERS, Fault.SINKS):
        return _of_a_footprint(finding, circumstances)
    if fault == Fault.SLIDES:
        slide = "{foot} slides by up to {mm:.0f} mm in a plant."
        if walk and engine == Engine.UNPACK and not walk.unpack.prevent_slip:
            return f"Prevent slip is off, so {slide} Turn it on."
        if walk is None:
            return f"{slide} Select its keys and use Hold, or use Remove Foot Sliding."
        return f"{slide} Bake the walk, and use Remove Foot Sliding."
    if fault == Fault.SCUTTLES:
        other = ", or add a faster cycle in the Gaits panel" if engine == Engine.UNPACK else ""
        return f"The path is too fast for these legs: each takes {{size:.0f}} steps a minute. Slow the path{other}."
    if fault == Fault.STRAYS:
        fix = "Use Analyse Again, or analyse a range that holds one straight stride."
        return "The body strays {size:.2f} m from the path. " + (
            "Mute the layer that moves it." if _layered(walk) else fix
        )
    if fault == Fault.CROSSES:
        fix = "Widen the turn, clear the waypoints' headings, or key the feet further apart."
        return f"The legs pass through each other. {fix}"
    ground = ", or lead it over smoother ground" if walk and walk.terrain else ""
    return f"The knee of {{feet}} pops. Slow the path here{ground}."


def _of_a_footprint(finding: Finding, circumstances: Circumstances) -> str:
    preview, walk = circumstances
    effect = {
        Fault.OUT_OF_REACH: "{foot} cannot reach its footprint, and slides",
        Fault.HOVERS: "{foot} hovers {mm:.0f} mm above the ground",
        Fault.SINKS: "{foot} is {mm:.0f} mm under the ground",
    }[finding.fault]
    plants = [plant for plant in preview.footprints if plant.control == finding.control]
    if walk is None or walk.engine == Engine.PLAY:
        return f"{effect}. Move its keys nearer to the body, or lower the body."
    anchors = [plant.anchor for plant in plants if plant.start <= finding.frame <= plant.end]
    for edit in matched_edits(
        walk.footprint_edits, finding.control or "", np.array(anchors), preview.rig.leg_length
    ).values():
        if any(edit.offset) or edit.turn:
            return f"A footprint was moved by hand, so {effect}. Move it back, or use Reset Footprint."
        if edit.landing or edit.lift_off:
            return f"A plant was made longer by hand, so {effect}. Shorten it, or use Reset Footprint."
    if _layered(walk):
        effect += ". If a layer moves the body or that foot, lower the layer's weight"
    if finding.fault == Fault.OUT_OF_REACH:
        return f"{effect}. Slow the path" + (", or lead it over gentler ground." if walk.terrain else " here.")
    rows = np.searchsorted(preview.motion.frames, [plant.start for plant in plants])
    if walk.engine == Engine.UNPACK and np.mean(finding.sizes[rows] > 0) >= MIN_CYCLE_FAULT_SHARE:
        way = "Lower" if finding.fault == Fault.HOVERS else "Raise"
        return f"{effect}. {way} the cycle's {{foot}}.location.z keys by that much."
    return f"{effect}. Drag that footprint onto level ground, or lead the path over smoother ground."


def _layered(walk: Walk | None) -> bool:
    return bool(walk and any(layer.kind in (LayerKind.OFFSET, LayerKind.INSERT) for layer in audible(walk.layers)))
