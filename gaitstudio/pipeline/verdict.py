"""Orders what the engines and the check have found: each cause once, before its symptoms, which it hides."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gaitstudio.check.walk import Fault, Seen
from gaitstudio.maths.arrays import Bools, Floats, length, runs, turned
from gaitstudio.maths.signals import maximum_filter
from gaitstudio.model.motion import rest_matrices
from gaitstudio.model.results import Notice
from gaitstudio.model.rig import Rig
from gaitstudio.pipeline.advice import Circumstances, Finding, worded

MIN_LEG_METRES, MAX_LEG_METRES = 0.01, 30.0
SAME_PLACE_LEGS, MAX_MIRRORED_JOINTS = 0.1, 300
MAX_NAMED_OBJECTS = 3
EXPLAINED_SECONDS = 1.0  # a cause explains what happens this near to it, which is about a stride

_OF_THE_PATH = Fault.OFF_TERRAIN, Fault.IN_THE_AIR, Fault.OFF_THE_FLOOR, Fault.BURIED, Fault.CLIFF
# What comes of asking too much of a cycle or a stepper, as an engine's own notice says that the walk does.
_STRAIN = Fault.NEVER_STEPS, Fault.OUT_OF_REACH, Fault.SCUTTLES, Fault.FLOATS, Fault.SLIDES, Fault.POPS


def findings(seen: Sequence[Seen], admitted: Sequence[Notice], walk: Circumstances) -> list[Notice]:
    """All notices in order: the path's faults, then the engine's own, which it has `admitted`, then the legs'."""
    frames, notices = walk.preview.motion.frames, []
    explained = np.zeros(len(frames), dtype=bool)
    strained = explained.copy()
    reach = EXPLAINED_SECONDS * float(walk.preview.motion.fps)

    def report(faults: Iterable[Fault]) -> None:
        for fault in faults:
            own = [each for each in seen if each.fault == fault]
            hidden = explained | strained if fault in _STRAIN else explained
            if notice := _notice(own, hidden, walk):
                notices.append(notice)
            for each in own:
                explained[maximum_filter(each.sizes, reach) > 0] = True

    report(_OF_THE_PATH)
    spans = [_rows_of(notice, frames) for notice in admitted]
    notices += _once(
        [n for n, rows in zip(admitted, spans, strict=True) if n.frame is None or not explained[rows].all()]
    )
    for rows in spans:
        strained |= maximum_filter(rows * 1.0, reach) > 0
    # A body that strays pulls its legs out of reach, but a footprint that was dragged away pulls the body.
    first = [Fault.OUT_OF_REACH] if walk.walk and walk.walk.footprint_edits else []
    report(fault for fault in dict.fromkeys([*first, *Fault]) if fault not in _OF_THE_PATH)
    return notices


def _notice(seen: Sequence[Seen], hidden: Bools, walk: Circumstances) -> Notice | None:
    """One for all legs and places, at the worst. A stretch that reaches into a hidden one is part of that."""
    if not seen:
        return None
    frames, sizes = walk.preview.motion.frames, np.array([each.sizes for each in seen])
    for own in sizes:
        for start, stop in runs(own > 0).tolist():
            own[start:stop] *= not hidden[start:stop].any()
    if not sizes.any():
        return None
    row = int(sizes.max(axis=0).argmax())
    worst = int(sizes[:, row].argmax())
    near = maximum_filter(sizes.max(axis=0), EXPLAINED_SECONDS / 2 * float(walk.preview.motion.fps)) > 0
    place = next(slice(start, stop) for start, stop in runs(near).tolist() if start <= row < stop)
    rows = place.start + np.flatnonzero(sizes[:, place].any(axis=0))
    control = seen[worst].control
    feet = list(
        dict.fromkeys(each.control for each, own in zip(seen, sizes, strict=True) if each.control and own.any())
    )
    things = ", ".join(list(dict.fromkeys(each.thing for each in (seen[worst], *seen)))[:MAX_NAMED_OBJECTS])
    size = float(sizes[worst, row])
    text = worded(Finding(seen[0].fault, size, control, feet, sizes[worst], frames[row], things), walk)
    channel = f"{control}.location.x" if control else None
    first = rows[0] if seen[0].fault in _OF_THE_PATH else row
    return Notice(text + _elsewhere(len(runs(near)) - 1), float(frames[first]), channel, float(frames[rows[-1]]))


def _rows_of(notice: Notice, frames: Floats) -> Bools:
    if notice.frame is None:
        return np.ones(len(frames), dtype=bool)
    return (frames > notice.frame - 1) & (frames < (notice.last_frame or notice.frame) + 1)


def _once(notices: Sequence[Notice]) -> list[Notice]:
    """The notices, with only the first of timed ones that differ only in their figures."""
    alike: dict[str, list[Notice]] = {}
    for notice in notices:
        alike.setdefault(notice.text if notice.frame is None else re.sub(r"[\d.]+", "", notice.text), []).append(notice)
    return [replace(first, text=first.text + _elsewhere(len(others))) for first, *others in alike.values()]


def _elsewhere(count: int) -> str:
    return f" (Also in {count} other place{'s' * (count > 1)}.)" if count else ""


def rig_findings(rig: Rig) -> Iterator[Notice]:
    if rig.legs and not MIN_LEG_METRES <= rig.leg_length <= MAX_LEG_METRES:
        yield Notice(f"The legs are {rig.leg_length:.3g} m long. If that is not meant, correct the file's unit.")
    sides = [leg.name.rpartition("_")[2][:1] for leg in rig.legs]
    if abs(sides.count("l") - sides.count("r")) == 1 and "c" not in sides and _is_symmetric(rig):
        text = f"There are {sides.count('l')} legs on the left and {sides.count('r')} on the right."
        yield Notice(f"{text} Add the missing one, or remove the odd one, in the Rig panel.")


def _is_symmetric(rig: Rig) -> bool:
    """Whether nearly every joint has a mirror image. A creature with legs all round has few."""
    points = turned(rest_matrices(rig.skeleton)[:MAX_MIRRORED_JOINTS, :3, 3], -rig.forward)
    points[:, 1] -= (points[:, 1].min() + points[:, 1].max()) / 2
    gaps = length(points[:, None] - points * [1, -1, 1]).min(axis=1)
    feet = [leg.foot for leg in rig.legs if leg.foot < len(points)]
    return bool(
        np.quantile(gaps, 0.9) < SAME_PLACE_LEGS * rig.leg_length and (np.abs(points[feet, 1]) > gaps[feet]).all()
    )
