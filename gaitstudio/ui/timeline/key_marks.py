"""Boils the keys of many channels down to one glyph for every few pixels of a row."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from gaitstudio.controller.key_select import mask_of
from gaitstudio.curves.curve import Curve, KeyType
from gaitstudio.curves.typed import held_spans, orphan_jitters
from gaitstudio.edits.key_selection import Keys
from gaitstudio.maths.arrays import Floats, Ints
from gaitstudio.rig.holds import closes
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.glyphs import SELECTED_CELLS

# A key's flags have the bit of its type, and these. The flags of keys that share a pixel are ORed.
ORPHAN, SELECTED = 1 << 6, 1 << 7
GLYPH_SPACING = 4  # pixels; keys nearer than this are drawn as one
MARGIN = 8  # pixels beyond the edges in which a glyph still shows

_PRECEDENCE = (
    *(KeyType.EXTREME, KeyType.JITTER, KeyType.KEYFRAME),
    *(KeyType.BREAKDOWN, KeyType.MOVING_HOLD, KeyType.GENERATED),
)
CELL_OF_FLAGS = np.array(
    [
        next((kind for kind in _PRECEDENCE if flags & 1 << kind), 0) + (SELECTED_CELLS if flags & SELECTED else 0)
        for flags in range(256)
    ],
    np.uint8,
)


class Marks:
    """What the dope sheet needs of one curve and its selected keys."""

    def __init__(self, curve: Curve, selected: Ints | None) -> None:
        self.curve, self.selected = curve, selected
        self.flags = np.left_shift(np.uint8(1), curve.types.astype(np.uint8, copy=False))
        self._types = int(np.bitwise_or.reduce(self.flags))
        self.typed = bool(self._types & (1 << KeyType.EXTREME | 1 << KeyType.JITTER))
        if self._types & 1 << KeyType.JITTER:
            self.flags[orphan_jitters(curve, self._closes)] |= ORPHAN
        if selected is not None:
            self.flags |= mask_of(curve, selected).view(np.uint8) * np.uint8(SELECTED)

    @cached_property
    def _closes(self) -> bool:
        return self.curve.types[0] == int(KeyType.JITTER) and closes(self.curve)

    @cached_property
    def holds(self) -> Floats:
        """(spans, 2) frames."""
        return self.curve.frames[held_spans(self.curve, self._closes)] if self.typed else np.zeros((0, 2))


class MarkCache:
    def __init__(self) -> None:
        self._marks: dict[str, Marks] = {}

    def update(self, curves: Mapping[str, Curve], names: Sequence[str], keys: Keys) -> dict[str, Marks]:
        """The untyped curves of a capture share their frames, types and ids, and so get the same marks."""
        shared: dict[tuple[int, ...], Marks] = {}
        found = {}
        for name in names:
            curve, selected, marks = curves[name], keys.get(name), self._marks.get(name)
            columns = id(curve.frames), id(curve.types), id(curve.ids), id(selected)
            if marks is None or marks.selected is not selected or not _draws_alike(marks, curve):
                marks = shared.get(columns) or Marks(curve, selected)
            found[name] = marks
            if not marks.typed:
                shared[columns] = marks
        self._marks = found
        return found


def _draws_alike(marks: Marks, curve: Curve) -> bool:
    old = marks.curve
    return old is curve or (
        not marks.typed and old.frames is curve.frames and old.types is curve.types and old.ids is curve.ids
    )


def row_glyphs(rows: Sequence[Sequence[Marks]], axis: TimeAxis, ratio: float) -> tuple[Ints, Floats, Ints]:
    """For each glyph: its row, its x and its flags."""
    sources = {marks: index for index, marks in enumerate(dict.fromkeys(marks for row in rows for marks in row))}
    width = int((axis.width + 2 * MARGIN) * ratio) + 2
    by_source = _flags_by_pixel(list(sources), axis, ratio, width)
    by_row = np.zeros((len(rows), width), np.uint8)
    for pixels, row in zip(by_row, rows, strict=True):
        if row:
            np.bitwise_or.reduce(by_source[list({sources[marks] for marks in row})], axis=0, out=pixels)
    cells = np.flatnonzero(by_row != 0)
    firsts = _run_starts(cells // round(GLYPH_SPACING * ratio))
    row_of, column = np.divmod(cells[firsts], width)
    return row_of, (column + 0.5) / ratio - MARGIN, np.bitwise_or.reduceat(by_row.ravel()[cells], firsts)


def _flags_by_pixel(sources: Sequence[Marks], axis: TimeAxis, ratio: float, width: int) -> Ints:
    """(sources, device pixels)."""
    grid = np.zeros((len(sources), width), np.uint8)
    if not sources:
        return grid
    view = axis.frame(np.array([-MARGIN, axis.width + MARGIN], float))
    parts = [slice(*marks.curve.frames.searchsorted(view).tolist()) for marks in sources]
    frames = np.concatenate([marks.curve.frames[part] for marks, part in zip(sources, parts, strict=True)])
    flags = np.concatenate([marks.flags[part] for marks, part in zip(sources, parts, strict=True)])
    frames -= view[0]
    frames *= axis.pixels_per_frame * ratio
    cells = frames.astype(np.int32)
    cells += np.repeat(np.arange(len(sources), dtype=np.int32) * width, [part.stop - part.start for part in parts])
    firsts = _run_starts(cells)
    grid.ravel()[cells[firsts]] = flags if len(firsts) == len(flags) else np.bitwise_or.reduceat(flags, firsts)
    return grid


def _run_starts(ordered: Ints) -> Ints:
    starts = np.ones(len(ordered), bool)
    np.not_equal(ordered[1:], ordered[:-1], out=starts[1:])
    return np.flatnonzero(starts)
