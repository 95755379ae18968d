import pytest

from headturn.gallery import Gallery


@pytest.fixture
def gallery(tmp_path):
    with Gallery(tmp_path / "people #1 %20é") as gallery:
        yield gallery
