"""Keeps an exception in an event handler from crashing the process.

Before Python 3.12, an exception raised from C (a bad index, most of numpy's) gets its object only when something
catches it. PySide reads that object when an exception leaves a virtual method, and crashes if there is none yet.
"""

import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any

from PySide6.QtCore import QObject

_VIRTUAL_ENDINGS = ("event", "Event", "eventFilter", "GL", "Hint", "paint", "data", "Data", "Count")


def guard_overrides() -> None:
    """Wrap the handlers of every Qt class of ours that is defined from now on."""
    if sys.version_info < (3, 12):
        QObject.__init_subclass__ = classmethod(_wrap_handlers)  # type: ignore[method-assign, assignment]


def _wrap_handlers(cls: type) -> None:
    for name, method in list(vars(cls).items()) if cls.__module__.startswith("gaitstudio.") else ():
        if isinstance(method, FunctionType) and name.endswith(_VIRTUAL_ENDINGS) and "_" not in name:
            setattr(cls, name, _catching(method))


def _catching(method: Callable[..., Any]) -> Callable[..., Any]:
    @wraps(method)
    def handler(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception:  # catching it is what makes the object
            raise

    return handler
