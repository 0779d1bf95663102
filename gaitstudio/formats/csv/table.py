"""The one reader of tables: any delimiter, encoding and number style, with a title above or blank rows within."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.numbers import AmbiguousNumber, decimal_marks, parse_number
from gaitstudio.formats.text import decode_text, quoted
from gaitstudio.limits import MAX_CELLS, MAX_MAGNITUDE
from gaitstudio.maths.arrays import Floats

DELIMITERS = ",;\t| "
MAX_HEADER_ROW = 100  # rows
MISSING_VALUES = frozenset({"", "na", "n/a", "null", "none", "-"})  # how programs write a missing value
_UNIT = re.compile(r"(.*?)\s*[(\[]\s*([^()\[\]]*?)\s*[)\]]")
_SYNONYMS = {"frames": "frame", "seconds": "time", "yaw": "heading"}

_Choice = TypeVar("_Choice")


def column_key(title: str) -> str:
    """`Left Frame`, `left-frame` and `leftFrame` are one column, and so are `x` and `X (cm)`."""
    title = title.strip().lstrip("#")
    key = _normalised(found[1] if (found := _UNIT.fullmatch(title[:200])) else title)
    return _SYNONYMS.get(key, key)


def _normalised(text: str) -> str:
    return re.sub(r"[\s_-]+", "", text).casefold()


@dataclass(frozen=True, eq=False)
class Table:
    file_name: str
    delimiter: str
    titles: list[str]
    columns: list[tuple[str, ...]]
    lines: list[int]  # of each row
    warnings: list[str]

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(title) for title in self.titles]

    @cached_property
    def _marks(self) -> set[str]:
        return decimal_marks(set(chain.from_iterable(self.columns)))

    @cached_property
    def _has_commas(self) -> bool:
        return any("," in "".join(column) for column in self.columns)

    def error(self, row: int, problem: str) -> GaitError:
        return GaitError(f"{self.file_name}, line {self.lines[row]}: {problem}")

    def find(self, name: str) -> int | None:
        """The column of that name, unless it is absent or wholly blank."""
        found = [index for index, key in enumerate(self.keys) if key == _normalised(name) and any(self.columns[index])]
        if len(found) > 1:
            raise GaitError(f"{self.file_name}: there are {len(found)} columns named {name}. Keep one of them.")
        return found[0] if found else None

    def need(self, name: str) -> int:
        if (column := self.find(name)) is None:
            raise self.error(0, f"the column {name} is blank. Fill it in.")
        return column

    def numbers(self, column: int, *, blanks: bool = False, units: Mapping[str, float] | None = None) -> Floats:
        """With `blanks`, an empty cell is NaN. `units` gives the size of each unit that the title may state."""
        try:
            if self._has_commas:
                raise ValueError
            values = np.array([cell or "nan" for cell in self.columns[column]], dtype=float)
            doubtful = np.flatnonzero(~(np.abs(values) <= MAX_MAGNITUDE)).tolist()
        except ValueError:
            values, doubtful = np.empty(len(self)), list(range(len(self)))
        for row in doubtful:
            values[row] = self._number(column, row, blanks)
        return values * self._unit(column, units) if units else values

    def choices(self, name: str, known: Mapping[str, _Choice], default: _Choice) -> list[_Choice]:
        """A column of words, in any case and spacing. It may be absent."""
        if (column := self.find(name)) is None:
            return [default] * len(self)
        spellings = {_normalised(word): choice for word, choice in known.items()}
        cells, meanings = self.columns[column], {}
        for cell in dict.fromkeys(cells):
            if _normalised(cell) not in spellings and cell.casefold() not in MISSING_VALUES:
                raise self.error(
                    cells.index(cell), f"{quoted(cell)} is not a known {name}. Use one of {', '.join(known)}."
                )
            meanings[cell] = spellings.get(_normalised(cell), default)
        return [meanings[cell] for cell in cells]

    def _number(self, column: int, row: int, blanks: bool) -> float:
        cell, title = self.columns[column][row], self.titles[column]
        if blanks and cell.casefold() in MISSING_VALUES:
            return np.nan
        if row == 0 and len(self) > 1 and not any(_looks_numeric(cells[0]) for cells in self.columns):
            raise self.error(row, "this row has no numbers. If it gives units, put them in the header, as in x (cm).")
        if not cell:
            raise self.error(
                row, f"{quoted(title)} has no value. Fill it in; if the file was cut short, save it again."
            )
        try:
            value = parse_number(cell, self._marks, self.delimiter)
        except AmbiguousNumber:
            problem = f"the mark in {quoted(cell)} may be for decimals or for thousands"
            raise self.error(row, f"{problem}. Save the numbers with a decimal point and no grouping.") from None
        except ValueError:
            raise self.error(row, f"{quoted(cell)} under {quoted(title)} is not a number. Correct it.") from None
        if not abs(value) <= MAX_MAGNITUDE:
            raise self.error(row, f"{quoted(cell)} under {quoted(title)} is too large. Correct it.")
        return value

    def _unit(self, column: int, units: Mapping[str, float]) -> float:
        title = self.titles[column]
        if (found := _UNIT.fullmatch(title[:200])) is None:
            return 1.0
        if found[2].casefold() not in units:
            raise GaitError(f"{self.file_name}: the unit of {quoted(title)} is unknown. Use one of {', '.join(units)}.")
        return units[found[2].casefold()]


def read_table(content: bytes, file_name: str, is_header: Callable[[Sequence[str]], bool], wanted: str) -> Table:
    """`is_header` is given each row's column keys. `wanted` describes the columns, for when no row has them."""
    warnings: list[str] = []
    text = decode_text(content, file_name, "CSV", warnings)
    if (header := _find_header(text, file_name, is_header)) is None:
        first = quoted(text.lstrip().partition("\n")[0], 60)
        raise GaitError(f"{file_name}: no row names the columns; it starts with {first}. Add a header: {wanted}.")
    line, delimiter, titles = header
    rows: list[list[str]] = []
    lines, width = [], len(titles)
    for number, cells in _rows(text, delimiter, file_name):
        if number <= line or cells == titles or _is_comment(cells):
            continue
        if any(cells[width:]):
            raise GaitError(
                f"{file_name}, line {number}: it has {len(cells)} cells and the header has {width}. "
                "If the numbers have decimal commas, separate the cells with semicolons."
            )
        if (len(rows) + 1) * width > MAX_CELLS:
            raise GaitError(f"{file_name}, line {number}: it has more than the limit of {MAX_CELLS:,} cells. Split it.")
        rows.append(cells[:width] + [""] * (width - len(cells)))
        lines.append(number)
    if not rows:
        raise GaitError(f"{file_name}, line {line}: there are no rows below the header. Add some, or save it again.")
    return Table(file_name, delimiter, titles, list(zip(*rows, strict=True)), lines, warnings)


def _rows(text: str, delimiter: str, file_name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            if any(cells := [cell.strip() for cell in row]):
                yield reader.line_num, cells
    except csv.Error:
        raise GaitError(f"{file_name}, line {reader.line_num}: a quote is never closed. Save it again.") from None


def _find_header(
    text: str, file_name: str, is_header: Callable[[Sequence[str]], bool]
) -> tuple[int, str, list[str]] | None:
    """Its line, delimiter and cells. A title may use the same words, so one with numbers below it is preferred."""
    first = None
    for delimiter in DELIMITERS:
        above = None
        with suppress(GaitError):  # quotes that make no sense with this delimiter
            for line, cells in islice(_rows(text, delimiter, file_name), MAX_HEADER_ROW):
                if above and sum(map(_looks_numeric, cells)) > 1:
                    return above
                above = (line, delimiter, cells) if is_header([column_key(cell) for cell in cells]) else None
                first = first or above
    return first


def _looks_numeric(cell: str) -> bool:
    return re.fullmatch(r"[-+\u2212]?[.,]?\d[-+.,' \deE]*", cell) is not None


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("#") and sum(map(_looks_numeric, cells)) < 2
