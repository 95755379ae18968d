import pytest

from tests.visiting import Door


@pytest.fixture
def gallery(recogniser):
    return recogniser.gallery


@pytest.fixture
def open_door(recogniser, monkeypatch):
    doors = []
    yield lambda **options: doors.append(Door(recogniser, monkeypatch, **options)) or doors[-1]
    for door in doors:
        door.close()


@pytest.fixture
def five(orl):
    """Someone who is enrolled, in another photo."""
    return orl[5][1]


@pytest.fixture
def stranger(orl):
    return orl[10][0]
