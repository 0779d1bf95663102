"""Reads a table of numbers, quickly where all have the same number of decimals, as most exporters write them."""

import numpy as np

from gaitstudio.maths.arrays import Floats

ROWS_AT_A_TIME = 250  # so that the passes over the text stay in the cache
MAX_DECIMALS = 12
MAX_EXACT_INTEGER = 2**53  # whole numbers below this divide into the very float that their text means


def read_numbers(rows: list[str]) -> Floats:
    """Parse rows of numbers. Raises ValueError for ragged rows, or for a word that is no number."""
    blocks = []
    for start in range(0, len(rows), ROWS_AT_A_TIME):
        fixed = _fixed_point(block := rows[start : start + ROWS_AT_A_TIME])
        blocks.append(np.loadtxt(block, comments=None, ndmin=2) if fixed is None else fixed)
    return np.concatenate([block.T for block in blocks], axis=1, out=np.empty((blocks[0].shape[1], len(rows)))).T


def _fixed_point(rows: list[str]) -> Floats | None:
    """Parse numbers without their points: whole ones parse four times as fast."""
    lengths = {len(word.partition(".")[2]) for word in rows[0].split()}
    decimals = max(lengths)
    if len(lengths) > 1 or not 0 < decimals <= MAX_DECIMALS:
        return None
    text = "\n".join([*rows, " " * decimals]).encode()
    letters = np.frombuffer(text, np.uint8)
    points = np.flatnonzero(letters == ord("."))
    digits_follow = all((letters[place:][points] >= ord("0")).all() for place in range(1, decimals + 1))
    if not digits_follow or (letters[decimals + 1 :][points] > ord(" ")).any():
        return None
    try:
        whole = np.loadtxt(text.translate(None, b".").decode().split("\n")[:-1], np.int64, comments=None, ndmin=2)
    except ValueError:
        return None
    exact = whole.size == len(points) and whole.min() > -MAX_EXACT_INTEGER and whole.max() < MAX_EXACT_INTEGER
    return whole / 10.0**decimals if exact else None
