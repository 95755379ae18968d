import os
import subprocess
import sys
from pathlib import Path


def test_a_test_that_lacks_its_data_is_skipped_with_the_reason():
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "no:cacheprovider", "tests/evaluation/test_accuracy.py"],
        cwd=Path(__file__).parents[1],
        env=os.environ | {"HEADTURN_DATA": ""},
        capture_output=True,
        text=True,
    )
    assert "HEADTURN_DATA" in run.stdout
    assert "skipped" in run.stdout
    assert "deselected" not in run.stdout
