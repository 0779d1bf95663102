import pytest

from tests.support.editor_hands import Hands


@pytest.fixture
def hands(show):
    return Hands.on(show)
