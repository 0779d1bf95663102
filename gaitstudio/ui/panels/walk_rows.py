"""What the panels of a walk have in common."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QLabel, QListWidget, QSizePolicy, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.edits.clips import MAX_FPS, MIN_FPS
from gaitstudio.model.clip import ClipRole
from gaitstudio.model.project import Project
from gaitstudio.model.walk import RootMotion, Walk
from gaitstudio.ui.icons import icon
from gaitstudio.ui.panels.walk_actions import baked_walk, shown_path
from gaitstudio.ui.widgets.bindings import walk_field
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import Number

MAX_LIST_ROWS = 7
RATE = Number("fps", decimals=3, step=0.1, minimum=MIN_FPS, maximum=MAX_FPS)
_KEY_MEANINGS = {
    "Extreme": "plants the foot",
    "Jitter": "holds it still",
    "Keyframe": "lets it go",
}
_KEY_PIXELS = 16
_ROOT_MOTIONS = {RootMotion.NONE: "Root stays still", RootMotion.ROOT: "Root travels"}


class WalkForm(SettingsForm):
    @property
    def _walk(self) -> Walk:
        return self.controller.project.walk(self.controller.session.walk or "")


class NameList(QListWidget):
    """A short list of which one line is chosen. It is as tall as its lines need."""

    picked = Signal()

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.itemClicked.connect(lambda: self.picked.emit())

    def show_names(self, names: list[str], chosen: int | None = None) -> None:
        """List the names. Without `chosen` the same row stays chosen, or a line that has just been added."""
        row = self.currentRow() if len(names) <= self.count() or not self.count() else len(names) - 1
        if names != [self.item(at).text() for at in range(self.count())]:
            self.clear()
            self.addItems(names)
            self.setFixedHeight(self.sizeHintForRow(0) * min(len(names), MAX_LIST_ROWS) + 2 * self.frameWidth() + 2)
        self.setCurrentRow(min(max(row, 0), len(names) - 1) if chosen is None else chosen)


def animations(project: Project) -> list[str]:
    kinds = (ClipRole.ANIMATION, ClipRole.CYCLE)
    return [name for name, clip in project.clips.items() if clip.role in kinds and clip.parts]


def waypoint_choices(controller: Controller) -> dict[int | None, str]:
    path = shown_path(controller)
    count = len(path.points) if path and path.clip is None else 0
    return {None: "Its frames", **{index: f"Waypoint {index + 1}" for index in range(count)}}


def require_live_walk(form: SettingsForm) -> None:
    """Show the settings only for a live walk. After Bake, the panel offers what comes next in their place."""
    controller = form.controller
    form.require(
        lambda: controller.walk or baked_walk(controller) is None,
        "This clip is a snapshot of a walk. Edit its keys, export it, or revert to the live walk.",
        "file.export",
        "walk.revert",
        "walk.travel_to_root",
        "walk.travel_to_hips",
    )


def add_key_legend(form: SettingsForm) -> None:
    """The names are Blender's, and tell a newcomer nothing, so they stand beside the shapes that the lanes show."""
    legend = QWidget()
    grid = QGridLayout(legend)
    grid.setContentsMargins(0, 0, 0, 4)
    grid.setVerticalSpacing(0)
    grid.setColumnStretch(2, 1)
    for row, (name, meaning) in enumerate(_KEY_MEANINGS.items()):
        shape = QLabel()
        shape.setPixmap(icon(f"key_{name.lower()}").pixmap(_KEY_PIXELS))
        for column, cell in enumerate((shape, plain_label(name), plain_label(meaning, dim=True))):
            grid.addWidget(cell, row, column)
    form.add(legend, tip="The keys in the timeline. Click one and press 1, 2 or 3 to retype it.")


def add_root_motion(form: SettingsForm) -> None:
    form.choice(
        "Root motion",
        *walk_field(form.controller, "root_motion"),
        _ROOT_MOTIONS,
        tip="What carries the travel in a baked or exported clip: the hips, or the root, as game engines want.",
    )
