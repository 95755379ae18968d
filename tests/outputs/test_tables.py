import os

import pytest

from headturn.outputs.csv_files import write_table


@pytest.mark.skipif(os.name == "nt", reason="Windows has no permission bits")
def test_a_table_that_was_made_private_stays_so_when_it_is_written_again(tmp_path):
    path = tmp_path / "visits.csv"
    write_table(path, ["name"], [["Ada"]])
    path.chmod(0o600)
    write_table(path, ["name"], [["Ben"]])
    assert (path.stat().st_mode & 0o777, path.read_text("utf-8-sig").split()) == (0o600, ["name", "Ben"])


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), ("Ada;=1+1", "Ada;'=1+1"), ("Ada; @A1", "Ada;' @A1"), ("Ada-Bo; C=3", "Ada-Bo; C=3")],
)
def test_text_starts_no_formula_whichever_separator_the_spreadsheet_expects(tmp_path, text, cell):
    write_table(tmp_path / "visits.csv", ["name", "yaw"], [[text, -5]])
    assert (tmp_path / "visits.csv").read_text("utf-8-sig").splitlines()[1] == f"{cell},-5"
