"""Who is in a set of videos and photos: by face, with their files and times."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PyQt6.QtCore import QModelIndex, QSize, Qt
from PyQt6.QtGui import QAction, QIcon
from PyQt6.QtWidgets import QBoxLayout, QCheckBox, QHeaderView, QMenu, QPushButton, QStackedWidget, QWidget

from headturn.app.gui import dialogs
from headturn.app.gui.images import face_pixmap
from headturn.app.gui.placeholder import Placeholder
from headturn.app.gui.state.findings import Findings
from headturn.app.gui.state.session import Session
from headturn.app.gui.state.thumbnails import thumbnail_in
from headturn.app.gui.visitor_table import FACE_PX, Line, VisitorTable
from headturn.app.gui.widgets import (
    STRETCH,
    action,
    button,
    column,
    frame,
    label,
    plain_caption,
    row,
    scrolled,
)
from headturn.gallery.history.records import Stranger
from headturn.outputs.visit_tables import duration_text, moment_text
from headturn.pipeline.enrolment.outcomes import Enrolled
from headturn.pipeline.hindsight.tracks import Stretch, Visitor
from headturn.pipeline.recogniser import Recogniser
from headturn.plurals import count_of
from headturn.sources.photo_folders import is_video

EVERYONE = -1  # nobody's id
MEDIA = f"Videos and photos ({dialogs.VIDEOS.partition('(')[2][:-1]} {dialogs.PHOTOS.partition('(')[2]}"
HIDDEN_PHOTOS = "Photos (*.jpg *.png *.heic *.webp)"
MOST_TICKS_IN_VIEW = 6


class FilesPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self.findings = session, Findings(session)
        self._listed: list[Stretch] = []
        self.people, self.stretches = (
            VisitorTable(session, "People", self._enrol),
            VisitorTable(session, "Files"),
        )
        _set_columns(self.people, "Who", "Seen in")
        _set_columns(self.stretches, "File", "From", "To")
        self.summary = label(role="muted", wrap=True)
        self.placeholder = Placeholder(
            button("Choose a folder", self.ask_for_folder, "folder", "primary"),
            button("Choose files", self.ask_for_files, "film"),
            role="drop",
        )
        self.export_table = action(self, "Everyone's &times, as CSV…", self._export_table)
        self.export_clip = action(self, "The chosen person's &clip…", self._export_clip)
        self.export_subtitles = action(self, "&Subtitles for the chosen video…", self._export_subtitles)
        hide_faces = action(self.stretches, "&Hide faces in this file…", self._hide_in_chosen)
        self.stretches.addAction(self.export_subtitles)
        self.stretches.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        self.hide_button = button("Hide faces", hide_faces.trigger, "face")
        self._export = _menu_button(
            "Export", "export", self.export_table, self.export_clip, self.export_subtitles
        )
        opening = action(self, "A &folder…", self.ask_for_folder), action(self, "F&iles…", self.ask_for_files)
        tables = row(*(frame(column(table, margin=8), "card") for table in (self.people, self.stretches)))
        tables.setStretch(0, 4)
        tables.setStretch(1, 5)
        self._stack = QStackedWidget()
        self._stack.addWidget(self.placeholder)
        self._stack.addWidget(frame(tables))
        top = row(label("Files", "title"), 12, self.summary, _menu_button("Open", "folder", *opening))
        top.setStretch(2, 1)
        foot = row(self.people.name_button, STRETCH, self.hide_button, self._export)
        self.setLayout(page := column(top, self._stack, foot, spacing=12))
        page.setStretchFactor(self._stack, 1)

        self.people.chosen_changed.connect(self._show_stretches)
        self.stretches.chosen_changed.connect(self._enable_exports)
        self.stretches.clicked.connect(self._play)
        self.stretches.activated.connect(self._play)
        self.findings.changed.connect(self._show_people)
        session.visits.changed.connect(self.findings.refresh)  # as after naming a stranger
        self._show_people()

    def open(self, paths: Sequence[Path]) -> None:
        self.findings.open(paths)

    def ask_for_folder(self) -> None:
        dialogs.ask_for_folder(self, "Find people in a folder", lambda folder: self.open([folder]))

    def ask_for_files(self) -> None:
        dialogs.ask_for_files(self, "Find people in videos and photos", MEDIA, self.open, several=True)

    def hide_faces(self, source: Path) -> None:
        """Ask who stays visible, and then where the copy goes."""
        findings = self.findings
        found = {
            each.name: each.visitor for each in findings.stretches if each.file == str(source) and each.name
        }
        was_read = findings.scan and source in findings.scan.files and not findings.is_reading
        everyone = {person.name: person.id for person in self._session.directory.search()}
        people = found if was_read and not findings.was_stopped else everyone

        def ask_where(keep: list[str]) -> None:
            kinds, suffix = (dialogs.ANNOTATED, "mp4") if is_video(source) else (HIDDEN_PHOTOS, "jpg")
            save = partial(findings.hide, source, keep)
            dialogs.ask_where_to_save(self, "Save the copy", kinds, f"{source.stem} hidden.{suffix}", save)

        crops = {name: findings.crop_of(visitor) for name, visitor in people.items()}
        WhoStaysVisible(self.window() or self, source, crops, ask_where)

    def _show_people(self) -> None:
        findings, theirs = self.findings, defaultdict[Visitor, list[Stretch]](list)
        for stretch in findings.stretches:
            theirs[stretch.visitor].append(stretch)
        # Names come first, and then whoever is seen most.
        ranked = sorted(theirs.values(), key=lambda own: (not own[0].name, -len(own), -_seconds(own)))
        lines = [
            Line(own[0].visitor, (own[0].who, _amount(own)), findings.crop_of(own[0].visitor))
            for own in ranked
        ]
        everyone = Line(
            EVERYONE, ("Everyone", count_of(len({each.file for each in findings.stretches}), "file"))
        )
        self.people.show_lines([everyone, *lines] if lines else [])
        self._stack.setCurrentIndex(bool(lines))
        for part in (self.people.name_button, self._export):
            part.setVisible(bool(lines))
        self._describe(named=sum(bool(own[0].name) for own in ranked), people=len(ranked))
        self._show_stretches()

    def _describe(self, *, named: int, people: int) -> None:
        findings = self.findings
        files = count_of(len(findings.scan.files), "file") if findings.scan else "the files"
        so_far = " so far" if findings.is_reading else ", until it was stopped" * findings.was_stopped
        counts = f"{named} named and {count_of(people - named, 'stranger')}"
        self.summary.setText(f"{counts} in {files}{so_far}. Click a file to play it there." if people else "")
        if findings.is_reading:
            self.placeholder.say("search", f"Reading {files}", "People are listed as they are found.")
        elif findings.paths:
            self.placeholder.say("search", f"Nobody was found in {files}{so_far}", "Drop others here.")
        else:
            text = "Drop a folder or several files here. Nothing is saved unless you ask."
            self.placeholder.say("folder", "Who is in your videos and photos?", text)

    def _show_stretches(self) -> None:
        visitor, stretches = self._chosen_visitor, self.findings.stretches
        self._listed = [stretch for stretch in stretches if visitor in (None, stretch.visitor)]
        namesakes = Counter(Path(file).name for file in {stretch.file for stretch in stretches})

        def line(stretch: Stretch) -> Line:
            file = Path(stretch.file)
            name = file.name if namesakes[file.name] == 1 else str(Path(*file.parts[-2:]))
            times = ("" if at is None else moment_text(at, live=False) for at in (stretch.start, stretch.end))
            cells = (name if visitor else f"{name} · {stretch.who}", *times)
            crop = self.findings.crop_of(stretch.visitor)
            return Line(stretch.visitor, cells, crop, start=hash(replace(stretch, end=None)))

        self.stretches.show_lines(list(map(line, self._listed)))
        self._enable_exports()

    @property
    def _chosen_visitor(self) -> Visitor | None:
        line = self.people.chosen
        return line.visitor if line and line.visitor != EVERYONE else None

    @property
    def _chosen_file(self) -> Path | None:
        """That of the chosen line, or else the only one that is listed."""
        chosen = [self._listed[index.row()] for index in self.stretches.selectedIndexes()] or self._listed
        files = {stretch.file for stretch in chosen}
        return Path(files.pop()) if len(files) == 1 else None

    def _enable_exports(self) -> None:
        videos = {stretch.file for stretch in self._listed if stretch.start is not None}
        self.export_clip.setEnabled(bool(self._chosen_visitor and videos))
        self.export_subtitles.setEnabled(str(self._chosen_file) in videos)

    def _play(self, index: QModelIndex) -> None:
        stretch = self._listed[index.row()]
        self._session.open(str(Path(stretch.file).absolute()), at_s=stretch.start or 0)

    def _enrol(self, line: Line, recogniser: Recogniser, name: str, force: bool) -> Enrolled:
        assert self.findings.scan is not None
        assert isinstance(line.visitor, Stranger)
        return self.findings.scan.hindsight.name(recogniser, line.visitor, name, force=force)

    def _hide_in_chosen(self) -> None:
        if file := self._chosen_file:
            self.hide_faces(file)
        else:
            dialogs.ask_for_files(self, "Hide faces in", MEDIA, lambda files: self.hide_faces(files[0]))

    def _export_table(self) -> None:
        dialogs.ask_where_to_save(
            self, "Export times", dialogs.TABLES, "people.csv", self.findings.export_table
        )

    def _export_clip(self) -> None:
        if visitor := self._chosen_visitor:
            save = partial(self.findings.export_clip, visitor)
            name = self._listed[0].who.replace("/", " ")
            dialogs.ask_where_to_save(self, "Save the clip", dialogs.ANNOTATED, f"{name}.mp4", save)

    def _export_subtitles(self) -> None:
        if video := self._chosen_file:
            save, beside = partial(self.findings.export_subtitles, video), video.with_suffix(".srt")
            dialogs.ask_where_to_save(self, "Save subtitles", "Subtitles (*.srt)", str(beside), save)


class WhoStaysVisible(dialogs.Question):
    """crops: a face, if there is one, for each name that can be ticked."""

    def __init__(
        self,
        parent: QWidget,
        source: Path,
        crops: dict[str, bytes | None],
        chosen: Callable[[list[str]], object],
    ) -> None:
        def answered(_: str) -> None:
            chosen([name for name, tick in self.ticks.items() if tick.isChecked()])

        who = "Tick who stays visible; everyone else is hidden." if crops else "Everyone is hidden."
        text = f"{who} To keep a stranger, name them first. Voices and bodies stay as they are."
        super().__init__(parent, f"Hide faces in {source.name}", text, "Save a copy…", answered)
        self.ticks = {name: QCheckBox(plain_caption(name)) for name in crops}
        for name, crop in crops.items():
            self.ticks[name].setFixedHeight(FACE_PX + 4)
            if crop:
                self.ticks[name].setIcon(QIcon(face_pixmap(thumbnail_in(crop), FACE_PX)))
                self.ticks[name].setIconSize(QSize(FACE_PX, FACE_PX))
        ticks = scrolled(column(*self.ticks.values(), spacing=0))
        ticks.setFixedHeight((FACE_PX + 4) * min(len(crops), MOST_TICKS_IN_VIEW))
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.insertWidget(layout.indexOf(self.entry), ticks)
        ticks.show()  # the dialog is open already, and a hidden part would get no room
        self.setFixedHeight(layout.totalHeightForWidth(self.width()))


def _set_columns(table: VisitorTable, *headings: str) -> None:
    """The first takes whatever room the others leave."""
    table.set_columns(dict.fromkeys(headings, 0))
    table.setTextElideMode(Qt.TextElideMode.ElideMiddle)
    if (header := table.header()) is not None:
        header.setStretchLastSection(False)
        header.setResizeContentsPrecision(0)  # only the lines on screen
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)


def _menu_button(text: str, icon_name: str, *actions: QAction) -> QPushButton:
    made = button(f"{text}    ", lambda: None, icon_name)
    made.setAccessibleName(text)
    made.setMenu(menu := QMenu(made))
    menu.addActions(actions)
    return made


def _seconds(stretches: list[Stretch]) -> float:
    return sum(stretch.seconds for stretch in stretches)


def _amount(stretches: list[Stretch]) -> str:
    files = count_of(len({stretch.file for stretch in stretches}), "file")
    return f"{files}, {duration_text(seconds)}" if (seconds := _seconds(stretches)) else files
