"""The edited clip's contacts under the dope sheet, and on request the heights and speeds behind them."""

from functools import partial

from PySide6.QtCore import QRectF, QSize, Qt, QTimer
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QHBoxLayout, QSplitter, QWidget

from gaitstudio.controller.actions import Action
from gaitstudio.controller.contact_watch import Contacts, contact_watch
from gaitstudio.controller.controller import Controller
from gaitstudio.engines.contacts.analysis import Analysis
from gaitstudio.engines.contacts.bake import is_baked
from gaitstudio.errors import GaitError
from gaitstudio.formats.safe_write import safe_file_name
from gaitstudio.model.clip import Clip
from gaitstudio.model.contact_settings import Method
from gaitstudio.model.holds import SIDE_NAMES, hand_curve
from gaitstudio.ui import theme
from gaitstudio.ui.contacts.commands import MENU, install
from gaitstudio.ui.contacts.lanes import ClipContactLane, ClipHandLane, SignalLane
from gaitstudio.ui.lanes.lane import Lane, write
from gaitstudio.ui.lanes.view import LaneView
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.widgets import dialogs
from gaitstudio.ui.widgets.actions import ActionButton
from gaitstudio.ui.widgets.listening import listen

HEADER, COMPACT_HEIGHT, MIN_HEIGHT, WHY_HEIGHT = 22, 92, 54, 200  # pixels
MAX_RESERVED_HEIGHT = 104  # for the feet: eight legs' names stay readable, and more do not crowd out the keys
ANY_HEIGHT = 2**24 - 1  # Qt's value for no limit
POLL_MILLISECONDS = 25
MANY_LEGS = 3  # from here on the footfall chart is the default


class _Header(Lane):
    min_height = max_height = HEADER
    text, text_colour = "", theme.TEXT_DIM

    def draw(self, painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, self.width(), self.height() - 1), QColor(theme.PANEL))
        write(painter, QRectF(6, 0, self.width() - 12, self.height()), self.text, self.text_colour)


class _Problem(Lane):
    max_height = ANY_HEIGHT
    text = ""

    def draw(self, painter: QPainter) -> None:
        painter.setPen(QColor(theme.TEXT_DIM))
        painter.drawText(self.rect(), Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, self.text)


