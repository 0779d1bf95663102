"""Numbers as spreadsheets in any country write them."""

import re
from collections.abc import Iterable

_SPACING = str.maketrans({"\u2212": "-", "\u2013": "-", "\u00a0": " ", "\u202f": " ", "\u2009": " ", "\u2019": "'"})
_NUMERIC = re.compile(r"[+-]?[.,]?\d[\d.,' ]{0,400}+(?:[eE][+-]?\d++)?")
_GROUPED = re.compile(r"[+-]?[1-9]\d{0,2}([.,' ])(?:\d\d\1)*\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d*)?")


class AmbiguousNumber(Exception):
    """The mark in a cell such as 1,234 may be for decimals or for thousands."""


def tidy(cell: str) -> str:
    return cell.translate(_SPACING).removeprefix("'")


def decimal_marks(cells: Iterable[str]) -> set[str]:
    """The marks that some cell can only be using for decimals."""
    marks = set()
    for cell in map(tidy, cells):
        if _NUMERIC.fullmatch(cell) and (used := [mark for mark in cell if mark in ".,"]):
            grouped = _GROUPED.fullmatch(cell)
            if not grouped or grouped[1] != used[-1]:
                marks.add(used[-1])
    return marks


def parse_number(cell: str, marks: set[str], delimiter: str) -> float:
    """Parse a cell with the file's `decimal_marks`. Raises ValueError for what is not a number."""
    cell = tidy(cell)
    if not _NUMERIC.fullmatch(cell):
        raise ValueError(cell)
    if grouped := _GROUPED.fullmatch(cell):
        mark = grouped[1]
        if mark not in ".," or sum(map(cell.count, ".,")) > 1 or (marks and mark not in marks):
            cell = cell.replace(mark, "")
        elif len(marks) > 1 or (not marks and mark == "," and delimiter != ";"):
            raise AmbiguousNumber
    return float(cell.replace(",", "."))
