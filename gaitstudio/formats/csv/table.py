"""The one reader of tables: any delimiter, encoding and number style, with a title above or blank rows within."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import TypeVar

import numpy as np

from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.columns import Column, columns_of, normalised
from gaitstudio.formats.csv.numbers import AmbiguousNumber, decimal_marks, parse_number
from gaitstudio.formats.text import decode_text, quoted
from gaitstudio.limits import MAX_CELLS, MAX_MAGNITUDE
from gaitstudio.maths.arrays import Floats

DELIMITERS = ",;\t| "
MAX_HEADER_ROW = 100  # rows
MISSING_VALUES = frozenset({"", "na", "n/a", "null", "none", "-"})  # how programs write a missing value
MAX_NAMES_SHOWN = 12
# What a spreadsheet shows for a broken formula, in any language (#REF!, #NAME?, #N/A, #NV), or for a narrow column.
_ERROR_VALUE = re.compile(r"#[^\sa-z]{2,12}[!?]|#[^\sa-z]/[^\sa-z]{1,2}|#NV|#N\.?A\.?|#{4,}")

_Choice = TypeVar("_Choice")


@dataclass(frozen=True, eq=False)
class Table:
    file_name: str
    delimiter: str
    titles: list[str]
    columns: list[tuple[str, ...]]
    lines: list[int]  # of each row
    warnings: list[str]
    used: set[int] = field(default_factory=set)  # the columns that `find` has given out

    def __len__(self) -> int:
        return len(self.lines)

    @cached_property
    def _meanings(self) -> list[Column]:
        return columns_of(self.titles)

    @cached_property
    def keys(self) -> list[str]:
        return [column.key for column in self._meanings]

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
        found = [index for index, key in enumerate(self.keys) if key == normalised(name) and any(self.columns[index])]
        if len(found) > 1:
            raise GaitError(f"{self.file_name}: there are {len(found)} columns named {name}. Keep one of them.")
        self.used.update(found)
        return found[0] if found else None

    def warn_of_unused(self, known: str) -> None:
        """Call it after reading. `known` lists the columns that this kind of table may have."""
        unused = [index for index, cells in enumerate(self.columns) if index not in self.used and any(cells)]
        if names := [quoted(self.titles[index]) if self.titles[index] else f"number {index + 1}" for index in unused]:
            listed = ", ".join(names[:MAX_NAMES_SHOWN]) + (", ..." if len(names) > MAX_NAMES_SHOWN else "")
            subject = f"the column {listed} was" if len(names) == 1 else f"the columns {listed} were"
            self.warnings.append(f"{self.file_name}: {subject} not used. Known columns include {known}.")

    def need(self, name: str) -> int:
        if (column := self.find(name)) is None:
            raise self.error(0, f"the column {name} is blank. Fill it in.")
        return column

    def numbers(self, column: int, *, blanks: bool = False, units: Mapping[str, float] | None = None) -> Floats:
        """A column's numbers. With `blanks`, an empty cell is NaN. `units` sizes each unit that the title may state."""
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
        spellings = {normalised(word): choice for word, choice in known.items()}
        cells, meanings = self.columns[column], {}
        for cell in dict.fromkeys(cells):
            if normalised(cell) not in spellings and cell.casefold() not in MISSING_VALUES:
                raise self.error(
                    cells.index(cell), f"{quoted(cell)} is not a known {name}. Use one of {', '.join(known)}."
                )
            meanings[cell] = spellings.get(normalised(cell), default)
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
        title, unit = quoted(self.titles[column]), self._meanings[column].unit
        if unit is not None and unit not in units:
            known = ", ".join(list(units)[:6])
            raise GaitError(f"{self.file_name}: the unit of {title} is unknown. Use one of {known}.")
        return 1.0 if unit is None else units[unit]


def read_table(content: bytes, file_name: str, is_header: Callable[[Sequence[str]], bool], wanted: str) -> Table:
    """Read a CSV. `is_header` is given each row's column keys; `wanted` describes them, for when no row has them."""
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
        if _ERROR_VALUE.fullmatch(cells[0]):
            raise GaitError(f"{file_name}, line {number}: {quoted(cells[0])} is a spreadsheet's error. Correct it.")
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
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _holds_rows(row, delimiter):
                raise csv.Error
            if any(cells := [cell.strip() for cell in row]):
                yield line, cells
            line = reader.line_num + 1
    except csv.Error:
        raise GaitError(f"{file_name}, line {line}: a quote is not closed on this line. Close or remove it.") from None


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    """Whether a quoted cell has swallowed rows of numbers. A note may run over several lines of words."""
    lines = (line for cell in cells for line in cell.split("\n")[1:])
    return any(sum(_looks_numeric(part.strip()) for part in line.split(delimiter)) > 1 for line in lines)


def _find_header(
    text: str, file_name: str, is_header: Callable[[Sequence[str]], bool]
) -> tuple[int, str, list[str]] | None:
    """The header's line, delimiter and cells. A title may use the same words, so one with numbers below it wins."""
    first = None
    for delimiter in DELIMITERS:
        above = None
        with suppress(GaitError):  # quotes that make no sense with this delimiter
            for line, cells in islice(_rows(text, delimiter, file_name), MAX_HEADER_ROW):
                if above and sum(map(_looks_numeric, cells)) > 1:
                    return above
                above = (line, delimiter, cells) if is_header([column.key for column in columns_of(cells)]) else None
                first = first or above
    return first


def _looks_numeric(cell: str) -> bool:
    return re.fullmatch(r"[-+\u2212]?[.,]?\d[-+.,' \deE]*", cell) is not None


def _is_comment(cells: list[str]) -> bool:
    if not cells[0].startswith("#") or (_ERROR_VALUE.fullmatch(cells[0]) and (cells[0].strip("#") or any(cells[1:]))):
        return False
    return sum(map(_looks_numeric, cells)) < 2