class ContactPlots(LaneView):
    menu = MENU

    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__(controller, axis)
        self.watch = contact_watch(controller)
        self.header, self._problem = _Header(controller, axis, "Contacts"), _Problem(controller, axis)
        self.feet: list[ClipContactLane] = []
        self.hands: dict[str, ClipHandLane] = {}
        self.signals: list[SignalLane] = []
        self._focus: str | None = None  # the only foot whose height and speed are drawn
        self._footfalls: bool | None = None
        self._shown: tuple[object, ...] = ()
        self._compact_sizes: list[int] = []
        self._poll = QTimer(self, singleShot=True, interval=POLL_MILLISECONDS)
        self._poll.timeout.connect(self.refresh)
        self._fit_height()
        listen(self, self.refresh, controller.changed)
        self.setAccessibleName("Contact plots")
        install(controller, self)
        self._add_actions()
        self._tools = QWidget(self)
        row = QHBoxLayout(self._tools)
        row.setContentsMargins(0, 0, 0, 0)
        row.setSpacing(1)
        for action_id in ("contacts.why", "contacts.footfalls", "contacts.export_plots"):
            button = ActionButton(controller, action_id)
            button.setFixedSize(24, HEADER - 2)
            row.addWidget(button)
        self._tools.adjustSize()
        axis.changed.connect(self._place_tools)
        self._place_tools()

    def sizeHint(self) -> QSize:
        return QSize(600, COMPACT_HEIGHT)

    def _add_actions(self) -> None:
        self.controller.actions.add(
            Action(
                "contacts.why",
                "Foot Height and Speed",
                self._toggle_why,
                "View",
                "contacts",
                tip="See why: each foot's height and speed, with the thresholds as lines to drag.",
                icon="thresholds",
                checked=lambda: self.watch.why,
            ),
            Action(
                "contacts.footfalls",
                "Footfall Chart",
                self._toggle_footfalls,
                "View",
                "contacts",
                tip="Show the contacts of all legs as bars, in place of their curves.",
                icon="footfalls",
                checked=lambda: self.shows_footfalls,
            ),
            Action(
                "contacts.export_plots",
                "Export Plots…",
                self._ask_export,
                MENU,
                "export",
                tip="Save the contact plots as they are shown, as PNG or SVG.",
                icon="picture",
                enabled=lambda: self.controller.clip is not None and not self.watch.edits_no_motion,
            ),
        )

    @property
    def shows_footfalls(self) -> bool:
        return len(self.controller.project.rig.legs) >= MANY_LEGS if self._footfalls is None else self._footfalls

    def _fit_height(self) -> None:
        limbs = len(self.controller.project.rig.legs) + len(_held_sides(self.controller.clip))
        lanes = min(limbs * ClipContactLane.min_height, MAX_RESERVED_HEIGHT)
        least = WHY_HEIGHT if self.watch.why else max(MIN_HEIGHT, HEADER + lanes)
        folded = self.watch.edits_no_motion  # with nothing to plot, the editors get the room
        self.setMinimumHeight(HEADER if folded else least)
        self.setMaximumHeight(HEADER if folded else ANY_HEIGHT)

    def _place_tools(self) -> None:
        self._tools.move(self.axis.gutter - self._tools.width() - 3, 0)

    def _toggle_why(self) -> None:
        self.watch.why = not self.watch.why
        splitter = self.parentWidget()
        if self.watch.why:
            self._compact_sizes = splitter.sizes() if isinstance(splitter, QSplitter) else []
            self.show()
        self._fit_height()
        if not self.watch.why and isinstance(splitter, QSplitter) and self._compact_sizes:
            splitter.setSizes(self._compact_sizes)
        self._view_changed()

    def _toggle_footfalls(self) -> None:
        self._footfalls = not self.shows_footfalls
        self._view_changed()

    def _view_changed(self) -> None:
        self.controller.actions.changed.emit()
        self.refresh()

    def _toggle_focus(self, lane: ClipContactLane) -> None:
        self._focus = None if self._focus == lane.title else lane.title
        self.refresh()

    def _ask_export(self) -> None:
        name = f"{safe_file_name(self.controller.session.clip or '')}_contacts.png"
        if path := dialogs.ask_save_path(self, "Export Plots", "Pictures (*.png *.svg)", name):
            if problem := self.watch.wait().problem:
                raise GaitError(problem)
            self._show(self.watch.current())
            self.save_picture(path)
            self.controller.message.emit(f"Wrote {path}")

    def refresh(self) -> None:
        self._fit_height()
        if self.isVisible():
            self._show(self.watch.current())
            if self.watch.behind:
                self._poll.start()

    def _show(self, contacts: Contacts) -> None:
        shown = contacts, self._focus, self.shows_footfalls, any(lane.gesture for lane in self.signals)
        if shown == self._shown:
            return
        self._shown, analysis, header = shown, contacts.analysis, self.header
        header.text_colour = theme.WARNING if contacts.warnings else theme.TEXT_DIM
        header.text = next(iter(contacts.warnings), _summary(contacts))
        self._problem.text = contacts.problem
        if self.watch.edits_no_motion:
            header.text = contacts.problem
        self.viewport().update()
        if analysis is None:
            self.show_lanes([header] if self.watch.edits_no_motion else [header, self._problem], (0, 0))
            return
        signals = self._signal_lanes(analysis) if contacts.has_signals else []
        for _ in analysis.feet[len(self.feet) :]:
            self.feet.append(lane := ClipContactLane(self.controller, self.axis))
            lane.title_clicked.connect(partial(self._toggle_focus, lane))
        for index, (lane, foot) in enumerate(zip(self.feet, analysis.feet, strict=False)):
            lane.as_bars, lane.max_height = self.shows_footfalls, 200 if signals else 2000
            lane.title_colour = theme.SELECTED if signals and foot.curve == self._focus else theme.TEXT
            lane.note_colour = theme.WARNING if any(each.foot == foot for each in contacts.findings) else theme.TEXT_DIM
            lane.set_foot(analysis, index)
        limbs = [*self.feet[: len(analysis.feet)], *self._hand_lanes(analysis, 200 if signals else 2000)]
        self.show_lanes([header, *signals, *limbs], (analysis.clip.start, analysis.clip.end))

    def _hand_lanes(self, analysis: Analysis, max_height: int) -> list[ClipHandLane]:
        """A hand that is listed among the feet has its lane there."""
        listed = {foot.curve for foot in analysis.feet}
        sides = [side for side in _held_sides(analysis.clip) if hand_curve(side) not in listed]
        for side in sides:
            lane = self.hands[side] = self.hands.get(side) or ClipHandLane(self.controller, self.axis)
            lane.as_bars, lane.max_height = self.shows_footfalls, max_height
            lane.set_hand(analysis.clip, side, analysis.settings.edges)
        return [self.hands[side] for side in sides]

    def _signal_lanes(self, analysis: Analysis) -> list[SignalLane]:
        names = ("Height", "cm"), ("Speed", "cm/s")
        self.signals = self.signals or [SignalLane(self.controller, self.axis, *name) for name in names]
        (height, speed), found, frames = self.signals, analysis.signals, analysis.frames
        focus = next((foot.name for foot in analysis.feet if foot.curve == self._focus), None)
        height.set_feet(analysis, found.height, focus)
        speed.set_feet(analysis, found.speed, focus)
        if analysis.method == Method.THRESHOLD:
            height.set_threshold("ground_height", found.height_setting, frames)
            speed.set_threshold("vertical_speed", found.speed_setting, frames)
        else:
            limit = None if found.speed_limit is None else found.speed_limit.min(axis=1)
            height.set_threshold("lift_height", found.height_setting, frames)
            speed.set_threshold("still_speed", found.speed_setting, frames, limit)
        return self.signals


def _held_sides(clip: Clip | None) -> list[str]:
    return [side for side in SIDE_NAMES if clip is not None and hand_curve(side) in clip.curves]


def _summary(contacts: Contacts) -> str:
    if contacts.statistics is None or contacts.analysis is None:
        return ""
    found, clip = contacts.statistics, contacts.analysis.clip
    method = (clip.contacts.settings or contacts.analysis.settings).method or found.method
    source = f"{method} method" + ", baked" * is_baked(clip)
    if found.method == Method.KEYS:
        source = "from the key types"
    elif any(map(contacts.analysis.is_her_own, contacts.analysis.feet)):
        source = "from its own curves"
    overrides = sum(map(len, clip.contacts.overrides.values()))
    return "  ·  ".join([clip.name, source, found.steps_text] + [f"{overrides} overruled"] * bool(overrides))
