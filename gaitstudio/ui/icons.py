"""Our own icons, drawn on a 16-pixel grid. They are vectors, so they are sharp at any scale."""

from functools import cache

from PySide6.QtCore import QSize
from PySide6.QtGui import QIcon

from gaitstudio.resource_files import resource


@cache
def icon(name: str) -> QIcon:
    """The icon in resources/icons/NAME.svg, or an empty one for an empty name."""
    if not name:
        return QIcon()
    file = str(resource("icons", f"{name}.svg"))
    made = QIcon(file)
    made.addFile(file, QSize(), QIcon.Mode.Selected)  # or Qt tints it into the highlight
    return made
