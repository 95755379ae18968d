import pytest

from headturn.gallery import Gallery
from tests.visiting import enrol


@pytest.fixture
def gallery():
    return Gallery()


@pytest.fixture
def ada(gallery):
    return enrol(gallery, "Ada")[0]
