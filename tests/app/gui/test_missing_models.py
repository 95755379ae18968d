import shutil
from types import SimpleNamespace

import pytest
from PyQt6.QtWidgets import QPushButton

from headturn import Settings
from headturn.models import store
from headturn.models.face_networks import SFACE_NETWORK
from headturn.models.installing import install_models
from headturn.models.store import BLAZEFACE, LANDMARKS, SFACE, YUNET, model_path


@pytest.fixture
def downloads(tmp_path, monkeypatch):
    """The folder where OpenCV's two models lie, not installed."""
    for name, models in ("downloads", (SFACE, YUNET)), ("models", (LANDMARKS, BLAZEFACE)):
        (tmp_path / name).mkdir()
        for model in models:
            shutil.copy(model_path(model), tmp_path / name)
    monkeypatch.setenv("HEADTURN_MODELS", str(tmp_path / "models"))
    monkeypatch.setattr("headturn.pipeline.fallback.BUILT_IN", [SFACE_NETWORK])
    monkeypatch.setattr("headturn.models.store._spare_folder", lambda: tmp_path / "models")
    return tmp_path / "downloads"


def banners(user):
    return [banner for banner in user.window.banners.values() if banner.isVisible()]


def link(user, text):
    user.wait(lambda: banners(user))
    return next(b for b in banners(user)[0].findChildren(QPushButton) if b.text() == text and b.isVisible())


def wait_until_whole(user):
    user.wait(lambda: (ready := user.session.engine.recogniser) and not ready.fallback)
    assert user.session.engine.recogniser.descriptor.name == "learned"
    assert not banners(user)


def test_one_plain_banner_stays_one_through_failures_until_a_download_works(launch, downloads, monkeypatch):
    user = launch(demo=True)
    assert all(words in user.banner("engine") for words in ("SFace", "YuNet", "the demo"))
    user.click(link(user, "Download"))
    user.wait(lambda: "The download failed" in user.banner("engine"))
    assert (len(banners(user)), "`" in user.banner("engine")) == (1, False)
    (downloads / "broken.onnx").touch()
    user.drop(downloads / "broken.onnx")
    user.wait(lambda: "is not a model" in user.banner("engine"))
    assert len(banners(user)) == 1
    user.click(link(user, "Leave the demo"))
    user.wait(lambda: user.session.engine.recogniser and not user.session.demo.is_on)
    monkeypatch.setattr(
        store, "fetch_from_publisher", lambda _, name, *__, **___: (downloads / name).read_bytes()
    )
    user.click(link(user, "Download"))
    wait_until_whole(user)


def test_enrolment_leads_to_the_camera_until_the_models_are_dropped(launch, downloads):
    user = launch()
    page = user.window.enrol.drop

    def leading_buttons():
        shown = (button for button in page.findChildren(QPushButton) if not button.isHidden())
        return [button.text().strip() for button in shown if button.property("role") == "primary"]

    assert "seldom be recognised" in page.text.text()
    assert leading_buttons() == ["Use the camera"]
    user.drop(downloads)
    wait_until_whole(user)
    assert leading_buttons() == ["Choose a photo"]


def test_a_missing_yunet_alone_is_mentioned_and_can_be_chosen(launch, downloads):
    install_models([downloads / SFACE.file_name])
    user = launch()
    assert ("YuNet" in user.banner("engine"), "SFace" in user.banner("engine")) == (True, False)
    user.choose_file(
        SimpleNamespace(trigger=link(user, "Choose the files…").click), downloads / YUNET.file_name
    )
    wait_until_whole(user)


def test_models_installed_from_elsewhere_are_taken_up_without_a_restart(launch, downloads):
    user = launch()
    install_models([downloads])
    wait_until_whole(user)


def test_a_model_that_cannot_be_done_without_gets_the_same_fixes(launch, downloads):
    user = launch(settings=Settings("learned"), ready=False)
    assert (SFACE.file_name in user.banner("engine"), "`" in user.banner("engine")) == (True, False)
    user.drop(*downloads.iterdir())
    wait_until_whole(user)
