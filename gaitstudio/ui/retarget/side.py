"""One of the two characters of a retargeting, with the chosen chain marked on it."""

from collections.abc import Callable, Mapping
from typing import Literal

from PySide6.QtWidgets import QVBoxLayout, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.model.clip import Clip
from gaitstudio.model.project import Project
from gaitstudio.model.rig import Rig
from gaitstudio.ui import theme
from gaitstudio.ui.driver import Driver
from gaitstudio.ui.viewport.overlay import Handle, Overlay
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.scene import Scene
from gaitstudio.ui.viewport.sketch import Rgba, Sketch, rgba
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets.dialogs import plain_label

Which = Literal["source", "target"]


class ChainPicker(Overlay):
    """While a chain is chosen, every joint is a dot that a click adds to it or takes out of it."""

    def __init__(self, clicked: Callable[[str], object]) -> None:
        self._clicked = clicked
        self.chain: tuple[str, ...] | None = None

    def _joints(self, scene: Scene) -> list[int]:
        indices = scene.rig.skeleton.indices
        return [indices[name] for name in self.chain or () if name in indices]

    def draw(self, sketch: Sketch, scene: Scene) -> None:
        if self.chain is None or not len(scene.rig.skeleton):
            return
        places, names = scene.world[:, :3, 3], scene.rig.skeleton.names
        sketch.markers(places, rgba(theme.TEXT), 6)
        if joints := self._joints(scene):
            sketch.markers(places[joints], rgba(theme.SELECTED), 11)
        if isinstance(scene.hover, tuple) and scene.hover[0] == "joint":
            sketch.label(places[scene.hover[1]], names[scene.hover[1]])

    def joint_tints(self, scene: Scene) -> Mapping[int, Rgba]:
        return dict.fromkeys(self._joints(scene), rgba(theme.SELECTED, 0.6))

    def pick(self, pointer: Pointer) -> Handle | None:
        names = pointer.scene.rig.skeleton.names
        if self.chain is None or not names or not (hit := pointer.nearest_point(pointer.scene.world[:, :3, 3])):
            return None
        return Handle(("joint", hit[0]), hit[1], "", click=lambda _: self._clicked(names[hit[0]]))


class Side(QWidget):
    """It has a controller of its own, so the open project is untouched until the clips are added."""

    def __init__(self, title: str, clicked: Callable[[str], object]) -> None:
        super().__init__()
        self.controller, self.picker = Controller(), ChainPicker(clicked)
        Driver(self.controller, self)
        self.viewport = Viewport(self.controller, editable=False)
        self.viewport.add_overlay(self.picker)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(plain_label(title))
        layout.addWidget(self.viewport, 1)

    def show_clip(self, rig: Rig, clip: Clip | None) -> None:
        project = Project(rig, clips={} if clip is None else {clip.name: clip})
        if self.controller.project.rig is rig:
            self.controller.edit("Retarget", lambda _: project, clip=clip and clip.name)
        else:
            self.controller.open(project)

    def mark(self, chain: tuple[str, ...] | None) -> None:
        self.picker.chain = chain
        self.viewport.update()
