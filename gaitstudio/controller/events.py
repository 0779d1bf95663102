"""A signal without Qt."""

from collections.abc import Callable
from typing import Generic, ParamSpec

_Arguments = ParamSpec("_Arguments")


class Event(Generic[_Arguments]):
    """Calls its listeners at once, on the caller's thread, in the order in which they connected."""

    def __init__(self) -> None:
        self._listeners: list[Callable[_Arguments, object]] = []

    def connect(self, listener: Callable[_Arguments, object]) -> None:
        self._listeners.append(listener)

    def disconnect(self, listener: Callable[_Arguments, object]) -> None:
        if listener in self._listeners:  # an emit within an emit may have removed it already
            self._listeners.remove(listener)

    def emit(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        for listener in tuple(self._listeners):
            listener(*args, **kwargs)
