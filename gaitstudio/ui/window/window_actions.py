"""The actions on the window itself: its parts, the palette, help and quitting."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, QUrl, qVersion
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QMessageBox, QWidget

from gaitstudio import __version__
from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.icons import icon
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.window.crashes import log_file
from gaitstudio.ui.window.layout import Layout
from gaitstudio.ui.window.palette import Palette
from gaitstudio.ui.window.side_tabs import PANELS

_PARTS = (
    ("outliner", "Outliner", ()),
    ("side", "Side Panel", ("N",)),
    ("editors", "Editors", ()),
    ("plots", "Contact Plots", ()),
)
_FIRST_STEPS = """
<style>li { margin-bottom: 8px; }</style>
<ol style="margin-left: -16px">
<li><b>File &gt; Open</b> a character: glTF, FBX or BVH. Or try <b>File &gt; Samples</b>.</li>
<li>Pick a walk cycle in the list on the left, and press <b>Walk Along a Path</b>.
For a character without animation, press <b>Step Along a Path</b>.</li>
<li>Drag the path's points in the viewport, and their frames in the timeline.</li>
<li>In the timeline a red <b>Extreme</b> key plants a foot, and the green <b>Jitter</b> keys after it hold it.
Drag one to change that step, or open the cycle to change every step.</li>
<li>Pose the character and press I, or drag a clip onto the timeline, to polish the shot in <b>layers</b>.</li>
<li>Press <b>Bake</b> to keep the walk as a clip, and <b>Export</b> to write it or its contact curves.</li>
</ol>
<p>F3 finds any command. The line at the foot of the window says what the mouse does.</p>
"""


def add_window_actions(
    controller: Controller, window: QWidget, layout: Layout, show_panel: Callable[[str], object]
) -> None:
    add = controller.actions.add
    for part, title, keys in _PARTS:
        toggle, shown = partial(layout.toggle, part), partial(layout.is_shown, part)
        add(Action(f"view.part.{part}", title, toggle, "View/Layout", "window", keys=keys, checked=shown))
    for title in PANELS:
        add(Action(f"view.tab.{title.lower()}", f"{title} Panel", partial(show_panel, title), "View/Panels", "window"))
    add(
        Action(
            "view.maximise",
            "Maximise the Editor under the Pointer",
            layout.toggle_maximised,
            "View/Layout",
            "reset",
            keys=("Ctrl+Space",),
            checked=lambda: layout.maximised,
        ),
        Action("view.reset_layout", "Reset Layout", layout.reset, "View/Layout", "reset"),
        Action("edit.history", "History", partial(show_panel, "History"), "Edit", "history"),
        Action(
            "edit.palette",
            "Find a Command…",
            lambda: Palette(controller, window).show(),
            menu="Edit",
            section="keys",
            keys=("F3", "Ctrl+Shift+P"),
            icon="search",
        ),
        Action("file.quit", "Quit", window.close, "File", "quit", keys=("Ctrl+Q",)),
        Action(
            "help.start",
            "First Steps",
            partial(_tell, window, "First Steps", _FIRST_STEPS, Qt.TextFormat.RichText),
            "Help",
            "new",
            keys=("F1",),
        ),
        Action("help.log", "Show the Error Log", _open_log, "Help", "about", enabled=lambda: log_file().exists()),
        Action("help.about", "About Gait Studio", partial(_about, window), "Help", "about"),
    )


def _open_log() -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(str(log_file())))


def _about(window: QWidget) -> None:
    text = f"Gait Studio {__version__}\nA curve and keyframe editor for making characters walk.\n\n"
    _tell(window, "About Gait Studio", f"{text}MIT licence. It uses Qt {qVersion()}, under the LGPL.")


def _tell(window: QWidget, title: str, text: str, kind: Qt.TextFormat = Qt.TextFormat.PlainText) -> None:
    box = dialogs.message_box(window, title, text, QMessageBox.Icon.NoIcon)
    box.setTextFormat(kind)
    box.setIconPixmap(icon("gaitstudio").pixmap(64, 64))
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.open()
