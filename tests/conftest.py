"""Gives every test the models and real faces, and keeps it away from the user's files and the hub."""

import os
import shutil
import threading
from pathlib import Path

import pytest
from PyQt6.QtCore import QSettings

from headturn.models.demo_photos import orl_photos
from headturn.models.face_networks import SFACE_NETWORK
from headturn.models.registry import MBF, MFN
from headturn.models.store import find_model
from headturn.pipeline.loading import load_descriptor, load_finder
from headturn.pipeline.recogniser import Recogniser
from scripts.fetch_test_models import CHECKOUT_CACHE, fetch_test_models
from tests.faces import ENROLLED, name_of

THREAD_GRACE_S = 2
PROGRAMS_BY_MARKER = {"kinect": "fakenect", "strace": "strace", "rtsp": "mediamtx"}


def pytest_configure(config):
    # Set before collection, because libraries read some of these as they are imported.
    os.environ.update(
        QT_QPA_PLATFORM="offscreen",
        HF_HUB_OFFLINE="1",
        HEADTURN_ZOO="",
        HEADTURN_ESPRESSIF="",
        XDG_CACHE_HOME=str(CHECKOUT_CACHE),
        WIN_PD_OVERRIDE_LOCAL_APPDATA=str(CHECKOUT_CACHE),
    )


def pytest_runtest_setup(item):
    if item.get_closest_marker("data") and not os.environ.get("HEADTURN_DATA"):
        pytest.skip("needs the public data sets, in the folder that HEADTURN_DATA names")
    for marker, program in PROGRAMS_BY_MARKER.items():
        if item.get_closest_marker(marker) and not shutil.which(program):
            pytest.skip(f"needs {program} on PATH")


@pytest.fixture(scope="session")
def orl():
    """Real faces: {person number: the paths of their ten 92x112 grey photos}, for 13 people."""
    return orl_photos()


@pytest.fixture(scope="session")
def data():
    """The folder of public data sets, for tests marked `data`."""
    return Path(os.environ["HEADTURN_DATA"])


@pytest.fixture
def espressif():
    """Skips a test that needs MBF and MFN, which only their maker and the data sets' folder hold."""
    if not (find_model(MBF) and find_model(MFN)):
        pytest.skip("needs Espressif's two networks, in networks/ of the folder that HEADTURN_DATA names")


@pytest.fixture(scope="session")
def finder(_models_and_session_folders):
    return load_finder(descriptor=load_descriptor("learned"))


@pytest.fixture(scope="session")
def _enrolled_once(_models_and_session_folders, tmp_path_factory, orl):
    folder = tmp_path_factory.mktemp("enrolled")
    with Recogniser(folder) as recogniser:
        for number in ENROLLED:
            recogniser.enrol(name_of(number), orl[number][0])
    return folder


@pytest.fixture
def enrolled_gallery(_enrolled_once, tmp_path):
    """The folder of a gallery of its own, with the first photo of everyone in ENROLLED."""
    return shutil.copytree(_enrolled_once, tmp_path / "enrolled")


@pytest.fixture
def recogniser(enrolled_gallery):
    with Recogniser(enrolled_gallery) as opened:
        yield opened


def use_private_folders(patch, home):
    patch.setenv("HEADTURN_GALLERY", str(home / "gallery"))
    patch.setenv("HEADTURN_CERTIFICATES", str(home / "certificates"))
    patch.setenv("XDG_DATA_HOME", str(home / "data"))
    patch.setenv("XDG_CONFIG_HOME", str(home / "settings"))
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    for settings_format in (QSettings.Format.IniFormat, QSettings.Format.NativeFormat):
        QSettings.setPath(settings_format, QSettings.Scope.UserScope, str(home / "settings"))


@pytest.fixture(scope="session", autouse=True)
def _models_and_session_folders(tmp_path_factory, orl):
    """Covers fixtures that outlive a test. Downloads come first, while pip still finds its settings."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("HEADTURN_MODELS", str(fetch_test_models()))
        if not find_model(MBF):  # or else every window would carry a banner
            patch.setattr("headturn.pipeline.fallback.BUILT_IN", [SFACE_NETWORK])
        use_private_folders(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def _fresh_folders(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        use_private_folders(patch, tmp_path_factory.mktemp("home"))
        yield


@pytest.fixture(autouse=True)
def _no_thread_left():
    before = set(threading.enumerate())
    yield
    # Python lists a Qt or native thread for ever, as a dummy, once it has run any Python code.
    started = [t for t in set(threading.enumerate()) - before if not isinstance(t, threading._DummyThread)]
    for thread in started:
        thread.join(THREAD_GRACE_S)
    running = [thread.name for thread in started if thread.is_alive()]
    assert not running, f"The test left threads running: {running}"
