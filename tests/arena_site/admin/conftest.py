import pytest

from tests import league


@pytest.fixture
def chess(db):
    for name in ("Ann", "Bob", "Cat", "Dan"):
        league.player(name)
    return league.category("chess")
