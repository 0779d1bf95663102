"""The channel tree, the dope sheet and the graph editor: which of them show, and what they frame."""

from PySide6.QtWidgets import QLineEdit, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.controller.keys import selecting
from gaitstudio.controller.keys.editing import KeyEditing
from gaitstudio.controller.session import EditorView
from gaitstudio.ui.editors.channel_tree import ChannelTree
from gaitstudio.ui.graph.view import Graph
from gaitstudio.ui.tasks import run_with_progress
from gaitstudio.ui.time_axis import TimeAxis
from gaitstudio.ui.timeline.canvas import KeyCanvas
from gaitstudio.ui.timeline.dope_sheet import DopeSheet
from gaitstudio.ui.timeline.ruler import Ruler
from gaitstudio.ui.timeline.tool_strip import ToolStrip

EMPTY_CLIP_FRAMES = 24  # shown for a clip that has no length yet


class Panes(QWidget):
    def __init__(self, controller: Controller, axis: TimeAxis) -> None:
        super().__init__()
        self.controller, self.axis = controller, axis
        self.editing = editing = KeyEditing(controller)
        editing.worker = lambda title, work: run_with_progress(self, title, lambda _: work())
        self.tree = ChannelTree(editing)
        self.ruler = Ruler(editing, axis)
        self.dope_sheet = DopeSheet(editing, axis, self.tree.rows)
        self.graph = Graph(editing, axis)
        self.tool_strip = ToolStrip(editing)
        self.search = QLineEdit(placeholderText="Search channels", clearButtonEnabled=True)
        self._view = EditorView.DOPE_SHEET

    @property
    def canvas(self) -> KeyCanvas:
        """The editor that commands go to."""
        return self.graph if self.editing.channels.in_graph else self.dope_sheet

    def show_graph(self, graph: bool) -> None:
        """Bring the graph or the dope sheet into sight, unless both are."""
        if self.editing.channels.view is not EditorView.BOTH:
            self.show_view(EditorView.GRAPH if graph else EditorView.DOPE_SHEET)

    def show_view(self, view: EditorView) -> None:
        before = self.canvas
        pointer, had_focus, self._view = before.pointer, before.hasFocus(), view
        self.editing.channels.point_at(before is self.graph)
        self.editing.channels.set_view(view)
        self.editing.bring_keys_into_sight()
        self.dope_sheet.setVisible(view is not EditorView.GRAPH)
        self.graph.setVisible(view is not EditorView.DOPE_SHEET)
        self.canvas.pointer = pointer
        if had_focus:
            self.canvas.setFocus()
        self._fit_tree()

    def frame_clip(self) -> None:
        start, end = self.controller.editor_range
        self.axis.show_range(start, end if end > start else start + EMPTY_CLIP_FRAMES)

    def frame_all(self) -> None:
        """The keys that are listed, or the whole range if they span no time."""
        clip, channels = self.editing.clip, self.editing.channels
        listed = channels.graphed if channels.view is EditorView.GRAPH else channels.shown
        ends = [float(frame) for name in listed for frame in clip.curves[name].frames[[0, -1]]]
        start, end = self.controller.editor_range
        if len(set(ends)) < 2:
            ends += [start, end if end > start else start + EMPTY_CLIP_FRAMES]
        self.axis.show_range(min(ends), max(ends))
        self.graph.frame_values(None)

    def frame_selected(self) -> None:
        keys = self.editing.keys
        if keys:
            frames = selecting.frames_of(self.editing.clip, keys)
            self.axis.show_range(float(frames[0]), float(frames[-1]))
            self.graph.frame_values(keys)

    def focus_search(self) -> None:
        self.search.setFocus()
        self.search.selectAll()

    def _fit_tree(self) -> None:
        self.tree.set_sheet_height(self.dope_sheet.height() if self._view is EditorView.BOTH else None)
