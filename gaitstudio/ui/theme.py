"""The colours and the look of the window."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from gaitstudio.resource_files import resource

WINDOW = "#1b1d21"  # bars, and the gaps between panels
PANEL = "#282b30"
BASE = "#202226"  # lists, plots and editors
RAISED = "#383c43"  # buttons and fields
HOVER = "#464b54"
BORDER = "#141518"
GRID = "#33363c"
TEXT = "#d8dade"
TEXT_DIM = "#90959e"
TEXT_OFF = "#62666e"
ACCENT = "#4772b3"
PLAYHEAD = "#5680c2"
SELECTED = "#ffbe33"
WARNING = "#e8b04a"
ERROR = "#f0706a"
GOOD = "#7cc96b"
AXIS_COLOURS = {"x": "#ff3352", "y": "#8bdc00", "z": "#2890ff", "w": "#e6d24a"}

# Neither red nor green, which belong to the key types.
HAND_COLOURS = {"l": "#e08fb4", "r": "#b9a0f0"}
_LEG_COLOURS = ("#4fb3f0", "#f2994a", "#b48cf2", "#e8d35a", "#4fd6c4", "#f08cc0", "#8c9cf5", "#c9a887")
_FONT_PIXELS = 12
_THEMED = "gaitstudio_themed"


def leg_colour(index: int) -> str:
    """The same for a leg's footprints, trail and contact curve."""
    return _LEG_COLOURS[index % len(_LEG_COLOURS)]


def colour(name: str, alpha: float = 1.0) -> QColor:
    made = QColor(name)
    made.setAlphaF(alpha)
    return made


def apply_theme(app: QApplication) -> None:
    apply_font_and_palette(app)
    apply_style_sheet(app)


def apply_font_and_palette(app: QApplication) -> None:
    if app.property(_THEMED):
        return
    app.setProperty(_THEMED, True)
    app.setStyle("Fusion")
    app.styleHints().setColorScheme(Qt.ColorScheme.Dark)
    font = app.font()
    font.setPixelSize(_FONT_PIXELS)
    app.setFont(font)
    app.setPalette(_palette())


def apply_style_sheet(app: QApplication) -> None:
    """Quickest once the widgets are built: under a sheet, each is styled again whenever it gets a new ancestor."""
    if app.styleSheet():
        return
    names = {name: value for name, value in globals().items() if name.isupper()}
    sheet = Template(resource("theme.qss").read_text(encoding="utf-8"))
    app.setStyleSheet(sheet.substitute(names, ICONS=resource("icons").as_posix()))


def _palette() -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(RAISED), QColor(PANEL))
    for roles, name in (
        ((role.WindowText, role.Text, role.ButtonText, role.ToolTipText), TEXT),
        ((role.Base, role.ToolTipBase), BASE),
        ((role.AlternateBase,), PANEL),
        ((role.Highlight, role.Accent), ACCENT),
        ((role.Link,), PLAYHEAD),
        ((role.HighlightedText, role.BrightText), "#ffffff"),
        ((role.PlaceholderText,), TEXT_DIM),
    ):
        for each in roles:
            palette.setColor(each, QColor(name))
    for each in (role.WindowText, role.Text, role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, each, QColor(TEXT_OFF))
    return palette
