"""The viewport widget: it holds the camera, the overlays and the canvas together."""

from dataclasses import replace
from functools import partial
from math import isfinite, pi

from PySide6.QtCore import QEvent, QObject, QRect, Qt, QTimer
from PySide6.QtGui import QKeyEvent, QMouseEvent, QNativeGestureEvent, QResizeEvent, QSurfaceFormat, QWheelEvent
from PySide6.QtWidgets import QGridLayout, QWidget

from gaitstudio.controller.actions import Scope
from gaitstudio.controller.controller import Controller
from gaitstudio.controller.posing import Poser
from gaitstudio.model.view import Viewing
from gaitstudio.ui import theme
from gaitstudio.ui.viewport import actions, toolbar
from gaitstudio.ui.viewport.actor_tool import ActorTool
from gaitstudio.ui.viewport.aim_tool import AimTool
from gaitstudio.ui.viewport.camera import Camera
from gaitstudio.ui.viewport.camera_tool import CameraTool
from gaitstudio.ui.viewport.canvas import ViewportCanvas, has_opengl
from gaitstudio.ui.viewport.capture import compose
from gaitstudio.ui.viewport.compass import Compass
from gaitstudio.ui.viewport.footprint_tool import FootprintTool
from gaitstudio.ui.viewport.gizmo import Gizmo
from gaitstudio.ui.viewport.gl.renderer import NO_OPENGL, Picture, surface_format
from gaitstudio.ui.viewport.hand_tool import RailOverlay, hand_actions
from gaitstudio.ui.viewport.jump_tool import JumpTool
from gaitstudio.ui.viewport.look_through import through_actions
from gaitstudio.ui.viewport.moment import Moment, Stage
from gaitstudio.ui.viewport.mouse import Mouse
from gaitstudio.ui.viewport.navigator import Navigator
from gaitstudio.ui.viewport.onion_skins import OnionSkins
from gaitstudio.ui.viewport.overlay import Handle, Overlay, Rank, Transformable
from gaitstudio.ui.viewport.pane import Pane
from gaitstudio.ui.viewport.path_key_tool import PathKeyTool
from gaitstudio.ui.viewport.path_tool import PathTool
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.pose_tool import PoseTool
from gaitstudio.ui.viewport.stages import actor_stages, shown_terrain
from gaitstudio.ui.viewport.state import ViewState
from gaitstudio.ui.viewport.terrain_tool import TerrainTool
from gaitstudio.ui.viewport.walk_overlay import WalkOverlay
from gaitstudio.ui.widgets.dialogs import plain_label
from gaitstudio.ui.widgets.listening import listen

GLIDE_MILLISECONDS = 16
MARGIN_PIXELS, SPLIT_PIXELS = 6, 2
EMPTY = "Open a character from the File menu, or drop a glTF, FBX or BVH file here."
UNKEYED = "This pose has no keys yet. Insert keys to keep it."
_Align = Qt.AlignmentFlag


def prepare_gl() -> None:
    """Call before the QApplication is made: on macOS, contexts of different kinds cannot share a window."""
    QSurfaceFormat.setDefaultFormat(surface_format())


def _stages(controller: Controller, alone: Stage, before: Stage) -> tuple[Stage, tuple[Stage, ...]]:
    """The active actor's, and those of the others who are not hidden."""
    project, solved = controller.project, controller.solved
    if solved is None and alone.preview is None and controller.busy:  # at rest at the origin, he would only mislead
        cast, shown = (each.rig for each in project.scene.characters.values()), before.preview
        joins = len(project.actors) > 1 and shown and shown.walk and shown.rig in cast
        return before if joins else replace(alone, visible=False), ()
    if solved is None:
        return alone, ()
    stages = actor_stages(project, solved, controller.scene_timebase)
    own = stages.pop(project.active, None)
    if own is None:  # new, or newly named, and not solved yet
        own = before
    elif alone.preview is not None and alone.preview is not own.preview:  # his last good result, or a clip
        own = replace(alone, actor=own.actor, visible=own.visible)
    else:
        own = replace(own, terrain=alone.terrain)
    return own, tuple(stage for stage in stages.values() if stage.visible)


