import subprocess

import pytest

import run


class Launcher:
    """run.py in an empty checkout, with creating, installing and starting recorded instead of done."""

    def __init__(self, root, monkeypatch):
        self.project = root / "pyproject.toml"
        self.project.write_text("one")
        self.pip_status = 0
        monkeypatch.chdir(root)
        monkeypatch.setattr(run, "ROOT", root)
        monkeypatch.setattr(run, "ENVIRONMENT", root / ".venv")
        monkeypatch.setattr(run.venv, "create", lambda folder, **_: folder.mkdir())
        monkeypatch.setattr(run, "PYTHON", self.project)
        monkeypatch.setattr(run.subprocess, "run", self._pip)
        monkeypatch.setattr(run, "hand_over", lambda command: setattr(self, "started", command[1:]))

    def _pip(self, command, **_):
        self.installed.append(command[-1])
        return subprocess.CompletedProcess(command, self.pip_status)

    def __call__(self, *arguments):
        self.installed = []
        run.main(list(arguments))
        return self.installed, self.started


@pytest.fixture
def launch(tmp_path, monkeypatch):
    return Launcher(tmp_path, monkeypatch)


def test_installs_once_and_again_when_the_project_changes(launch):
    assert launch() == (["."], ["demo"])
    assert launch("gui", "0") == ([], ["gui", "0"])
    launch.project.write_text("two")
    assert launch() == (["."], ["demo"])


def test_the_tests_need_the_dev_extra_which_then_serves_for_everything(launch):
    launch()
    assert launch("test", "-x") == ([".[dev]"], ["-m", "pytest", "-x"])
    assert launch("people") == ([], ["people"])
    assert launch("test") == ([], ["-m", "pytest"])


def test_a_failed_install_is_made_again(launch):
    launch()
    launch.pip_status = 1
    with pytest.raises(SystemExit, match="installation failed"):
        launch("test")
    launch.pip_status = 0
    assert launch() == (["."], ["demo"])


def test_an_environment_that_an_older_python_made_is_made_anew(launch, monkeypatch):
    launch()
    (run.ENVIRONMENT / "headturn-created").write_bytes(bytes(run.ROOT))
    made = []
    monkeypatch.setattr(run.venv, "create", lambda folder, **_: made.append(folder))
    launch()
    assert made == [run.ENVIRONMENT]
