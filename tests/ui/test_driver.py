"""The worker's thread and the window's, where they meet."""

import threading
import time

import shiboken6
from PySide6.QtWidgets import QApplication, QWidget

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.driver import Driver


def test_a_window_may_be_deleted_while_its_worker_wakes_it(qtbot, monkeypatch):
    """Emitting from the window's own object crashed the process here."""
    controller, done, collected = Controller(), threading.Event(), []
    monkeypatch.setattr(controller, "collect", lambda: collected.append(threading.current_thread()))

    def work():
        while not done.is_set():
            controller.recompute.wake()

    worker = threading.Thread(target=work)
    worker.start()
    try:
        for _ in range(40):
            Driver(controller, widget := QWidget())
            time.sleep(0.0002)
            shiboken6.delete(widget)
    finally:
        done.set()
        worker.join()
    QApplication.processEvents()
    assert not collected
    qtbot.addWidget(widget := QWidget())
    Driver(controller, widget)
    QApplication.processEvents()
    assert collected == [threading.main_thread()]


def test_the_worker_starts_only_once_the_window_has_repainted(qtbot, monkeypatch):
    monkeypatch.setattr("gaitstudio.controller.recompute.MAX_PAUSE_SECONDS", 60)
    controller, order = Controller(), []

    class Painted(QWidget):
        def paintEvent(self, event):
            time.sleep(0.05)  # time enough for a worker that does not wait
            order.append("paint")

    qtbot.addWidget(widget := Painted())
    with qtbot.waitExposed(widget):
        widget.show()
    Driver(controller, widget)
    QApplication.processEvents()
    order.clear()
    controller.recompute.request(lambda _: order.append("work"), interrupt=True)
    widget.update()
    qtbot.waitUntil(lambda: "work" in order, timeout=30_000)
    assert order[0] == "paint"
