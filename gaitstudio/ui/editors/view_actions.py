"""The editors' actions that need the widgets: modal transforms, pop-up menus, tools and the view."""

from functools import partial

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.keys.range_actions import marker_at_playhead
from gaitstudio.controller.keys.tools import TOOLS
from gaitstudio.controller.keys.transform import TransformKind
from gaitstudio.controller.session import EditorView
from gaitstudio.ui.editors.panes import Panes
from gaitstudio.ui.timeline import menus
from gaitstudio.ui.timeline.add_channel import AddChannelDialog

ZOOM_STEP = 1.4


def transform_actions(editors: Panes) -> list[Action]:
    def begin(kind: TransformKind) -> None:
        editors.canvas.begin_transform(kind)

    def enabled() -> bool:
        return editors.isVisible() and editors.editing.has_keys()

    action = partial(Action, menu="Key", section="transform", scope=Scope.EDITORS, enabled=enabled)
    return [
        action("key.move", "Move Keys", partial(begin, TransformKind.MOVE), keys=("G",), maya_keys=("W",), icon="move"),
        action(
            "key.scale",
            "Scale Keys",
            partial(begin, TransformKind.SCALE),
            keys=("S",),
            maya_keys=("R",),
            tip="About the playhead in the dope sheet, and about their middle in the graph",
        ),
        action(
            "key.rotate",
            "Rotate Keys",
            partial(begin, TransformKind.ROTATE),
            scope=Scope.GRAPH,
            keys=("R",),
            maya_keys=("Shift+W",),
            tip="In the graph, about their middle",
            enabled=lambda: enabled() and editors.editing.channels.in_graph,
        ),
        action(
            "key.extend",
            "Extend Keys",
            lambda: editors.canvas.begin_extend(),
            keys=("E",),
            tip="Move the selected keys on the pointer's side of the playhead",
        ),
        action(
            "key.duplicate",
            "Duplicate Keys",
            partial(begin, TransformKind.DUPLICATE),
            keys=("Shift+D",),
            maya_keys=("Ctrl+D",),
            icon="duplicate",
        ),
    ]


def tool_actions(editors: Panes) -> list[Action]:
    return [
        Action(
            f"key.tool.{tool.id}",
            tool.title,
            partial(editors.tool_strip.start, tool),
            "Key/Tools",
            "tools",
            Scope.EDITORS,
            tool.keys,
            tip=tool.tip,
            enabled=lambda: editors.isVisible() and editors.editing.has_channels(),
        )
        for tool in TOOLS
    ]


def popup_actions(editors: Panes) -> list[Action]:
    popups = {
        "Type": (("R",), ("Shift+R",)),
        "Interpolation": (("T",), None),
        "Easing": (("Shift+T",), None),  # Blender's Ctrl+E is Export here
        "Handles": (("V",), None),
        "Extrapolation": (("Shift+E",), None),
        "Snap": (("Shift+S",), None),
        "Mirror": (("Ctrl+M",), None),
        "Tools": (("Alt+S",), None),
        "Add": (("Shift+A",), None),
    }
    return [
        Action(
            f"key.menu.{name.lower()}",
            f"Key {name} Menu",
            partial(menus.pop_up, editors.controller, editors, f"Key/{name}"),
            scope=Scope.DOPE_SHEET if name == "Type" else Scope.EDITORS,  # in the graph, R rotates
            keys=keys,
            maya_keys=maya_keys,
            enabled=editors.editing.has_clip,
        )
        for name, (keys, maya_keys) in popups.items()
    ]


