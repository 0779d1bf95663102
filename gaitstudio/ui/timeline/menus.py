"""The editors' context menus, as action ids and menu paths. None is a separator."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QCursor
from PySide6.QtWidgets import QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.widgets.actions import action_menu

KEYS = (
    *("key.type.keyframe", "key.type.extreme", "key.type.jitter", "Key/Type", None),
    *("Key/Interpolation", "Key/Easing", "Key/Handles", None),
    *("key.insert", "key.duplicate", "key.delete", "Key/Snap", "Key/Mirror", None),
    *("key.copy", "key.paste", "key.paste_flipped", "key.paste_opposite", None),
    *("Key/Tools", "Key/Select"),
)
CHANNELS = (
    *("channel.mute", "channel.lock", "channel.solo", "channel.reveal", None),
    *("key.insert", "channel.select_keys", "Key/Extrapolation", None),
    *("channel.expand", "channel.collapse", None),
    *("Key/Add", "channel.delete"),
)
RULER = (
    *("marker.add", "marker.rename", "marker.delete", None),
    *("range.preview", "range.preview_keys", "range.clear_preview", None),
    *("range.start_here", "range.end_here", "range.fit_keys", "clip.retime", None),
    "time.seconds",
)


def pop_up(
    controller: Controller, parent: QWidget, content: str | Sequence[str | None], at: QPointF | None = None
) -> None:
    """Open a menu at a point of `parent`, or else under the pointer."""
    menu = action_menu(controller, content, parent)
    menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    menu.popup(QCursor.pos() if at is None else parent.mapToGlobal(at.toPoint()))
