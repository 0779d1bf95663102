import shiboken6
from PySide6.QtCore import QObject

from gaitstudio.controller.events import Event
from gaitstudio.ui.widgets.listening import listen


def test_an_emit_within_an_emit_passes_over_a_deleted_listener(qapp):
    event, owner, heard = Event(), QObject(), []
    event.connect(lambda depth: depth or event.emit(1))
    listen(owner, lambda depth: heard.append("deleted"), event)
    event.connect(heard.append)
    shiboken6.delete(owner)
    event.emit(0)
    assert heard == [1, 0]
