"""Set Headturn up in .venv and run it. Needs only Python 3.15 or newer.

python run.py                  the demo
python run.py test [ARGS...]   the tests; the arguments go to pytest
python run.py ARGS...          any headturn command, such as `gui`
"""

from __future__ import annotations  # lets an old Python get as far as the version check

import hashlib
import os
import signal
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PROGRAMS = ENVIRONMENT / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
OLDEST_PYTHON = (3, 15)


def ensure_environment() -> None:
    # An environment stops working when it is moved, and keeps the Python that made it.
    stamp, made_for = ENVIRONMENT / "headturn-created", bytes(ROOT) + b" %d.%d" % sys.version_info[:2]
    if PYTHON.exists() and stamp.exists() and stamp.read_bytes() == made_for:
        return
    print(f"Creating {ENVIRONMENT}", file=sys.stderr)
    try:
        venv.create(ENVIRONMENT, clear=True, symlinks=os.name != "nt", with_pip=True)
    except subprocess.CalledProcessError:
        sys.exit("This Python cannot create environments; on Debian or Ubuntu, install python3-venv.")
    except OSError as error:
        sys.exit(f"{ENVIRONMENT} cannot be created ({error.strerror}); use a folder that you can write to.")
    stamp.write_bytes(made_for)


def ensure_installed(*, for_tests: bool) -> None:
    stamp = ENVIRONMENT / "headturn-installed"
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes()).hexdigest().encode()
    wanted = project + (b" dev" if for_tests else b"")
    if stamp.exists() and stamp.read_bytes().startswith(wanted):
        return
    stamp.unlink(missing_ok=True)  # written last, so an interrupted install starts again
    print("Installing Headturn and its libraries", file=sys.stderr)
    install = [str(PYTHON), "-m", "pip", "install", "--editable", ".[dev]" if for_tests else "."]
    # Stdout is kept for the command's own results.
    if subprocess.run(install, cwd=ROOT, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode:
        sys.exit("The installation failed; fix what pip reports above and run this again.")
    stamp.write_bytes(wanted)


def hand_over(command: list[str]) -> None:
    """Become the command, so that signals and the exit status are its own."""
    if os.name == "nt":  # where exec would return to the prompt at once
        signal.signal(signal.SIGINT, lambda *_: None)
        sys.exit(subprocess.run(command).returncode)
    os.execv(command[0], command)


def main(arguments: list[str]) -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("Headturn needs Python 3.15 or newer; run this with a newer Python.")
    for_tests = arguments[:1] == ["test"]
    ensure_environment()
    ensure_installed(for_tests=for_tests)
    if for_tests:
        os.chdir(ROOT)
        hand_over([str(PYTHON), "-m", "pytest", *arguments[1:]])
    else:
        hand_over([str(PROGRAMS / "headturn"), *(arguments or ["demo"])])


if __name__ == "__main__":
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
