"""The path of the walk that is shown: its speed and waypoints, or its root curves."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gaitstudio.controller.actions import Action
from gaitstudio.controller.controller import Controller
from gaitstudio.edits import paths, walks
from gaitstudio.maths.arrays import length
from gaitstudio.model.path import RootPath
from gaitstudio.ui.panels.path_table import WaypointTable
from gaitstudio.ui.panels.walk_report import walk_preview
from gaitstudio.ui.widgets.bindings import Setter
from gaitstudio.ui.widgets.form import SettingsForm
from gaitstudio.ui.widgets.number import METRES, SPEED

MIN_METRES_PER_SECOND = 0.001  # a drag stops here, short of a walk that never ends


def name_point_action(controller: Controller, show_panel: Callable[[str], Any]) -> Action:
    def start_typing() -> None:
        panel = show_panel("Path")
        panel.refresh()
        panel.field("Name").setFocus()
        panel.field("Name").selectAll()

    return Action(
        "path.name_point",
        "Name Waypoint",
        start_typing,
        "Walk/Path",
        "draw",
        icon="rename",
        enabled=lambda: len(controller.session.selection.path_points) == 1,
    )


class PathPanel(SettingsForm):
    def __init__(self, controller: Controller) -> None:
        super().__init__(controller)
        self.table = WaypointTable(controller)
        self.require(
            lambda: controller.walk and controller.walk.path in controller.project.paths,
            "A path belongs to a walk. Pick a walk in the list, or start one from this clip.",
            "walk.along_path",
            "walk.step",
        )
        self.require(
            lambda: not (controller.walk and controller.walk.leader),
            "He takes his route from another actor. The Scene panel says from whom.",
            "actor.own_path",
        )
        self.section()
        self.choice(
            "Path",
            lambda: self._path.name,
            lambda project, path: walks.set_path(project, controller.session.walk or "", path),
            lambda: {name: name for name in controller.project.paths},
        )
        self.readout("Length", self._length)
        self.buttons("path.new", "file.import_path", "file.export_path")
        self._add_waypoints()
        self._add_root_curves()

    @property
    def _path(self) -> RootPath:
        project = self.controller.project
        return project.path(project.walk(self.controller.session.walk or "").path)

    def _add_waypoints(self) -> None:
        self.section("Waypoints", visible=lambda: self._path.clip is None)
        self.number(
            "Speed",
            lambda: self._path.speed,
            self._edit(paths.set_speed),
            SPEED.within(MIN_METRES_PER_SECOND),
            auto=self._usual_speed,
            tip="Wherever a waypoint gives none. Bends are taken more slowly. Clear it to use the cycle's own speed.",
        )
        self.check("Closed loop", lambda: self._path.closed, self._edit(paths.set_closed))
        self.add(self.table, show_value=lambda: self.table.show_path(self._path))
        self.text(
            "Name",
            lambda: self._path.points[self._selected()[0]].name,
            self._edit(lambda path, name: paths.name_point(path, self._selected()[0], name)),
            visible=lambda: len(self._selected()) == 1,
        )
        self.vector(
            "Position",
            lambda: self._path.points[self._selected()[0]].position,
            self._edit(lambda path, position: paths.set_points(path, self._selected(), position=position)),
            METRES,
            visible=lambda: len(self._selected()) == 1,
        )
        self.buttons("path.corner", "path.straight", visible=self._selected)
        self.buttons("path.face", "path.jump", visible=self._selected)
        self.number(
            "Jump height",
            lambda: self._path.points[self._jumps()[0]].jump_height,
            self._edit(lambda path, height: paths.set_points(path, self._jumps(), jump_height=height)),
            METRES.within(0),
            auto=self._usual_height,
            visible=self._jumps,
            tip="How far the arc rises above the higher of its ends. Clear it for one that suits the jump.",
        )
        self.buttons("path.add_point", "path.delete_points")
        self.buttons("path.draw", "path.reverse")

    def _add_root_curves(self) -> None:
        def keyed() -> bool:
            return self._path.clip is not None

        self.section("Root curves")
        self.note(
            "The root follows its keys. Without keys on rotation.z, the character turns to follow the path. "
            "For a wall or a ladder, tilt it with rotation.x or y and turn Ignore vertical off.",
            visible=keyed,
        )
        self.buttons("path.to_keys", visible=lambda: not keyed())
        self.buttons("path.edit_curves", "path.to_waypoints", visible=keyed)

    def _edit(self, change: Callable[[RootPath, Any], RootPath]) -> Setter:
        return lambda project, value: paths.on_path(self._path.name, lambda path: change(path, value))(project)

    def _selected(self) -> list[int]:
        return [point for point in self.controller.session.selection.path_points if point < len(self._path.points)]

    def _jumps(self) -> list[int]:
        return [point for point in self._selected() if self._path.points[point].jump]

    def _usual_height(self) -> float | None:
        preview, scale = walk_preview(self.controller), self.controller.project.actor.scale
        jumps = preview.path.pacing.jumps if preview and preview.path else ()
        return next((scale * jump.height for jump in jumps if jump.point in self._jumps()), None)

    def _length(self) -> str:
        preview = walk_preview(self.controller)
        if preview is None or preview.track is None:
            return "\N{EM DASH}"
        metres = length(np.diff(preview.track.position, axis=0)).sum()
        return f"{metres:.2f} m in {(len(preview.track) - 1) / float(preview.track.fps):.1f} s"

    def _usual_speed(self) -> float | None:
        preview = walk_preview(self.controller)
        return preview.path.usual_speed if preview and preview.path else None
