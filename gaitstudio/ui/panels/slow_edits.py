"""Edits that may take long enough to need progress and a Cancel button."""

from collections.abc import Callable
from typing import TypeVar

from PySide6.QtWidgets import QWidget

from gaitstudio.errors import Cancel, GaitError
from gaitstudio.ui.tasks import run_task

_Result = TypeVar("_Result")


def slowly(parent: QWidget | None, title: str, work: Callable[[Cancel], _Result]) -> _Result:
    """The result of pure work that is run off the window's thread. Its refusal, or Cancel, is raised here."""
    results: list[_Result] = []
    problems: list[str] = []
    if not run_task(parent, title, lambda cancel, _: work(cancel), results.append, problems.append, abandon=True):
        raise GaitError(problems[0] if problems else "Cancelled. Nothing was changed.")
    return results[0]
