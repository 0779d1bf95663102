"""A batch's table of results, for the terminal, the window and a CSV."""

from collections.abc import Iterable, Sequence

from gaitstudio.jobs.batch_file import BatchResult
from gaitstudio.jobs.contact_files import spreadsheet_text, table_bytes

COLUMNS = ("Result", "File", "Clip", "Method", "Samples", "Steps", "Cadence", "Planted", "Notes", "Written")


def result_cells(result: BatchResult) -> tuple[str, ...]:
    found, numbers = result.statistics, ("",) * 5
    if found:
        shares = " ".join(f"{share:.0%}" for share in found.shares)
        numbers = (found.method, str(found.samples), str(sum(found.steps)), f"{found.cadence:.0f}", shares)
    verdict = "failed" if result.error else "doubtful" if result.warnings else "ok"
    notes = " ".join(filter(None, (result.error, *result.warnings, *result.notes)))
    written = ", ".join(path.name for path in result.written)
    return (verdict, result.file.name, result.clip, *numbers, notes, written)


def results_csv(results: Iterable[BatchResult]) -> bytes:
    return table_bytes([COLUMNS, *([spreadsheet_text(cell) for cell in result_cells(each)] for each in results)])


def tally(results: Sequence[BatchResult]) -> str:
    failed = sum(bool(result.error) for result in results)
    doubtful = sum(bool(result.warnings) and not result.error for result in results)
    return f"{len(results) - failed - doubtful} ok, {doubtful} doubtful, {failed} failed"