class Viewport(QWidget):
    """Draws `controller.preview` at `controller.frame`."""

    def __init__(self, controller: Controller, editable: bool = True) -> None:
        super().__init__()
        self._editable = editable
        self.controller, self._broken = controller, None if has_opengl() else NO_OPENGL
        self.state, self.poser = ViewState(controller), Poser(controller)
        self.pane = self._new_pane()  # the one that the pointer was last in, which the keys and the menus act on
        self.panes = [self.pane]
        self._second: Pane | None = None
        self.path_tool, self.footprint_tool = PathTool(controller, self.state), FootprintTool(controller, self.state)
        self.terrain_tool = TerrainTool(controller, self.state)
        self.scenery: list[Overlay] = [WalkOverlay(), OnionSkins(controller)]  # what an export shows too
        self._overlays = [*self.scenery, self.footprint_tool, self.terrain_tool, self.path_tool]
        self._overlays += [PathKeyTool(controller, self.state), PoseTool(controller, self.state, self.poser)]
        self._overlays += [
            AimTool(controller, self.state),
            JumpTool(controller, self.state),
            ActorTool(controller),
            CameraTool(controller, self.state),
        ]
        self._overlays += [RailOverlay(controller)]
        if not editable:
            self._overlays = list(self.scenery)
        self._gizmo, self._compass = Gizmo(self.state, self.subject), Compass(self._look_along)
        self._stage, self._others = Stage(), tuple[Stage, ...]()
        self._staged_from: tuple[object, ...] = ()
        self._drawn_from: tuple[object, ...] = ()
        self._glide = QTimer(self, singleShot=True, interval=GLIDE_MILLISECONDS)
        self._glide.timeout.connect(self.update)
        self.setProperty("scope", [Scope.VIEWPORT.value])
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        self.setMouseTracking(True)
        self.installEventFilter(self)
        self.setMinimumSize(380, 160)
        controller.actions.add(
            *actions.camera_actions(self.state, lambda: self.pane),
            actions.split_action(self.split, lambda: len(self.panes) > 1),
            *through_actions(controller, lambda: self.navigator.through, self.moment, self.state.set),
            *actions.display_actions(self.state),
            *actions.storey_actions(self.state, self.moment),
            *actions.tool_actions(self.state, lambda: self.pane, self.poser, self.terrain_tool, self.subject),
            *actions.path_actions(self.state, lambda: self.pane, self.path_tool, self.footprint_tool, not self._broken),
            *actions.pose_actions(self.state, self.poser),
            *hand_actions(controller, self.mouse, self.poser),
        )
        self._build()
        listen(self, self._follow_controller, controller.changed, controller.preview_changed, self.poser.changed)
        listen(self, self.update, controller.frame_changed, controller.playing_changed, self.state.changed)
        listen(self, self._start_afresh, controller.opened)
        listen(self, self._return_to, controller.returned)
        controller.viewing = self._viewing
        self._follow_controller()

    def add_overlay(self, overlay: Overlay) -> None:
        self._overlays.append(overlay)
        self.update()

    def add_tool_button(self, action_id: str, strip: toolbar.ButtonStrip | None = None) -> None:
        """It is there only while its action is enabled."""
        button = (strip or self._tools).add_action(action_id)

        def show_if_enabled() -> None:
            button.setVisible(self.controller.actions[action_id].enabled())

        listen(self, show_if_enabled, self.controller.changed, self.controller.preview_changed)
        show_if_enabled()

    @property
    def navigator(self) -> Navigator:
        return self.pane.navigator

    @property
    def mouse(self) -> Mouse:
        return self.pane.mouse

    @property
    def canvas(self) -> ViewportCanvas | None:
        return self.pane.canvas

    def update(self, *_region: object) -> None:
        """Paint again."""
        for pane in self.panes:
            if pane.canvas is not None:
                pane.canvas.redraw()

    def moment(self) -> Moment:
        """As it is now."""
        return self.pane.moment()

    def split(self, in_two: bool) -> None:
        """The second half starts as a plan of the whole route."""
        if in_two == (len(self.panes) > 1):
            return
        self.mouse.end(finished=False)
        if in_two:
            self._second = self._second or self._new_pane()
        self.pane = self.panes[0]
        self.panes = [self.pane, self._second] if in_two and self._second else [self.pane]
        self._lay_out()
        if (second := self._second) is not None:
            if second.canvas is not None:
                second.canvas.setVisible(in_two and not self._broken)
            if in_two:
                second.start_afresh()
                second.navigator.look(second.moment(), "top")
                second.navigator.frame_route(second.moment())
        self.state.set()

    def _new_pane(self) -> Pane:
        pane = Pane(self, self.state, self._staged, self.pick)
        if not self._broken:
            pane.canvas = ViewportCanvas(partial(self.picture, pane), self._is_busy, self)
            pane.canvas.failed.connect(self._break, Qt.ConnectionType.QueuedConnection)
            pane.canvas.lower()
        return pane

    def _lay_out(self) -> None:
        width = (self.width() - SPLIT_PIXELS) // 2 if len(self.panes) > 1 else self.width()
        for pane, left in zip(self.panes, (0, self.width() - width), strict=False):
            pane.place(QRect(left, 0, width, self.height()))
        # The buttons for the view go to the half that they act on.
        crowded = self._tools.sizeHint().width() + self._views.sizeHint().width() + 3 * MARGIN_PIXELS > width
        row = int(crowded and len(self.panes) > 1 and self.pane is self.panes[0])
        right = self.width() - self.pane.rect.right() - 1 + MARGIN_PIXELS
        self._layout.setContentsMargins(MARGIN_PIXELS, MARGIN_PIXELS, right, MARGIN_PIXELS)
        self._layout.addWidget(self._views, row, 1 - row, 1, 1 + row, _Align.AlignTop | _Align.AlignRight)

    def _turn_to_pane(self, event: QMouseEvent | QWheelEvent) -> None:
        pane = self.panes[-1 if event.position().x() > self.width() / 2 else 0]
        if pane is not self.pane and not self.mouse.busy:
            self.mouse.leave()
            self.pane = pane
            self._lay_out()
            self.state.set()

    def _staged(self, camera: Camera) -> Moment:
        hover, frame = self.mouse.hovered.id if self.mouse.hovered else None, self.controller.frame
        return Moment(self._stage, frame, camera, self.state.display, hover, self.poser.pending, self._others)

    def _viewing(self) -> Viewing:
        return Viewing(tuple(pane.viewpoint for pane in self.panes), self.state.display)

    def _return_to(self, viewing: Viewing) -> None:
        self.split(len(viewing.viewpoints) > 1)
        for pane, viewpoint in zip(self.panes, viewing.viewpoints, strict=False):
            pane.return_to(viewpoint)
        storey = viewing.display.storey
        self.state.set(
            display=replace(viewing.display, storey=storey if storey is not None and isfinite(storey) else None)
        )

    def subject(self, moment: Moment) -> Transformable | None:
        """What the gizmo, and G, R and S, act on."""
        return next((subject for overlay in self._overlays if (subject := overlay.subject(moment))), None)

    def pick(self, pointer: Pointer) -> Handle | None:
        if self._broken:
            return None
        handles = [handle for each in (*self._overlays, self._gizmo, self._compass) if (handle := each.pick(pointer))]
        return min(handles, key=lambda handle: (-handle.rank, handle.distance), default=None)

    def _build(self) -> None:
        self._tools = toolbar.ButtonStrip(self.controller, toolbar.TOOLS, self)
        self._views = toolbar.ButtonStrip(self.controller, toolbar.VIEWS, self)
        for action_id in toolbar.CAMERAS:
            self.add_tool_button(action_id, self._views)
        for path, icon_name in toolbar.MENUS.items():
            self._views.add_menu(path, icon_name)
        self.notice = plain_label(wrap=True)
        self.notice.setAlignment(_Align.AlignCenter)
        self.notice.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.notice.setParent(self)
        self._layout = QGridLayout(self)
        self._layout.addWidget(self._tools, 0, 0, _Align.AlignTop | _Align.AlignLeft)
        self._layout.setRowStretch(2, 1)
        self._lay_out()

    def picture(self, pane: Pane | None = None) -> Picture:
        """What a canvas draws next."""
        pane, drag = pane or self.pane, self.mouse.drag
        pane.moment()  # frames what is new, before the camera follows it
        # The camera waits for a drag, and for a pointer that has caught a moving handle.
        hovered = pane.mouse.hovered
        frozen = drag is not None or bool(
            self.controller.playing and hovered and hovered.press and hovered.rank == Rank.POINT
        )
        pane.navigator.follow(self._stage, self.controller.frame, frozen)
        if pane.navigator.gliding and not frozen:
            self._glide.start()
        moment = pane.moment()
        picture = compose(moment, [*self._overlays, *([] if drag else [self._gizmo]), self._compass])
        if drag is not None and pane is self.pane:
            drag.draw(picture.sketch, moment)
        return picture

    def _is_busy(self) -> bool:
        return self.controller.playing or self.mouse.busy or self.controller.gesture is not None

    def _follow_controller(self) -> None:
        controller, drag = self.controller, self.mouse.drag
        if drag is not None and drag.gesture is not None and not drag.gesture.open:
            self.mouse.end(finished=False)
        project, preview, solved = controller.project, controller.preview, controller.solved
        terrain = shown_terrain(project, controller.walk, controller.clip)
        shown = preview, terrain, project.rig, project.hidden_meshes
        cast = project.active, project.actors, project.scene.characters, project.scene.set
        if (staged_from := (*shown, solved, solved and cast, preview is None and controller.busy)) != self._staged_from:
            self._staged_from = staged_from
            self._stage, self._others = _stages(controller, Stage(*shown), self._stage)
        session, selection = controller.session, controller.session.selection
        chosen = session.walk, session.clip, session.camera, selection.targets, selection.path_points, selection.objects
        drawn_from = self._stage, project, chosen, self.poser.pending, controller.preview_error, controller.gesture
        if drawn_from != self._drawn_from:
            self._drawn_from = drawn_from
            self._show_notice()
            self.update()

    def _start_afresh(self) -> None:
        self.split(False)
        self.pane.start_afresh()
        self.state.set(active=None, display=replace(self.state.display, storey=None))

    def _show_notice(self) -> None:
        project, error = self.controller.project, self.controller.preview_error
        empty = not len(project.rig.skeleton) and not project.clips and not project.walks
        text = self._broken or error or (EMPTY if empty else UNKEYED if self.poser.pending else "")
        if text != self.notice.text():
            colour = theme.TEXT if self._broken or empty else theme.WARNING
            self.notice.setStyleSheet(f"background: {theme.WINDOW}; color: {colour}; border-radius: 5px; padding: 6px;")
            self.notice.setText(text)
        if text:
            width = min(self.notice.fontMetrics().horizontalAdvance(text) + 32, self.width() - 40, 560)
            height = self.notice.heightForWidth(width)
            top = (self.height() - height) // 2 if self._broken or empty else self.height() - height - 10
            self.notice.setGeometry((self.width() - width) // 2, top, width, height)
        self.notice.setVisible(bool(text))
        self._tools.setVisible(self._editable and not self._broken)
        self._views.setVisible(not self._broken)

    def _break(self, reason: str) -> None:
        self._broken = reason
        for canvas in self.findChildren(ViewportCanvas):
            canvas.hide()
        self._show_notice()

    def _look_along(self, axis: int) -> None:
        self.navigator.look(self.moment(), "top" if axis == 2 else "front", (0.0, pi / 2, None)[axis])
        self.update()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            self.installEventFilter(self)  # the newest filter runs first, so overlays get the key before the shortcuts
        elif isinstance(event, QNativeGestureEvent) and event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
            self.navigator.zoom(1 / max(1 + event.value(), 0.1))
            self.update()
            return True
        return event.type() == QEvent.Type.KeyPress and isinstance(event, QKeyEvent) and self._take_key(event)

    def enterEvent(self, event: QEvent) -> None:
        self.mouse.show_hint()

    def leaveEvent(self, event: QEvent) -> None:
        self.mouse.leave()

    def focusOutEvent(self, event: QEvent) -> None:
        self.mouse.end(finished=False)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(self._take_key(event))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        event.setAccepted(any(overlay.key(event) for overlay in self._overlays))

    def _take_key(self, event: QKeyEvent) -> bool:
        return self.mouse.key(event) or any(overlay.key(event) for overlay in self._overlays)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.setFocus()
        self._turn_to_pane(event)
        self.mouse.press(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._turn_to_pane(event)
        self.mouse.move(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouse.release(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._turn_to_pane(event)
        self.mouse.wheel(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()
        self._show_notice()
