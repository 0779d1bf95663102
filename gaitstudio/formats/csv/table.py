"""The one reader of tables: any delimiter, encoding and number style, with a title above or blank rows within."""

import csv
import io
import re
from array import array
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, MutableSequence, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, compress, count, islice
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from gaitstudio.errors import GaitError
from gaitstudio.formats.csv.columns import Column, columns_of, normalised
from gaitstudio.formats.csv.numbers import AmbiguousNumber, decimal_marks, parse_number
from gaitstudio.formats.text import decode_text, quoted
from gaitstudio.limits import MAX_CELLS, MAX_MAGNITUDE
from gaitstudio.maths.arrays import Floats, Ints

DELIMITERS = ",;\t| "
MAX_HEADER_ROW = 100  # rows
MISSING_VALUES = frozenset({"", "na", "n/a", "null", "none", "-"})  # how programs write a missing value
MAX_NAMES_SHOWN = 12
ROWS_AT_A_TIME, LETTERS_AT_A_TIME = 250, 100_000  # so that a long table is never held as one object for each cell
BETWEEN_CELLS = "\r"  # which decoded text never holds
# What a spreadsheet shows for a broken formula, in any language (#REF!, #NAME?, #N/A, #NV), or for a narrow column.
_ERROR_VALUE = re.compile(r"#[^\sa-z]{2,12}[!?]|#[^\sa-z]/[^\sa-z]{1,2}|#NV|#N\.?A\.?|#{4,}")

_Choice = TypeVar("_Choice")


@dataclass(frozen=True, eq=False)
class Table:
    file_name: str
    delimiter: str
    titles: list[str]
    columns: list[list[str]]  # each one's cells, joined some at a time
    lines: Sequence[int]  # of each row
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
        return decimal_marks(chain.from_iterable(set(self.cells(index)) for index in range(len(self.columns))))

    @cached_property
    def _has_commas(self) -> bool:
        return any("," in piece for column in self.columns for piece in column)

    def cells(self, column: int) -> Iterator[str]:
        return chain.from_iterable(piece.split(BETWEEN_CELLS) for piece in self.columns[column])

    def distinct(self, column: int) -> tuple[list[str], Ints]:
        """The column's distinct cells in order of first appearance, and which of them each row holds."""
        numbers: dict[str, int] = defaultdict(count().__next__)
        codes = np.fromiter(map(numbers.__getitem__, self.cells(column)), np.intp, len(self))
        return list(numbers), codes

    def is_filled(self, column: int) -> bool:
        """Whether any of its cells is."""
        return any(piece.strip(BETWEEN_CELLS) for piece in self.columns[column])

    def error(self, row: int, problem: str) -> GaitError:
        return GaitError(f"{self.file_name}, line {self.lines[row]}: {problem}")

    def find(self, name: str) -> int | None:
        """The column of that name, unless it is absent or wholly blank."""
        found = [index for index, key in enumerate(self.keys) if key == normalised(name) and self.is_filled(index)]
        if len(found) > 1:
            raise GaitError(f"{self.file_name}: there are {len(found)} columns named {name}. Keep one of them.")
        self.used.update(found)
        return found[0] if found else None

    def warn_of_unused(self, known: str) -> None:
        """Call it after reading. `known` lists the columns that this kind of table may have."""
        unused = [index for index in range(len(self.columns)) if index not in self.used and self.is_filled(index)]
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
            values = np.fromiter((float(cell or "nan") for cell in self.cells(column)), float, len(self))
        except ValueError:
            values = np.full(len(self), np.nan)
        doubtful = ~(np.abs(values) <= MAX_MAGNITUDE)
        for row, cell in compress(enumerate(self.cells(column)), doubtful.tolist()) if doubtful.any() else ():
            if not (blanks and cell.casefold() in MISSING_VALUES):
                values[row] = self._number(cell, self.titles[column], row)
        return values * self._unit(column, units) if units else values

    def choices(self, name: str, known: Mapping[str, _Choice], default: _Choice) -> NDArray[Any]:
        """A column of words, in any case and spacing. It may be absent."""
        if (column := self.find(name)) is None:
            return np.broadcast_to(np.array(default), len(self))
        spellings = {normalised(word): choice for word, choice in known.items()}
        cells, codes = self.distinct(column)
        for code, cell in enumerate(cells):
            if normalised(cell) not in spellings and cell.casefold() not in MISSING_VALUES:
                problem = f"{quoted(cell)} is not a known {name}. Use one of {', '.join(known)}."
                raise self.error(int((codes == code).argmax()), problem)
        return np.array([spellings.get(normalised(cell), default) for cell in cells])[codes]

    def _number(self, cell: str, title: str, row: int) -> float:
        first_cells = (column[0].partition(BETWEEN_CELLS)[0] for column in self.columns)
        if row == 0 and len(self) > 1 and not any(map(_looks_numeric, first_cells)):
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
    lines, pieces = array("q"), [list[str]() for _ in titles]
    rows = _rows_below(line, titles, _rows(text, delimiter, file_name), lines, file_name)
    while some := list(islice(rows, ROWS_AT_A_TIME)):
        for own, cells in zip(pieces, zip(*some, strict=True), strict=True):
            own.append(BETWEEN_CELLS.join(map(str.strip, cells)))
    if not lines:
        raise GaitError(f"{file_name}, line {line}: there are no rows below the header. Add some, or save it again.")
    return Table(file_name, delimiter, titles, pieces, lines, warnings)


