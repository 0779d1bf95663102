"""Ways of choosing keys. Each gives key ids by channel, and leaves out channels where it found none."""

from collections.abc import Callable, Iterable
from enum import Enum, auto

import numpy as np

from gaitstudio.curves.curve import SAME_FRAME, Curve, KeyType
from gaitstudio.edits.key_selection import Keys, key_mask
from gaitstudio.maths.arrays import Bools, Floats
from gaitstudio.model.clip import Clip


class Mode(Enum):
    """How newly picked keys meet those already selected."""

    REPLACE = auto()
    ADD = auto()
    REMOVE = auto()
    TOGGLE = auto()  # removes them if all are selected, and otherwise adds them


def where(clip: Clip, channels: Iterable[str], test: Callable[[str, Curve], Bools]) -> Keys:
    found = {}
    for name in channels:
        curve = clip.curves.get(name)
        if curve is not None and (mask := test(name, curve)).any():
            found[name] = curve.ids if mask.all() else curve.ids[mask]
    return found


def existing(clip: Clip, keys: Keys, channels: Iterable[str]) -> Keys:
    """The keys among `keys` that are on these channels and have not been deleted."""
    return where(clip, (name for name in channels if name in keys), lambda name, curve: key_mask(curve, keys[name]))


def count(keys: Keys) -> int:
    return sum(map(len, keys.values()))


def between(clip: Clip, channels: Iterable[str], first: float, last: float) -> Keys:
    low, high = first - SAME_FRAME, last + SAME_FRAME
    return where(clip, channels, lambda _, curve: (curve.frames > low) & (curve.frames < high))


def of_type(clip: Clip, channels: Iterable[str], key_type: KeyType) -> Keys:
    return where(clip, channels, lambda _, curve: curve.types == int(key_type))


def inverted(clip: Clip, channels: Iterable[str], keys: Keys) -> Keys:
    return where(clip, channels, lambda name, curve: ~key_mask(curve, keys.get(name)))


def frames_of(clip: Clip, keys: Keys) -> Floats:
    """The distinct frames of the keys, in order."""
    # The curves of a capture share their frames and ids, so most of them need no look.
    distinct = {(id(clip.curves[name].frames), id(ids)): (clip.curves[name], ids) for name, ids in keys.items()}
    frames = [curve.frames[key_mask(curve, ids)] for curve, ids in distinct.values()]
    return np.unique(np.concatenate(frames)) if frames else np.zeros(0)


def on_frames(clip: Clip, channels: Iterable[str], frames: Floats) -> Keys:
    """The keys of these channels on `frames`, which must be in order."""

    def near(_: str, curve: Curve) -> Bools:
        return np.searchsorted(frames, curve.frames + SAME_FRAME) > np.searchsorted(frames, curve.frames - SAME_FRAME)

    return where(clip, channels, near)


def grown(clip: Clip, keys: Keys) -> Keys:
    return where(clip, keys, lambda name, curve: _with_neighbours(key_mask(curve, keys[name])))


def shrunk(clip: Clip, keys: Keys) -> Keys:
    return where(clip, keys, lambda name, curve: ~_with_neighbours(~key_mask(curve, keys[name])))


def _with_neighbours(mask: Bools) -> Bools:
    wider = mask.copy()
    wider[1:] |= mask[:-1]
    wider[:-1] |= mask[1:]
    return wider


def contains(keys: Keys, picked: Keys) -> bool:
    return all(name in keys and np.isin(ids, keys[name]).all() for name, ids in picked.items())


def common(keys: Keys, others: Keys) -> Keys:
    both = {name: np.intersect1d(ids, others[name], assume_unique=True) for name, ids in keys.items() if name in others}
    return {name: ids for name, ids in both.items() if len(ids)}


def combined(keys: Keys, picked: Keys, mode: Mode) -> Keys:
    if mode is Mode.REPLACE:
        return picked
    remove = mode is Mode.REMOVE or (mode is Mode.TOGGLE and contains(keys, picked))
    result = dict(keys)
    for name, ids in picked.items():
        if name in keys:
            result[name] = np.setdiff1d(keys[name], ids) if remove else np.union1d(keys[name], ids)
        elif not remove:
            result[name] = ids
    return {name: ids for name, ids in result.items() if len(ids)}


def nearest_frame(clip: Clip, channels: Iterable[str], frame: float) -> float | None:
    """The keyed frame nearest to `frame`."""
    near: list[float] = []
    for name in channels:
        frames = clip.curves[name].frames
        after = int(frames.searchsorted(frame))
        near += frames[max(after - 1, 0) : after + 1].tolist()
    return min(near, key=lambda keyed: abs(keyed - frame), default=None)


def next_frame(clip: Clip, channels: Iterable[str], frame: float, direction: int) -> float | None:
    """The first keyed frame after `frame`, or with a direction of -1 the last before it."""
    found = []
    for name in channels:
        frames = clip.curves[name].frames
        index = int(frames.searchsorted(frame + direction * SAME_FRAME)) - (direction < 0)
        if 0 <= index < len(frames):
            found.append(float(frames[index]))
    return min(found, key=lambda keyed: keyed * direction, default=None)
