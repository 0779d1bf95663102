"""The viewport's entries in the registry of actions."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from gaitstudio.controller.actions import Action, Scope
from gaitstudio.controller.posing import Poser
from gaitstudio.controller.set_objects import MENU as SET_MENU
from gaitstudio.edits import paths
from gaitstudio.errors import GaitError
from gaitstudio.model.terrain import BlockKind
from gaitstudio.ui.viewport.cutaway import NO_LIMIT, storey_ceilings
from gaitstudio.ui.viewport.footprint_tool import FootprintTool
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Transformable
from gaitstudio.ui.viewport.pane import Pane
from gaitstudio.ui.viewport.path_drawing import PathDrawing
from gaitstudio.ui.viewport.path_tool import PathTool
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.state import POINTS, TARGETS, Tool, ViewState
from gaitstudio.ui.viewport.terrain_tool import TerrainTool
from gaitstudio.ui.viewport.transform import TransformDrag

# The digits work on the number pad and off it.
_VIEWS = {
    "front": ("Front", "1"),
    "back": ("Back", "Ctrl+1"),
    "side": ("Side", "3"),
    "other-side": ("Other Side", "Ctrl+3"),
    "top": ("Top", "7"),
    "three-quarter": ("Three-Quarter", "0"),
}
_SHOWN = {  # title, icon and keys, by field of `Display`
    "mesh": ("Mesh", "", ()),
    "skeleton": ("Skeleton", "skeleton", ("Alt+Z",)),
    "controls": ("Controls", "", ()),
    "path": ("Path", "path", ()),
    "footprints": ("Footprints", "foot", ()),
    "terrain": ("Terrain", "terrain", ()),
    "see_through": ("Through the Terrain", "", ()),
    "cutaway": ("Cutaway", "", ()),
    "edges": ("Edges", "", ()),
    "roles": ("Roles", "", ()),
    "grid": ("Grid", "grid", ()),
    "shadow": ("Shadow", "", ()),
    "onion_skins": ("Onion Skins", "onion_skins", ("O",)),
    "trails": ("Motion Trails", "trails", ("T",)),
}
_TOOL_KEYS = {Tool.MOVE: ("G", "W"), Tool.ROTATE: ("R", "E"), Tool.SCALE: ("S", "R")}  # Blender's, and Maya's


def _action(action_id: str, title: str, run: Callable[[], object], menu: str, section: str, **more: Any) -> Action:
    return Action(action_id, title, run, menu, section, Scope.VIEWPORT, **more)


def camera_actions(state: ViewState, pane: Callable[[], Pane]) -> list[Action]:
    def camera(name: str, title: str, move: Callable[[], object], menu: str = "View", **more: Any) -> Action:
        def run() -> None:
            move()
            state.set()

        return _action(f"view.{name}", title, run, menu, "camera", only_looks=True, **more)

    def look(view: str) -> None:
        pane().navigator.look(pane().moment(), view)

    return [
        camera(
            "frame_character",
            "Frame Character",
            lambda: pane().navigator.frame_character(pane().moment()),
            keys=("F", "."),
            maya_keys=("F",),
            icon="frame_character",
        ),
        camera(
            "frame_path",
            "Frame Whole Path",
            lambda: pane().navigator.frame_route(pane().moment()),
            keys=("Home",),
            maya_keys=("A",),
            icon="frame_all",
        ),
        camera(
            "follow",
            "Follow Character",
            lambda: pane().navigator.toggle_follow(pane().moment()),
            keys=("Shift+F",),
            icon="follow",
            checked=lambda: pane().navigator.following,
        ),
        *(
            camera(view.replace("-", "_"), f"{title} View", partial(look, view), "View/Look from", keys=(key,))
            for view, (title, key) in _VIEWS.items()
        ),
        camera(
            "orthographic",
            "Orthographic",
            lambda: pane().navigator.toggle_orthographic(),
            "View/Look from",
            keys=("5",),
            checked=lambda: pane().navigator.camera.orthographic,
        ),
    ]


def split_action(split: Callable[[bool], object], is_split: Callable[[], bool]) -> Action:
    return _action(
        "view.split",
        "Split the Viewport",
        lambda: split(not is_split()),
        "View",
        "camera",
        keys=("Ctrl+Alt+Q",),
        tip="Two views side by side. Keys and buttons act on the one that the pointer is in",
        checked=is_split,
    )


def display_actions(state: ViewState) -> list[Action]:
    def shown(name: str) -> bool:
        return getattr(state.display, name)

    def toggle(name: str) -> None:
        state.set(display=replace(state.display, **{name: not shown(name)}))

    return [
        _action(
            f"show.{name}",
            f"Show {title}",
            partial(toggle, name),
            "View/Show",
            "camera",
            icon=icon,
            keys=keys,
            checked=partial(shown, name),
        )
        for name, (title, icon, keys) in _SHOWN.items()
    ]


def storey_actions(state: ViewState, moment: Callable[[], Moment]) -> list[Action]:
    def step(way: int) -> None:
        now = moment()
        ceilings = np.array([*storey_ceilings(now.terrains, now.height), NO_LIMIT])
        by_itself = replace(now, display=replace(now.display, storey=None))
        shown, usual = (int(np.abs(ceilings - each.cut.ceiling).argmin()) for each in (now, by_itself))
        wanted = min(max(shown + way, 0), len(ceilings) - 1)
        # Back on the actor's own storey, the cutaway follows him again.
        state.set(display=replace(state.display, storey=None if wanted == usual else float(ceilings[wanted])))

    def has_set() -> bool:
        return bool(state.controller.project.terrains)

    return [
        _action(
            "show.storey_down",
            "Hide a Storey",
            partial(step, -1),
            "View/Show",
            "storeys",
            keys=("PgDown",),
            tip="Hide the set from the top down: first what is over the highest floor, then one storey at a time",
            enabled=has_set,
            only_looks=True,
        ),
        _action(
            "show.storey_up",
            "Show a Storey",
            partial(step, 1),
            "View/Show",
            "storeys",
            keys=("PgUp",),
            tip="Show the next storey up, such as the one over the actor, to put a waypoint on it",
            enabled=has_set,
            only_looks=True,
        ),
    ]


def tool_actions(
    state: ViewState,
    pane: Callable[[], Pane],
    poser: Poser,
    terrain_tool: TerrainTool,
    subject_in: Callable[[Moment], Transformable | None],
) -> list[Action]:
    def moment() -> Moment:
        return pane().moment()

    def start_modal(tool: Tool) -> None:
        pane().mouse.start_modal(partial(begin, tool))

    def begin(tool: Tool, pointer: Pointer) -> TransformDrag:
        subject = subject_in(pointer.moment)
        if subject is None:
            refusal = poser.refusal if state.active == TARGETS else None
            raise GaitError(refusal or "Select a joint, a control, a path point, a footprint or an object first.")
        if tool not in subject.tools:
            raise GaitError(f"There is nothing to {tool.lower()} on the {subject.name}.")
        return TransformDrag(subject, tool, pointer)

    def in_use(tool: Tool) -> bool:
        return state.tool == tool

    def select_terrain() -> None:
        terrain_tool.select(moment(), moment().camera.target)

    def add_block(kind: BlockKind) -> None:
        terrain_tool.add(moment(), kind)

    actions = [
        _action("view.select_none", "Select Nothing", state.select, "View/Transform", "tools", keys=("Alt+A",)),
        _action(
            "terrain.place",
            "Place Terrain in the Viewport",
            select_terrain,
            "Walk/Terrain",
            "place",
            enabled=lambda: moment().stage.terrain is not None,
        ),
    ]
    actions += [
        Action(
            f"set.add_{kind}",
            f"Add {kind.title()}",
            partial(add_block, kind),
            SET_MENU,
            "blocks",
            tip="For blocking. It appears beside the actor, ready to be placed and sized.",
            enabled=lambda: state.controller.walk is not None,
        )
        for kind in BlockKind
    ]
    for tool, (blender, maya) in _TOOL_KEYS.items():
        name, place = tool.lower(), ("View/Transform", "tools")
        gizmo, start = partial(state.set, tool=tool), partial(start_modal, tool)
        actions += [
            _action(
                f"tool.{name}",
                f"{tool} Gizmo",
                gizmo,
                *place,
                maya_keys=(maya,),
                icon=name,
                checked=partial(in_use, tool),
            ),
            _action(f"transform.{name}", f"{tool} Selection", start, *place, keys=(blender,), maya_keys=()),
        ]
    return actions


def path_actions(
    state: ViewState, pane: Callable[[], Pane], tool: PathTool, prints: FootprintTool, has_canvas: bool
) -> list[Action]:
    controller = state.controller

    def draw() -> None:
        if walk := controller.walk:
            state.select()
            state.set(display=replace(state.display, path=True))
            pane().mouse.start_modal(lambda _: PathDrawing(controller, walk.path))

    def on_path(name: str, title: str, run: Callable[[], object], **more: Any) -> Action:
        more.setdefault("enabled", lambda: tool.path is not None)
        return _action(f"path.{name}", title, run, "Walk/Path", "draw", **more)

    def on_points(name: str, title: str, run: Callable[[], object], **more: Any) -> Action:
        return on_path(name, title, run, enabled=lambda: bool(tool.chosen) and state.active == POINTS, **more)

    def close() -> None:
        tool.change("Close or open path", lambda path: paths.set_closed(path, not path.closed))

    return [
        on_path(
            "draw",
            "Draw Path",
            draw,
            keys=("D",),
            icon="draw_path",
            tip="Click on the ground, point by point, to replace this walk's path",
            enabled=lambda: bool(controller.walk and controller.walk.path) and has_canvas,
        ),
        on_path("add_point", "Add Point", tool.add_point, keys=("E",), maya_keys=("Ins",), icon="add"),
        on_points("delete_points", "Delete Points", tool.delete_points, keys=("X", "Del", "Backspace"), icon="remove"),
        on_points(
            "corner",
            "Corner",
            tool.toggle_corners,
            tip="Change direction at this point, not in a curve through it. The character slows for it",
            checked=lambda: tool.on_corners,
        ),
        on_points(
            "straight",
            "Straight Stretch",
            tool.toggle_straights,
            tip="Go in a straight line between the selected points, or from a single one to the next",
            checked=lambda: tool.on_straights,
        ),
        on_points("toggle_pause", "Pause Here", tool.toggle_pause, checked=lambda: tool.pauses),
        on_points(
            "face",
            "Stop and Turn to Face",
            tool.toggle_face,
            tip="Stop here, then turn on the spot. Drag the ring to what it faces",
            checked=lambda: tool.faces,
        ),
        on_points(
            "free_arrival",
            "Free Arrival Frame",
            tool.free_arrivals,
            tip="Let the speeds decide when this point is reached",
        ),
        on_points("clear_point", "Clear Speed, Pause and Heading", tool.clear_points),
        on_path("reverse", "Reverse Path", lambda: tool.change("Reverse path", paths.reverse, [])),
        on_path("close", "Closed Loop", close, checked=lambda: tool.path is not None and tool.path.closed),
        _action(
            "footprint.reset",
            "Reset Footprint",
            prints.reset,
            "Walk/Footprints",
            "footprints",
            keys=("Alt+G", "X", "Del"),
            enabled=lambda: prints.can_reset,
        ),
        _action(
            "footprint.reset_all",
            "Reset All Footprints",
            prints.reset_all,
            "Walk/Footprints",
            "footprints",
            enabled=lambda: controller.walk is not None and bool(controller.walk.footprint_edits),
        ),
    ]


def pose_actions(state: ViewState, poser: Poser) -> list[Action]:
    def pose(name: str, title: str, run: Callable[[], object], **more: Any) -> Action:
        more.setdefault("enabled", lambda: bool(poser.targets) and state.active == TARGETS)
        return _action(f"pose.{name}", title, run, "Key/Pose", "pose", **more)

    return [
        pose(
            "key",
            "Key the Pose",
            poser.insert_keys,
            keys=("I",),
            maya_keys=("S",),
            icon="key",
            tip="Insert keys on this frame for the selected joints and controls, and for all that you have moved",
            enabled=lambda: bool(poser.pending or poser.targets),
        ),
        pose(
            "discard", "Discard Unkeyed Pose", poser.discard, keys=("Esc",), enabled=lambda: poser.pending is not None
        ),
        pose(
            "copy",
            "Copy Pose",
            poser.copy,
            keys=("Ctrl+C",),
            tip="Of the selection, or else of the whole body",
            enabled=lambda: not poser.refusal,
        ),
        pose("paste", "Paste Pose", poser.paste, keys=("Ctrl+V",), enabled=lambda: poser.copied is not None),
        pose(
            "paste_mirrored",
            "Paste Pose Mirrored",
            partial(poser.paste, True),
            keys=("Ctrl+Shift+V",),
            enabled=lambda: poser.copied is not None,
        ),
        pose(
            "mirror",
            "Mirror Pose",
            poser.mirror,
            icon="mirror",
            tip="Give the other side the selection's pose",
            enabled=lambda: not poser.refusal,
        ),
        pose("clear_location", "Key Rest Location", partial(poser.reset, "location"), keys=("Alt+G",)),
        pose("clear_rotation", "Key Rest Rotation", partial(poser.reset, "rotation"), keys=("Alt+R",)),
    ]
