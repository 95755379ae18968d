"""Writing what is shown to the file that the command line named."""

from functools import partial

from headturn.app.gui.state.background import Background
from headturn.errors import HeadturnError
from headturn.outputs.csv_files import CsvFile, Row


class Recorder:
    def __init__(self, csv: CsvFile | None, background: Background) -> None:
        self._csv, self._background = csv, background

    def record(self, rows: list[Row]) -> None:
        """Runs on the playback's thread. A full disk ends the record, and not the show."""
        try:
            if self._csv:
                self._csv.write(rows)
        except HeadturnError as error:
            self._csv = None
            self._background.post(partial(self._background.report, error))
