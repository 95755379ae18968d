import pytest

from tests.recordings import AWKWARD_NAME, scene


@pytest.fixture(scope="session")
def faces(orl):
    """Twenty small frames, in each of which a face stands somewhere else."""
    return [scene(orl[5][n % 10], (192, 144), (55 + 4 * n, 65), scale=1) for n in range(20)]


@pytest.fixture
def folder(tmp_path):
    """A folder with spaces, accents and CJK in its name."""
    (tmp_path / AWKWARD_NAME).mkdir()
    return tmp_path / AWKWARD_NAME
