"""The choices that are remembered."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import get_args

from PyQt6.QtCore import QSignalBlocker
from PyQt6.QtGui import QWheelEvent
from PyQt6.QtWidgets import QComboBox, QDoubleSpinBox, QFrame, QLabel, QWidget

from headturn.app.gui.dialogs import ask_for_files
from headturn.app.gui.history_settings import HistorySettings
from headturn.app.gui.live.run_panel import MethodSwitch
from headturn.app.gui.sending_settings import SendingSettings
from headturn.app.gui.state.preferences import Resolution
from headturn.app.gui.state.session import Session
from headturn.app.gui.widgets import STRETCH, Segments, button, column, frame, label, row, scrolled
from headturn.core.pose import USUAL_FIELD_OF_VIEW_DEG
from headturn.pipeline.settings import FALSE_NAME_RATES, FOV_RANGE_DEG, ClassifierName

WIDTH_PX = 1200
STRANGERS = "Their times and one picture of each. They have not agreed to this, so check that you may."
ABSENCE = "Out of sight for longer ends a visit. The default is 30 s, and 3 s in a recording."
ABSENCES = {"default": "Default", "3": "3 s", "10": "10 s", "30": "30 s", "120": "2 min", "600": "10 min"}
ASK_TURN = "At a camera, count a visit only once a turn has shown a head. It stops a photo, but not a video."
DESCRIPTORS = {
    "learned": "A neural network's view of the face. By far the most accurate.",
    "texture": "Gradient histograms. Weaker, but it needs no further model.",
    "pixels": "Grey pixels, as the method was published. The weakest.",
}
ADVANCED = (
    "For researchers: the paper's method, a network of your own, other descriptors and classifiers, and "
    "plots. Turning it off puts these settings back to their defaults."
)
METHOD = "The paper's method matches grey pixels, each frame on its own. It holds until the window closes."
NETWORK = (
    "The built-in ones. An ArcFace-style ONNX file can take their place, and is calibrated at first use."
)
CLASSIFIER = "What ranks people at the face's pose. CDM is Headturn's own; the others are for comparison."
FOV = (
    "Along the picture's longer side. It corrects the angles of faces away from the centre. "
    f"Most webcams are near {USUAL_FIELD_OF_VIEW_DEG} degrees."
)


class SettingsPage(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.segments: dict[str, Segments] = {}
        self._strictness, self._descriptor, self._gallery = (_note() for _ in range(3))
        self.classifier = _ComboBox()
        self.classifier.setAccessibleName("Classifier")
        self.classifier.setMinimumWidth(180)
        self.classifier.addItems(name.upper() for name in get_args(ClassifierName))
        self.classifier.textActivated.connect(
            lambda text: session.preferences.choose(classifier=text.lower())
        )
        self.fov = _degrees_box("Field of view", *FOV_RANGE_DEG)
        self.fov.valueChanged.connect(lambda degrees: session.preferences.choose(fov_deg=degrees))
        sizes = {
            key: key.capitalize().replace("x", " \N{MULTIPLICATION SIGN} ") for key in get_args(Resolution)
        }
        self.advanced = Segments(
            "Advanced", {"off": "Off", "on": "On"}, lambda key: session.preferences.set_advanced(key == "on")
        )
        self.ask_turn = Segments(
            "Ask for a head turn",
            {"off": "Off", "on": "On"},
            lambda key: session.preferences.choose(ask_turn=key == "on"),
        )
        self.method = MethodSwitch(session)
        self.network = _note()
        self.choose_network = button("Choose…", self._choose_network)
        self.built_in = button("Use the built-in", partial(session.preferences.set_network, None))
        self._for_researchers = (
            _setting("Method", _note(METHOD), self.method),
            _setting("Descriptor", self._descriptor, self._choice("descriptor", _titled(DESCRIPTORS))),
            _setting("Network", self.network, self.built_in, self.choose_network),
            _setting("Classifier", _note(CLASSIFIER), self.classifier),
            _setting("Field of view", _note(FOV), self.fov),
        )
        self.history = HistorySettings(session.visits, self)
        self.sending = SendingSettings(session.sending)
        cards = column(
            label("Recognition", "section"),
            _card(
                _setting(
                    "Strictness", self._strictness, self._choice("strictness", _titled(FALSE_NAME_RATES))
                ),
            ),
            6,
            label("Visits", "section"),
            _card(
                _setting("History", self.history.note, self.history.days),
                _setting("Strangers in the history", _note(STRANGERS), self.history.strangers),
                _setting("Longest absence", _note(ABSENCE), self._choice("absence", ABSENCES)),
                _setting("Ask for a head turn", _note(ASK_TURN), self.ask_turn),
            ),
            6,
            label("Sending the cameras' events", "section"),
            self.sending,
            6,
            label("This computer", "section"),
            _card(
                _setting(
                    "Webcam resolution",
                    _note("More pixels find faces further away."),
                    self._choice("resolution", sizes),
                ),
                _setting(
                    "Theme",
                    _note("Follow the system, or keep to one look."),
                    self._choice("theme", {"system": "System", "light": "Light", "dark": "Dark"}),
                ),
                _setting("Gallery", self._gallery),
            ),
            6,
            label("Research", "section"),
            _card(_setting("Advanced", _note(ADVANCED), self.advanced), *self._for_researchers),
            STRETCH,
        )
        body = frame(cards)
        body.setMaximumWidth(WIDTH_PX)
        left = row(body, STRETCH, spacing=0)
        left.setStretch(0, 100)
        self.setLayout(column(label("Settings", "title"), scrolled(left), spacing=16))
        for event in (session.preferences.changed, session.engine.changed):
            event.connect(self._refresh)
        self._refresh()

    def _choice(self, name: str, options: Mapping[str, str]) -> Segments:
        choose = self._session.preferences.choose
        self.segments[name] = Segments(name.capitalize(), options, lambda key: choose(**{name: key}))
        return self.segments[name]

    def _choose_network(self) -> None:
        choose = self._session.preferences.set_network
        ask_for_files(self, "Choose a face network", "ONNX networks (*.onnx)", lambda files: choose(files[0]))

    def _refresh(self) -> None:
        session = self._session
        choices, settings = session.preferences.choices, session.preferences.settings
        descriptor = settings.descriptor or "learned"
        for name, segments in self.segments.items():
            segments.set_current(descriptor if name == "descriptor" else getattr(choices, name))
        self.ask_turn.set_current("on" if choices.ask_turn else "off")
        is_advanced = session.preferences.is_advanced
        self.advanced.set_current("on" if is_advanced else "off")
        for setting in self._for_researchers:
            setting.setVisible(is_advanced)
        with QSignalBlocker(self.fov):
            self.fov.setValue(settings.fov_deg or USUAL_FIELD_OF_VIEW_DEG)
        self.classifier.setCurrentText(settings.classifier.upper())
        one_in = round(1 / FALSE_NAME_RATES[settings.strictness])
        self._strictness.setText(
            f"Calibrated to name about 1 in {one_in:,} photos of strangers. Stricter means more unknowns."
        )
        self._descriptor.setText(DESCRIPTORS[descriptor])
        self.network.setText(f"Your own: {settings.network}" if settings.network else NETWORK)
        self.built_in.setVisible(settings.network is not None)
        self._gallery.setText(f"Names and face crops are kept in {session.directory.gallery.folder}")


class _PassingTheWheel:
    """Scrolling the page must not change the setting that comes under the pointer."""

    def wheelEvent(self, event: QWheelEvent | None) -> None:
        if event:
            event.ignore()


class _ComboBox(_PassingTheWheel, QComboBox): ...


class _SpinBox(_PassingTheWheel, QDoubleSpinBox): ...


def _degrees_box(name: str, least: float, most: float) -> QDoubleSpinBox:
    box = _SpinBox()
    box.setAccessibleName(name)
    box.setDecimals(0)
    box.setRange(least, most)
    box.setSuffix("\N{DEGREE SIGN}")
    box.setKeyboardTracking(False)  # or each digit typed would load the recogniser again
    box.setButtonSymbols(QDoubleSpinBox.ButtonSymbols.NoButtons)
    return box


def _titled(keys: Iterable[str]) -> dict[str, str]:
    return {key: key.capitalize() for key in keys}


def _note(text: str = "") -> QLabel:
    return label(text, "muted", wrap=True)


def _setting(title: str, note: QLabel, *controls: QWidget) -> QFrame:
    line = row(column(label(title, "strong"), note, spacing=3), *controls, spacing=24)
    line.setStretch(0, 1)
    return frame(line)


def _card(*settings: QFrame) -> QFrame:
    return frame(column(*settings, spacing=22, margin=18), "card")
