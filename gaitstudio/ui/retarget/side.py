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
from gaitstudio.ui.viewport.moment import Moment
from gaitstudio.ui.viewport.overlay import Handle, Overlay
from gaitstudio.ui.viewport.pointer import Pointer
from gaitstudio.ui.viewport.sketch import Rgba, Sketch, rgba
from gaitstudio.ui.viewport.view import Viewport
from gaitstudio.ui.widgets.dialogs import plain_label

Which = Literal["source", "target"]


class ChainPicker(Overlay):
    """While a chain is chosen, every joint is a dot that a click adds to it or takes out of it."""

    def __init__(self, clicked: Callable[[str], object]) -> None:
        self._clicked = clicked
        self.chain: tuple[str, ...] | None = None

    def _joints(self, moment: Moment) -> list[int]:
        indices = moment.rig.skeleton.indices
        return [indices[name] for name in self.chain or () if name in indices]

    def draw(self, sketch: Sketch, moment: Moment) -> None:
        if self.chain is None or not len(moment.rig.skeleton):
            return
        places, names = moment.world[:, :3, 3], moment.rig.skeleton.names
        sketch.markers(places, rgba(theme.TEXT), 6)
        if joints := self._joints(moment):
            sketch.markers(places[joints], rgba(theme.SELECTED), 11)
        if isinstance(moment.hover, tuple) and moment.hover[0] == "joint":
            sketch.label(places[moment.hover[1]], names[moment.hover[1]])

    def joint_tints(self, moment: Moment) -> Mapping[int, Rgba]:
        return dict.fromkeys(self._joints(moment), rgba(theme.SELECTED, 0.6))

    def pick(self, pointer: Pointer) -> Handle | None:
        names = pointer.moment.rig.skeleton.names
        if self.chain is None or not names or not (hit := pointer.nearest_point(pointer.moment.world[:, :3, 3])):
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
        project = Project.of(rig, clips={} if clip is None else {clip.name: clip})
        if self.controller.project.rig is rig:
            self.controller.edit("Retarget", lambda _: project, clip=clip and clip.name)
        else:
            self.controller.open(project)

    def mark(self, chain: tuple[str, ...] | None) -> None:
        self.picker.chain = chain
        self.viewport.update()