def asking_actions(editors: Panes) -> list[Action]:
    """The actions that go on with a drag or a dialog."""
    editing = editors.editing
    action = partial(Action, scope=Scope.EDITORS, enabled=lambda: editors.isVisible() and editing.has_clip())
    return [
        action(
            "channel.add",
            "Add Control or Channel…",
            lambda: AddChannelDialog(editing, editors).open(),
            "Key/Add",
            "insert",
            icon="add",
        ),
        action(
            "key.select.box", "Box Select", lambda: editors.canvas.arm_box(False), "Key/Select", "select", keys=("B",)
        ),
        action(
            "key.select.frames",
            "Box Select Frames",
            lambda: editors.canvas.arm_box(True),
            "Key/Select",
            "select",
            keys=("Alt+B",),
        ),
        action(
            "key.select.brush", "Circle Select", lambda: editors.canvas.arm_brush(), "Key/Select", "select", keys=("C",)
        ),
        action("channel.search", "Search Channels", editors.focus_search, "Key/Channels", "select", keys=("Ctrl+F",)),
        action(
            "marker.rename",
            "Rename Marker…",
            editors.ruler.ask_marker_name,
            "Key/Markers",
            "time",
            enabled=lambda: bool(marker_at_playhead(editing)),
        ),
        action(
            "range.preview",
            "Set Preview Range",
            lambda: editors.canvas.arm_preview_range(),
            "Key/Range",
            "time",
            keys=("P",),
        ),
    ]


def view_actions(editors: Panes) -> list[Action]:
    editing, axis, graph = editors.editing, editors.axis, editors.graph

    def zoom(factor: float) -> None:
        axis.zoom(factor, axis.width / 2)
        editors.canvas.zoom_vertically(factor, editors.canvas.height() / 2)

    def shows(view: EditorView) -> bool:
        return editing.channels.view is view

    def toggle_snap() -> None:
        editing.snap = not editing.snap
        editors.controller.actions.changed.emit()

    def toggle_proportional() -> None:
        editing.proportional = not editing.proportional
        editors.controller.actions.changed.emit()

    action = partial(Action, menu="View/Editors", section="editors", scope=Scope.EDITORS)
    return [
        *(
            action(
                f"editors.{view.name.lower()}",
                title,
                partial(editors.show_view, view),
                icon=icon,
                checked=partial(shows, view),
            )
            for view, title, icon in (
                (EditorView.DOPE_SHEET, "Dope Sheet", "dope_sheet"),
                (EditorView.GRAPH, "Graph Editor", "graph"),
                (EditorView.BOTH, "Dope Sheet and Graph", "both_editors"),
            )
        ),
        action(
            "editors.swap",
            "Swap Dope Sheet and Graph",
            lambda: editors.show_view(EditorView.DOPE_SHEET if editing.channels.in_graph else EditorView.GRAPH),
            keys=("Ctrl+Tab", "Shift+G"),
        ),
        action(
            "editors.frame_all", "Frame All Keys", editors.frame_all, keys=("Home",), maya_keys=("A",), icon="frame_all"
        ),
        action(
            "editors.frame_selected",
            "Frame Selected Keys",
            editors.frame_selected,
            keys=("F", ".", "Num+."),
            maya_keys=("F",),
            icon="frame_selected",
            enabled=editing.has_keys,
        ),
        action(
            "editors.frame_playhead",
            "Centre on Playhead",
            lambda: axis.centre_on(editors.controller.editor_frame),
            keys=("0",),
        ),
        action("editors.zoom_in", "Zoom In on Keys", partial(zoom, ZOOM_STEP), keys=("+", "=")),
        action("editors.zoom_out", "Zoom Out from Keys", partial(zoom, 1 / ZOOM_STEP), keys=("-",)),
        action(
            "editors.snap",
            "Snap to Whole Frames",
            toggle_snap,
            tip="Hold Ctrl during a move to go between frames",
            icon="snap",
            checked=lambda: editing.snap,
        ),
        action(
            "editors.proportional",
            "Proportional Editing",
            toggle_proportional,
            keys=("O",),
            tip="A move draws the keys near it along, less and less. The wheel sets how near",
            icon="curve",
            checked=lambda: editing.proportional,
        ),
        *(
            action(
                f"graph.{option}",
                title,
                partial(graph.toggle, option),
                scope=Scope.GRAPH,
                keys=keys,
                tip=tip,
                icon=option,
                checked=partial(graph.is_on, option),
            )
            for option, title, keys, tip in (
                ("normalise", "Normalise Curves", ("Shift+N",), "Show each curve from -1 to 1"),
                ("ghosts", "Ghost Curves", (), "Show each curve as it was before the latest edit"),
                ("handles", "Show Handles", ("Ctrl+H",), "Those of the selected keys"),
                ("labels", "Label Curves", (), "Write each curve's name beside it"),
            )
        ),
    ]
