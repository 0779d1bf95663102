"""Ties a widget to the controller's events for as long as the widget lives."""

from collections.abc import Callable
from typing import Any

import shiboken6
from PySide6.QtCore import QObject

from gaitstudio.controller.events import Event


def listen(owner: QObject, listener: Callable[..., object], *events: Event[Any]) -> None:
    """Connect `listener`, and disconnect it once Qt has deleted `owner`."""

    def connect(event: Event[Any]) -> None:
        def relay(*arguments: object) -> None:
            if shiboken6.isValid(owner):
                listener(*arguments)
            else:
                event.disconnect(relay)

        event.connect(relay)

    for event in events:
        connect(event)
