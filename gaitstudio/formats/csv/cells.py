"""Writes rows of CSV, and keeps a spreadsheet from running a name as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from gaitstudio.maths.arrays import Floats

# A spreadsheet runs a cell that starts with one of the first four. The rest would read back as a comment or a column.
_NEEDS_GUARD = re.compile(r"'*(?:\s*[=+\-@#]|\s|(?:frame|time)$)", re.IGNORECASE)
_OTHER_DELIMITERS = re.compile(r"[;\t|]")
SAMPLE_FORMAT = "%.9g"  # enough for a float32, and for a micrometre in a kilometre


def guarded(name: str) -> str:
    return "'" + name if _NEEDS_GUARD.match(name) else name


def unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _NEEDS_GUARD.match(cell, 1) else cell


def csv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    """A row is quoted whole if a spreadsheet in another locale would split one of its cells."""
    out = io.StringIO()
    plain, quoting = (csv.writer(out, lineterminator="\n", quoting=how) for how in (csv.QUOTE_MINIMAL, csv.QUOTE_ALL))
    for row in rows:
        (quoting if _OTHER_DELIMITERS.search("".join(row)) else plain).writerow(row)
    return out.getvalue().encode(errors="backslashreplace")  # a file name that is not Unicode stays recognisable


def number_bytes(rows: Floats) -> bytes:
    """Rows of numbers alone, which need no quoting."""
    line = ",".join([SAMPLE_FORMAT] * rows.shape[1]) + "\n"
    return (line * len(rows) % tuple((rows + 0.0).ravel().tolist())).encode()  # adding zero turns -0 into 0
