import json
from types import SimpleNamespace

import pytest

from headturn.app.cli import main


@pytest.fixture
def evaluate(capsys):
    """Runs `headturn evaluate`. With --json, `lines` are its objects and `figures` is the last."""

    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main(["evaluate", *map(str, arguments)])
        out, err = capsys.readouterr()
        lines = [json.loads(line) for line in out.splitlines()] if "--json" in arguments else []
        figures = lines[-1] if lines else None
        return SimpleNamespace(code=ended.value.code, out=out, err=err, lines=lines, figures=figures)

    return run
