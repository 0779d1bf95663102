"""Bins the keys of many channels into at most one glyph for every few pixels of a row."""

from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.curves.typed import hold_sources, orphan_jitters
from gaitstudio.edits.key_selection import Keys, key_mask
from gaitstudio.maths.arrays import Bools, Floats, Ints, runs
from gaitstudio.model.clip import Clip
from gaitstudio.rig.holds import closes
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.glyphs import SELECTED_CELLS

# A key's flags have the bit of its type, and if it is selected that bit in the upper byte too.
# The flags of keys that share a pixel are ORed.
ORPHAN = 1 << len(KeyType)
TYPES, SELECTED = ORPHAN - 1, 1 << 8
GLYPH_PIXELS = 4  # pixels; keys nearer than this are drawn as one
DENSE_PIXELS = 7  # keys this near would overlap, and are drawn as a band. Landings stay
MARGIN = 16  # pixels beyond the edges in which a glyph still shows

_PRECEDENCE = (
    *(KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME),
    *(KeyType.BREAKDOWN, KeyType.MOVING_HOLD, KeyType.GENERATED),
)
_LEADING_TYPE = np.array(
    [next((kind for kind in _PRECEDENCE if bits & 1 << kind), 0) for bits in range(ORPHAN)], np.uint8
)
_Source = tuple[Curve, Ints | None]  # a curve, and the ids of its selected keys
_EXTREME, _JITTER = int(KeyType.EXTREME), int(KeyType.JITTER)


def atlas_cells(flags: Ints) -> Ints:
    """A glyph that stands for several keys shows the selected ones' type, and of several types the most important."""
    return np.where(flags >= SELECTED, _LEADING_TYPE[flags >> 8] + SELECTED_CELLS, _LEADING_TYPE[flags & TYPES])


