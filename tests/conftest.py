"""Fixtures for every test: isolation from the user's files, windows, and checks for what a test leaves behind."""

import gc
import threading
from functools import partial
from pathlib import Path

import pytest
from PySide6.QtCore import QCoreApplication, QEvent, Qt
from PySide6.QtWidgets import QApplication

from gaitstudio.controller.time_actions import add_time_actions
from gaitstudio.folders import HOME_VARIABLE
from gaitstudio.ui.runtime import guard_overrides

SHARED_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"
THREAD_GRACE_SECONDS = 20
WAIT_MILLISECONDS = 60_000  # only ends a test that has failed, however busy the machine is

guard_overrides()
QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_ShareOpenGLContexts)
QCoreApplication.setAttribute(Qt.ApplicationAttribute.AA_DontUseNativeDialogs)


def pytest_addoption(parser):
    parser.addoption("--monkey-steps", type=int, default=300, help="random actions in the real window")
    parser.addoption("--monkey-seed", type=int, default=1)


@pytest.fixture(scope="session")
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the third-party sample files are not in ../shared/data, beside the checkout")
    return SHARED_DATA


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """The folder for this test's settings, log and recovery files."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv(HOME_VARIABLE, str(folder))
    return folder


@pytest.fixture(autouse=True)
def _no_leaked_threads():
    before = set(threading.enumerate())
    yield
    for thread in set(threading.enumerate()) - before:
        if not isinstance(thread, threading._DummyThread):
            thread.join(THREAD_GRACE_SECONDS)
            assert not thread.is_alive(), f"the test left the thread {thread.name} running"


@pytest.fixture
def qtbot(qtbot):
    qtbot.waitUntil = partial(qtbot.waitUntil, timeout=WAIT_MILLISECONDS)
    return qtbot


@pytest.fixture
def show(qtbot, qapp):
    """Shows a widget as the window would: themed and, given its controller, with shortcuts, previews and playback."""
    from gaitstudio.ui.driver import Driver
    from gaitstudio.ui.shortcuts import Shortcuts
    from gaitstudio.ui.theme import apply_theme

    apply_theme(qapp)
    shown, controllers, before = [], [], set(QApplication.topLevelWidgets())

    def show_widget(widget, controller=None, size=None):
        shown.append(widget)
        if controller is not None:
            controllers.append(controller)
            if "edit.undo" not in controller.actions:
                add_time_actions(controller)
            Shortcuts(controller, widget)
            Driver(controller, widget)
            controller.wait()
        if size:
            widget.resize(*size)
        with qtbot.waitExposed(widget, timeout=WAIT_MILLISECONDS):
            widget.show()
        # The focus is the last of the display's own events, which must not arrive among a test's.
        with qtbot.waitActive(widget, timeout=WAIT_MILLISECONDS):
            widget.activateWindow()
        qapp.sync()
        return widget

    yield show_widget
    for controller in controllers:
        controller.close()
    for widget in shown:
        getattr(widget, "shut_down", widget.close)()
        widget.hide()
        widget.deleteLater()
    QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect(1)
    left = [widget for widget in set(QApplication.topLevelWidgets()) - before if widget.isVisible()]
    left = [widget for widget in left if widget.windowType() != Qt.WindowType.ToolTip]
    for widget in left:
        widget.close()
    assert not left, "the test left windows open"


@pytest.fixture
def window_for(show):
    """Opens the main window on a project, with its preview ready."""
    from gaitstudio.controller.controller import Controller
    from gaitstudio.ui.main_window import MainWindow

    def open_window(project=None, size=(1366, 768)):
        window = MainWindow(Controller(project))
        window.controller.wait()
        return show(window, size=size)

    return open_window
