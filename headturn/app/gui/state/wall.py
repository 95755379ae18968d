"""The cameras that the window watches, through the same `Watch` as the command of that name."""

import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from psygnal import Signal

from headturn.app.gui.state.engine import Engine
from headturn.app.gui.state.notices import Notice, Notices, Topic
from headturn.app.gui.state.preferences import Preferences
from headturn.app.gui.state.sending import Sending
from headturn.app.gui.state.visits import Visits
from headturn.app.gui.state.work import Polls, Worker
from headturn.pipeline.cameras.areas import Area
from headturn.pipeline.cameras.feed import Feed
from headturn.pipeline.cameras.health import HealthEvent
from headturn.pipeline.cameras.saved import Camera, Cameras
from headturn.pipeline.cameras.watch import Watch
from headturn.pipeline.results import FrameResult

CALM_S = 30.0  # a banner that came and went with each busy moment would keep moving the pictures


class Wall:
    """All the saved cameras or none of them, and at most one that is not saved."""

    changed = Signal()

    def __init__(
        self,
        engine: Engine,
        visits: Visits,
        preferences: Preferences,
        sending: Sending,
        worker: Worker,
        notices: Notices,
    ) -> None:
        self.store = Cameras(visits.log.gallery.folder)
        self.saved: list[Camera] = []
        self.feeds: list[Feed] = []
        self.watches_saved = False
        self.unsaved = ""  # its address, which may hold a password
        self.on_result: Callable[[Feed, FrameResult], object] | None = None  # called on the feed's thread
        self._engine, self._visits, self._preferences = engine, visits, preferences
        self._sending, self._worker, self._notices = sending, worker, notices
        self._listing = Polls(worker)
        self._announcer = Worker(worker.background, "events", 2)  # the last gallery's may be slow to end
        self._watch: Watch | None = None
        self._chosen: Camera | None = None
        self._seen: object = None
        self._told: dict[Topic, str] = {}
        self._was_slow_s = 0.0
        engine.changed.connect(self._set_options)
        preferences.changed.connect(self._set_options)

    @property
    def is_on(self) -> bool:
        return bool(self.unsaved or (self.watches_saved and self.saved))

    @property
    def enlarged(self) -> Feed | None:
        """The one that was chosen, or the only one."""
        if len(self.feeds) == 1:
            return self.feeds[0]
        return next((feed for feed in self.feeds if _is_same(feed.camera, self._chosen)), None)

    def open(self, folder: Path) -> None:
        """Cameras belong to a gallery. Call it once `Visits` has opened that gallery too."""
        self._end_watch()
        self._listing.discard()
        self.store, self.saved = Cameras(folder), []
        self._chosen = None
        self.drop_unsaved()  # saved ones that the demo interrupted come back after it
        self.list_saved()

    def show(self, camera: Camera | None = None) -> None:
        """Watch a camera and enlarge it. With none, show all that are saved."""
        self._chosen = camera
        if camera and camera.id is None:
            self._follow(self.watches_saved, camera.address)
        else:
            self._follow(True, self.unsaved)

    def drop_unsaved(self) -> None:
        self._follow(self.watches_saved, "")

    def stop(self) -> None:
        self._chosen = None
        self._follow(False, "")

    def retry(self, feed: Feed) -> None:
        if self._watch:
            self._watch.retry(feed)

    def save(self, camera: Camera, name: str, done: Callable[[Camera], object]) -> None:
        self._edit(partial(self.store.add, name, camera.address), done)

    def remove(self, name: str) -> None:
        self._edit(partial(self.store.remove, name), lambda _: self._notices.confirm(f"Removed {name}."))

    def ignore(self, camera: Camera, areas: Iterable[Area]) -> None:
        self._edit(partial(self.store.change, camera.title, ignore=list(areas)))

    def list_saved(self) -> None:
        self._listing.submit(self.store.all, self._adopt)

    def update(self) -> None:
        """Take in what the watch's threads have done since the last tick."""
        self.feeds = [
            feed
            for feed in (self._watch.feeds if self._watch else ())
            if (self.watches_saved if feed.camera.id else feed.camera.address == self.unsaved)
        ]
        self._warn_of_trouble()
        seen = [(feed, feed.camera, feed.source) for feed in self.feeds], self.saved, self._chosen, self.is_on
        if seen != self._seen:
            self._seen = seen
            self.changed.emit()

    def close(self) -> None:
        self._end_watch()
        self._announcer.close()

    def _follow(self, watches_saved: bool, unsaved: str) -> None:
        self.watches_saved, self.unsaved = watches_saved, unsaved
        if self._watch:
            self._watch.follow([unsaved] if unsaved else [], all_saved=watches_saved)
        self.update()

    def _set_options(self) -> None:
        recogniser, choices = self._engine.recogniser, self._preferences.choices
        if self._watch is None and recogniser:
            self._watch = Watch(recogniser, [], realtime=True, log=self._visits.log)
            self._announcer.submit(partial(self._announce, self._watch))
        if self._watch:
            options = self._watch.options
            options.recogniser, options.on_result = recogniser, self.on_result
            options.ask_turn, options.absence_s = choices.ask_turn, choices.absence_s
            options.resolution_wh = choices.resolution_wh
            self._follow(self.watches_saved, self.unsaved)

    def _end_watch(self) -> None:
        if self._watch:
            self._watch.stop()
            self._watch = None

    def _announce(self, watch: Watch) -> None:
        with self._sending.of(watch) as senders:
            for event in watch.events():
                senders.announce(event)
                if isinstance(event, HealthEvent) and event.kind == "online":
                    text = f"{event.camera or event.source} is online again."
                    self._worker.background.post(partial(self._notices.mention, text))

    def _warn_of_trouble(self) -> None:
        """On every page. Each is told once, so that its banner stays dismissed."""
        offline = [feed.camera.title for feed in self.feeds if feed.is_online is False]
        self._tell(
            "offline", f"Offline: {', '.join(offline)}. Nobody who comes there is seen." * bool(offline)
        )
        slow = [
            (feed.source, feed.camera.title) for feed in self.feeds if feed.source and feed.source.warning
        ]
        if slow:
            (source, title), self._was_slow_s = slow[0], time.monotonic()
            self._tell("slow", self._told.get("slow") or source.warning.replace(source.label, title))
        elif not self.feeds or time.monotonic() - self._was_slow_s > CALM_S:
            self._tell("slow", "")

    def _tell(self, topic: Topic, text: str) -> None:
        if text != self._told.get(topic, ""):
            self._told[topic] = text
            notice = Notice(text, "warning" if topic == "offline" else "info")
            self._notices.show(topic, notice) if text else self._notices.dismiss(topic)

    def _edit(self, work: Callable[[], Camera], done: Callable[[Camera], object] = lambda _: None) -> None:
        self._worker.submit(work, done)
        self.list_saved()

    def _adopt(self, saved: list[Camera]) -> None:
        self.saved = saved
        self.update()


def _is_same(camera: Camera, other: Camera | None) -> bool:
    """A saved camera stays itself through a change of address, and an unsaved one through being saved."""
    return other is not None and (camera.id == other.id if other.id else camera.address == other.address)