class RowMarks:
    """What some rows show, by device pixel. Only keys in view are read, and all of them in one pass."""

    def __init__(self, rows: Sequence[Sequence[str]], clip: Clip, keys: Keys, axis: TimeAxis, ratio: float) -> None:
        self._ratio = ratio
        self._width = int((axis.width + 2 * MARGIN) * ratio) + 2
        sources, index_of = _distinct(dict.fromkeys(name for row in rows for name in row), clip, keys)
        self._members = [list({index_of[name] for name in row}) for row in rows]
        view = axis.frame(np.array([-MARGIN, axis.width + MARGIN], float))
        parts = [_around(curve, view) for curve, _ in sources]
        counts = [part.stop - part.start for part in parts]
        pairs = list(zip(sources, parts, strict=True))

        frames = np.concatenate([curve.frames[part] for (curve, _), part in pairs])
        frames -= view[0]
        frames *= axis.pixels_per_frame * ratio
        cells = np.clip(frames, 0, self._width - 1, out=frames).astype(np.int32)  # the two ends are out of sight
        cells += np.repeat(np.arange(len(sources), dtype=np.int32) * self._width, counts)
        types = np.concatenate([curve.types[part] for (curve, _), part in pairs]).astype(np.uint8, copy=False)
        flags = np.left_shift(np.uint16(1), types)
        if any(selected is not None for _, selected in sources):
            chosen = np.concatenate([key_mask(curve, selected, part) for (curve, selected), part in pairs])
            flags |= flags * chosen << 8
        self._held: Bools | None = None
        if (jitters := types == _JITTER).any():
            # Each curve's first key here stands in for all that came before it.
            types[np.cumsum(counts) - counts] = [_opening_type(curve, part.start) for (curve, _), part in pairs]
            held = hold_sources(types) != np.arange(len(types))
            flags |= (jitters & ~held & (types != _EXTREME)).view(np.uint8) * np.uint8(ORPHAN)
            lengths = np.diff(cells, prepend=0, append=len(sources) * self._width)
            self._held = np.repeat(np.append(held, False), lengths).reshape(len(sources), -1)
        self._flags = np.zeros((len(sources), self._width), np.uint16)
        firsts = _run_starts(cells)
        self._flags.ravel()[cells[firsts]] = _merged(flags, firsts)

    @cached_property
    def _keyed(self) -> tuple[Ints, Ints, Bools]:
        """The rows' pixels that have keys, their flags, and which of them are inside a dense run of normal keys."""
        by_row = self._by_row(self._flags, np.bitwise_or)
        cells = np.flatnonzero(by_row != 0)
        flags, columns = by_row[cells], cells % self._width
        gaps, widest = np.diff(cells), DENSE_PIXELS * self._ratio
        # Evenly spaced keys fall on gaps that differ by a pixel. Both count, or the band would break into beads.
        chosen = flags >= SELECTED
        near = (chosen[1:] == chosen[:-1]) & (gaps <= widest + 1) & (columns[1:] > columns[:-1])
        stretches = np.cumsum(~near)
        close = near & (np.bincount(stretches, near & (gaps <= widest))[stretches] > 0)
        inside = np.zeros(len(cells), bool)
        inside[1:-1] = close[1:] & close[:-1] & (flags[1:-1] & (1 << KeyType.EXTREME | ORPHAN) == 0)
        return cells, flags, inside

    def glyphs(self) -> tuple[Ints, Floats, Ints]:
        """The row, the x and the flags of each glyph."""
        cells, flags, inside = self._keyed
        cells, flags = cells[~inside], flags[~inside]
        firsts = _run_starts(cells // round(GLYPH_PIXELS * self._ratio))
        rows, columns = np.divmod(cells[firsts], self._width)
        return rows, self._x(columns), _merged(flags, firsts)

    def dense_spans(self, selected: bool) -> tuple[Ints, Floats]:
        """The row and the two x of each stretch of normal keys that are too close to tell apart."""
        cells, flags, inside = self._keyed
        spans = cells[runs(inside & ((flags >= SELECTED) == selected)) - np.array([1, 0])]
        return spans[:, 0] // self._width, self._x(spans % self._width)

    def holds(self, wholly: bool) -> tuple[Ints, Floats]:
        """The row and the two x of each stretch in which all of a row's channels are held, or else only some."""
        if self._held is None:
            return np.zeros(0, int), np.zeros((0, 2))
        held = self._by_row(self._held, np.logical_and)
        spans = runs(held if wholly else self._by_row(self._held, np.logical_or) & ~held)
        return spans[:, 0] // self._width, self._x(spans % self._width)

    def _by_row(self, by_source: np.ndarray, merge: np.ufunc) -> np.ndarray:
        """The rows' pixels, end to end."""
        by_row = np.zeros((len(self._members), self._width), by_source.dtype)
        for pixels, members in zip(by_row, self._members, strict=True):
            if members:
                merge.reduce(by_source.take(members, axis=0), axis=0, out=pixels)
        return by_row.ravel()

    def _x(self, columns: Ints) -> Floats:
        return (columns + 0.5) / self._ratio - MARGIN


def _distinct(names: Iterable[str], clip: Clip, keys: Keys) -> tuple[list[_Source], dict[str, int]]:
    """The curves of a capture share all but their values, and so are drawn once."""
    sources: list[_Source] = []
    known: dict[tuple[int, ...], int] = {}
    index_of = {}
    for name in names:
        curve, selected = clip.curves[name], keys.get(name)
        seam = id(curve) if curve.types[0] == _JITTER else 0  # whether a hold crosses it depends on the values
        index_of[name] = known.setdefault(
            (id(curve.frames), id(curve.types), id(curve.ids), id(selected), seam), len(known)
        )
        if len(known) > len(sources):
            sources.append((curve, selected))
    return sources, index_of


def _around(curve: Curve, view: Floats) -> slice:
    """The keys in view and one beyond each edge, since a hold may reach in from there."""
    first, stop = curve.frames.searchsorted(view).tolist()
    return slice(max(first - 1, 0), min(stop + 1, len(curve.frames)))


def _opening_type(curve: Curve, key: int) -> int:
    """The key's type, but for a JITTER: EXTREME if it is held, and KEYFRAME if it is not."""
    if curve.types[key] != _JITTER:
        return int(curve.types[key])
    earlier = curve.types[:key].astype(np.uint8, copy=False).tobytes().rstrip(bytes([_JITTER]))
    held = earlier[-1] == _EXTREME if earlier else 0 not in orphan_jitters(curve, closes(curve))
    return _EXTREME if held else int(KeyType.KEYFRAME)


def _run_starts(ordered: Ints) -> Ints:
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return np.flatnonzero(starts)


def _merged(flags: Ints, firsts: Ints) -> Ints:
    return flags if len(firsts) == len(flags) else np.bitwise_or.reduceat(flags, firsts)
