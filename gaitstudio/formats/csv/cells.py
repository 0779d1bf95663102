"""Names and numbers as cells, and back."""

import re
from collections.abc import Iterable

from gaitstudio.maths.arrays import Floats

# A spreadsheet runs a cell that starts with one of the first four. The rest would read back as a comment or a column.
_NEEDS_GUARD = re.compile(r"'*(?:\s*[=+\-@#]|\s|(?:frame|time)$)", re.IGNORECASE)
_NEEDS_QUOTES = re.compile(r'[,;"\t\r\n|]')
SAMPLE_FORMAT = "%.9g"  # enough for a float32, and for a micrometre in a kilometre


def name_cell(name: str) -> str:
    text = "'" + name if _NEEDS_GUARD.match(name) else name
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def cell_name(cell: str) -> str:
    """Undoes the guard of `name_cell`."""
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell


def number_rows(rows: Floats) -> list[str]:
    template = ",".join([SAMPLE_FORMAT] * rows.shape[1])
    return [template % tuple(row.tolist()) for row in rows + 0.0]  # adding zero turns -0 into 0


def csv_bytes(lines: Iterable[str]) -> bytes:
    return ("\n".join(lines) + "\n").encode(errors="replace")
