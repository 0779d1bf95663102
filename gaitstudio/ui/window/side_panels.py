"""The side panels, by title. Each is imported when it is first shown, which keeps the launch short."""

from PySide6.QtWidgets import QWidget

from gaitstudio.controller.controller import Controller

TITLES = ("Unpack", "Step", "Contacts", "Key", "Path", "Rig", "Terrain", "History")


def build_panel(controller: Controller, title: str) -> QWidget:
    match title:
        case "Unpack":
            from gaitstudio.ui.panels.unpack import UnpackPanel

            return UnpackPanel(controller)
        case "Step":
            from gaitstudio.ui.panels.step import StepPanel

            return StepPanel(controller)
        case "Contacts":
            from gaitstudio.ui.contacts.panel import ContactsPanel

            return ContactsPanel(controller)
        case "Key":
            from gaitstudio.ui.panels.key import KeyPanel

            return KeyPanel(controller)
        case "Path":
            from gaitstudio.ui.panels.path import PathPanel

            return PathPanel(controller)
        case "Rig":
            from gaitstudio.ui.panels.rig import RigPanel

            return RigPanel(controller)
        case "Terrain":
            from gaitstudio.ui.panels.terrain import TerrainPanel

            return TerrainPanel(controller)
    from gaitstudio.ui.window.history_panel import HistoryPanel

    return HistoryPanel(controller)
