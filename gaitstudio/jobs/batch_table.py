"""A batch's table of results, for the terminal, the window and a CSV."""

from collections.abc import Iterable, Sequence

from gaitstudio.jobs.batch_file import Outcome
from gaitstudio.jobs.contact_files import spreadsheet_text, table_bytes

COLUMNS = ("Result", "File", "Clip", "Method", "Samples", "Steps", "Cadence", "Planted", "Notes", "Written")


def outcome_cells(outcome: Outcome) -> tuple[str, ...]:
    found, numbers = outcome.statistics, ("",) * 5
    if found:
        shares = " ".join(f"{share:.0%}" for share in found.shares)
        numbers = (found.method, str(found.samples), str(sum(found.steps)), f"{found.cadence:.0f}", shares)
    result = "failed" if outcome.error else "doubtful" if outcome.doubts else "ok"
    notes, written = outcome.error or " ".join(outcome.doubts), ", ".join(path.name for path in outcome.written)
    return (result, outcome.file.name, outcome.clip, *numbers, notes, written)


def outcomes_csv(outcomes: Iterable[Outcome]) -> bytes:
    return table_bytes([COLUMNS, *([spreadsheet_text(cell) for cell in outcome_cells(each)] for each in outcomes)])


def tally(outcomes: Sequence[Outcome]) -> str:
    failed = sum(bool(outcome.error) for outcome in outcomes)
    doubtful = sum(bool(outcome.doubts) and not outcome.error for outcome in outcomes)
    return f"{len(outcomes) - failed - doubtful} ok, {doubtful} doubtful, {failed} failed"
