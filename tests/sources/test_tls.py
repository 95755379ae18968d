import hashlib
import ssl
from datetime import UTC, datetime

import pytest
import trustme
from typer.testing import CliRunner

from headturn.app.cli import app
from headturn.errors import HeadturnError
from headturn.sources.opening import open_source
from tests.recordings import MjpegCamera, jpeg
from tests.sources.checks import shows_a_face

AUTHORITY = trustme.CA()


def showing(issued):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    issued.configure_cert(context)
    return context


@pytest.fixture
def camera(faces):
    """Its certificate is made out to another name than its address, as cameras' own are."""
    return MjpegCamera([jpeg(faces[0])], login="ada:secret", tls=showing(AUTHORITY.issue_cert("cam.example")))


def first_frame(camera):
    with open_source(camera.url) as source:
        return next(source.frames())


def assert_refused(camera):
    camera.logins.clear()
    with pytest.raises(HeadturnError, match=f"not trusted.*headturn trust https://127.0.0.1:{camera.port}'"):
        first_frame(camera)
    assert not camera.logins


def trust(camera, *options, answer=""):
    return CliRunner().invoke(app, ["trust", camera.url, *options], input=answer)


def test_the_systems_authorities_count_but_only_for_the_right_name(camera, faces, tmp_path, monkeypatch):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "authorities.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "authorities.pem"))
    with camera:
        assert_refused(camera)
    camera.tls = showing(AUTHORITY.issue_cert("127.0.0.1"))
    with camera:
        assert shows_a_face(first_frame(camera), faces)


def test_authorities_that_are_kept_only_as_a_folder_count(faces, tmp_path, monkeypatch):
    AUTHORITY.cert_pem.write_to_path(tmp_path / "0123abcd.0")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "absent.pem"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path))
    with MjpegCamera(
        [jpeg(faces[0])], login="ada:a[b", tls=showing(AUTHORITY.issue_cert("127.0.0.1"))
    ) as camera:
        assert shows_a_face(first_frame(camera), faces)


def test_a_cameras_own_certificate_counts_from_a_yes_until_it_is_forgotten(camera, faces):
    with camera:
        assert trust(camera, answer="n\n").exit_code == 1
        assert_refused(camera)
        asked = trust(camera, answer="y\n")
        assert (asked.exit_code, "secret" in asked.output, camera.logins) == (0, False, [])
        assert shows_a_face(first_frame(camera), faces)
        assert trust(camera, "--forget").exit_code == 0
        assert_refused(camera)


def test_trust_holds_for_one_certificate_on_one_server(camera):
    with camera, MjpegCamera(camera.jpegs, tls=camera.tls) as neighbour:
        trust(camera, answer="y\n")
        assert_refused(neighbour)
    camera.tls = showing(AUTHORITY.issue_cert("cam.example"))
    with camera:
        assert_refused(camera)


def test_a_given_fingerprint_must_match(camera, faces):
    with camera:
        assert "not the fingerprint" in str(trust(camera, "--fingerprint", "00").exception)
        assert_refused(camera)
        shown = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate(("127.0.0.1", camera.port)))
        assert trust(camera, "--fingerprint", hashlib.sha256(shown).hexdigest()).exit_code == 0
        assert shows_a_face(first_frame(camera), faces)


def test_what_cannot_be_trusted_is_explained(camera):
    camera.tls = showing(AUTHORITY.issue_cert("cam.example", not_after=datetime(2020, 1, 1, tzinfo=UTC)))
    with camera:
        assert "has expired" in str(trust(camera).exception)
    camera.tls = showing(AUTHORITY.issue_cert("admin@cam.example", common_name="192.168.1.64"))
    with camera:
        assert "no name that can be checked" in str(trust(camera).exception)
    assert "does not answer" in str(trust(camera).exception)
    assert "No certificate" in str(trust(camera, "--forget").exception)
    camera.tls = None
    assert trust(camera).exit_code == 2


def test_a_certificate_that_cannot_be_saved_is_explained(camera, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("HEADTURN_CERTIFICATES", str(tmp_path / "file"))
    with camera:
        assert "cannot be written" in str(trust(camera, answer="y\n").exception)