def _rows_below(
    header: int, titles: list[str], rows: Iterator[tuple[int, list[str]]], lines: MutableSequence[int], file_name: str
) -> Iterator[list[str]]:
    """The rows of data, each as wide as the header. Their lines are added to `lines`."""
    width = len(titles)
    for number, cells in rows:
        if number <= header:
            continue
        if len(cells) != width or not cells[0][:1].isalnum() or cells[0].rstrip() == titles[0]:  # as few rows are
            if not any(cells := [cell.strip() for cell in cells]) or cells == titles or _is_comment(cells):
                continue
            place = f"{file_name}, line {number}"
            if _ERROR_VALUE.fullmatch(cells[0]):
                raise GaitError(f"{place}: {quoted(cells[0])} is a spreadsheet's error. Correct it.")
            if any(cells[width:]):
                raise GaitError(
                    f"{place}: it has {len(cells)} cells and the header has {width}. "
                    "If the numbers have decimal commas, separate the cells with semicolons."
                )
            cells = cells[:width] + [""] * (width - len(cells))
        lines.append(number)
        if len(lines) * width > MAX_CELLS:
            raise GaitError(f"{file_name}, line {number}: it has more than the limit of {MAX_CELLS:,} cells. Split it.")
        yield cells


def _rows(text: str, delimiter: str, file_name: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(
        chain.from_iterable(map(io.StringIO, _pieces(text))), delimiter=delimiter, skipinitialspace=True
    )
    line = 1
    try:
        for row in reader:
            if reader.line_num > line and _holds_rows(row, delimiter):
                raise csv.Error
            yield line, row
            line = reader.line_num + 1
    except csv.Error:
        raise GaitError(f"{file_name}, line {line}: a quote is not closed on this line. Close or remove it.") from None


def _pieces(text: str) -> Iterator[str]:
    """Whole lines, some at a time: StringIO takes four bytes for each letter."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start + LETTERS_AT_A_TIME) + 1 or len(text)
        yield text[start:stop]
        start = stop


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
        rows = ((line, [cell.strip() for cell in row]) for line, row in _rows(text, delimiter, file_name))
        with suppress(GaitError):  # quotes that make no sense with this delimiter
            for line, cells in islice((row for row in rows if any(row[1])), MAX_HEADER_ROW):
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
