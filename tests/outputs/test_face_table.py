import csv

import pytest

from headturn.core.rotation import Pose
from headturn.outputs.csv_files import FACE_COLUMNS, FaceTable, write_table
from headturn.sources.opening import open_source
from tests.recordings import scene, write_biwi


def test_biwis_rows_have_their_file_true_pose_and_time_and_replace_an_earlier_table(
    orl, recogniser, tmp_path
):
    folder = write_biwi(tmp_path / "01", [scene(orl[5][1])], numbers=[4], poses=[Pose(10, -5, 2)])
    write_table(tmp_path / "a.csv", FACE_COLUMNS[: FACE_COLUMNS.index("flat") + 1], [])
    source = open_source(str(folder))
    with FaceTable(tmp_path / "a.csv") as table:
        for result in recogniser.replay(source):
            table.write(result, source)
    (row,) = csv.DictReader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines())
    assert [float(row[f"true_{axis}"]) for axis in Pose._fields] == pytest.approx([10, -5, 2], abs=0.02)
    assert (row["file"], float(row["processing_ms"]) > 0) == (str(folder / "frame_00004_rgb.png"), True)
