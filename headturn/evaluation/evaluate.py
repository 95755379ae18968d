"""Choosing the protocol for a data set and a method, and running it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast, get_args

from headturn.errors import HeadturnError
from headturn.evaluation.aflw2000 import evaluate_aflw2000
from headturn.evaluation.aflw2000_files import read_aflw2000
from headturn.evaluation.biwi import evaluate_biwi, find_sequences
from headturn.evaluation.findings import Figures, Findings, versions
from headturn.evaluation.papers import datasets, protocols
from headturn.evaluation.photo_sets import evaluate_photos
from headturn.evaluation.splits import read_split
from headturn.models.store import Progress
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.settings import ClassifierName, Settings

DATASETS = ("pointing04", "cfp", "lfw", "biwi", "aflw2000", *datasets.DATASETS)
METHODS = ("cdm", "paper", *protocols.METHODS)


@dataclass(frozen=True)
class Experiment:
    """Making one checks that the choices fit together."""

    dataset: str
    method: str
    settings: Settings
    train: int | None = None

    def __post_init__(self) -> None:
        for kind, value, choices in ("data set", self.dataset, DATASETS), ("method", self.method, METHODS):
            if value not in choices:
                raise HeadturnError(f"There is no {kind} '{value}'; choose one of {', '.join(choices)}.")
        if self.follows_a_paper:
            return
        if self.dataset == "aflw2000" and self.method != "cdm":
            raise HeadturnError("aflw2000 measures pose, which no method changes; leave the method out.")
        if self.dataset == "pie":
            raise HeadturnError("PIE holds no photos to find faces in; choose a paper's method, such as crc.")
        if self.method == "paper":
            return
        if self.method not in get_args(ClassifierName):
            raise HeadturnError(
                f"{self.method} cannot classify a pose's block; choose another method for {self.dataset}."
            )
        if len({self.method, self.settings.classifier} - {"cdm"}) > 1:
            raise HeadturnError("The method and the classifier differ; give only one of them.")

    @property
    def follows_a_paper(self) -> bool:
        """If so, whole photos are classified, and the product's settings play no part."""
        return self.method in protocols.METHODS and self.dataset in datasets.DATASETS

    def run(
        self,
        folder: Path,
        progress: Progress | None = None,
        on_frame: Callable[[Figures], None] | None = None,
    ) -> Findings:
        if self.follows_a_paper:
            result = protocols.run_protocol(self.dataset, folder, self.method, self.train)
            return Findings(asdict(result) | {"versions": versions()})
        if self.dataset == "aflw2000":
            labelled = read_aflw2000(folder)
            with _own_recogniser(self.settings, progress) as recogniser:
                return self._labelled(evaluate_aflw2000(recogniser.finder, labelled, progress))
        settings, train = self.settings, self.train or 1
        if self.method == "paper":
            settings = replace(settings, descriptor=None, classifier="cdm", paper=True)
        elif self.method != "cdm":
            settings = replace(settings, classifier=cast(ClassifierName, self.method))
        # The folder is read first, so that a wrong path is reported before any download.
        plan = find_sequences(folder) if self.dataset == "biwi" else read_split(self.dataset, folder, train)
        with _own_recogniser(settings, progress) as recogniser:
            if isinstance(plan, list):
                findings = evaluate_biwi(recogniser, plan, train, progress, on_frame)
            else:
                findings = evaluate_photos(recogniser, plan, train, progress)
        return self._labelled(findings)

    def _labelled(self, findings: Findings) -> Findings:
        return replace(findings, figures={"dataset": self.dataset, "method": self.method} | findings.figures)


@contextmanager
def _own_recogniser(settings: Settings, progress: Progress | None) -> Iterator[Recogniser]:
    with TemporaryDirectory() as gallery, Recogniser(gallery, settings, progress) as recogniser:
        yield recogniser
