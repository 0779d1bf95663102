"""The side panels, by title."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from PySide6.QtWidgets import QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.widgets.dialogs import plain_label


def make(place: str, *arguments: Any) -> Any:
    module, name = place.split(":")
    try:
        return getattr(import_module(f"gaitstudio.ui.{module}"), name)(*arguments)
    except (ImportError, AttributeError) as error:
        return plain_label(f"{place}: {error}", dim=True, wrap=True)


def panel_builders(controller: Controller) -> dict[str, Callable[[], QWidget]]:
    places = {
        "Unpack": "panels.unpack:UnpackPanel",
        "Step": "panels.step:StepPanel",
        "Contacts": "contacts.panel:ContactsPanel",
        "Key": "panels.key:KeyPanel",
        "Path": "panels.path:PathPanel",
        "Rig": "panels.rig:RigPanel",
        "Terrain": "panels.terrain:TerrainPanel",
        "History": "window.history_panel:HistoryPanel",
    }
    return {title: lambda place=place: make(place, controller) for title, place in places.items()}  # type: ignore[misc]
