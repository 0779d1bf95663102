import pytest

from gaitstudio.controller.controller import Controller
from gaitstudio.ui.viewport.view import Viewport
from tests.support.real_input import point_at
from tests.support.small_projects import walking_biped


@pytest.fixture
def view_of(show):
    def open_view(project, size=(720, 440)):
        controller = Controller(project)
        view = show(Viewport(controller), controller, size)
        view.setFocus()
        point_at(view)
        return view

    return open_view


@pytest.fixture
def view(view_of):
    """The sample's walk."""
    return view_of(walking_biped())


@pytest.fixture
def messages(view):
    heard = []
    view.controller.message.connect(heard.append)
    return heard
