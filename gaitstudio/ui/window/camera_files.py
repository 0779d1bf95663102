"""Puts the commands on cameras into the window, with those that ask for a file."""

from functools import partial

from PySide6.QtWidgets import QWidget

from gaitstudio.controller import cameras
from gaitstudio.controller.controller import Controller
from gaitstudio.ui.widgets.listening import listen


def install(controller: Controller, window: QWidget) -> None:
    controller.actions.add(*cameras.camera_actions(controller))
    listen(window, partial(cameras.list_cut_actions, controller), controller.changed)
    cameras.list_cut_actions(controller)
