"""The process-wide changes that the window makes to Python, PySide and PyOpenGL. Importing changes nothing."""

import builtins
import gc
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from types import FunctionType
from typing import Any

_SWITCH_SECONDS = 0.001  # the longest that a worker keeps the window waiting for the interpreter
_VIRTUAL_ENDINGS = ("event", "Event", "eventFilter", "GL", "Hint", "paint", "data", "Data", "Count")


@contextmanager
def window_runtime() -> Iterator[None]:
    """Enter before importing the window's modules, and call `finish_startup` once it is open."""
    plain_import = builtins.__import__
    guard_overrides()
    builtins.__import__ = plain_import  # PySide's own reads the source of every module, for features that we do not use
    os.environ.setdefault("PYOPENGL_ERROR_CHECKING", "0")  # a glGetError after each call stalls the driver
    gc.disable()  # starting up makes many objects and no garbage
    try:
        yield
    finally:
        gc.enable()


def finish_startup() -> None:
    """Keep the garbage collector and the workers from holding up the window's thread."""
    gc.freeze()
    gc.enable()
    sys.setswitchinterval(_SWITCH_SECONDS)


def guard_overrides() -> None:
    """Wrap the event handlers of our Qt classes defined from now on, so that an exception in one is no crash.

    Before Python 3.12, an exception raised from C gets its object only when something catches it. PySide reads that
    object when an exception leaves a virtual method.
    """
    from PySide6.QtCore import QObject  # late: it replaces `__import__`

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
