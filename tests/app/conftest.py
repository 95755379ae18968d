import json

import pytest

from headturn.app.cli import main


@pytest.fixture
def headturn(capsys):
    """Runs a command, and gives its exit code, its lines of output and its messages."""

    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        lines = out.splitlines()
        return stop.value.code, [json.loads(line) for line in lines] if "--json" in arguments else lines, err

    return run
