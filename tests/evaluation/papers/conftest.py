import pytest
from PIL import Image


@pytest.fixture
def lay_out(orl, tmp_path):
    """Writes three people's photos under names made by `name(person, photo)`, both counted from 1."""

    def write(name, photos=10):
        for person, paths in enumerate(list(orl.values())[:3], start=1):
            for photo in range(1, photos + 1):
                target = tmp_path / name(person, photo)
                target.parent.mkdir(parents=True, exist_ok=True)
                with Image.open(paths[(photo - 1) % len(paths)]) as image:
                    image.save(target)
        return tmp_path

    return write
