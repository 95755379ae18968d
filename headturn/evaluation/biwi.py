"""The paper's experiment on Biwi: enrol each person's most frontal frame, and replay the rest."""

import logging
import math
from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from headturn.errors import HeadturnError
from headturn.evaluation.findings import Figures, Findings, provenance, rates_by_angle
from headturn.evaluation.outcomes import NO_FACE, Answer, Outcome, Rates, Shot, mean, pose_error_deg
from headturn.models.store import Progress
from headturn.pipeline.recogniser import Recogniser
from headturn.pipeline.results import FaceResult, FrameResult
from headturn.pipeline.summary import Summary
from headturn.sources.biwi import BiwiSequence
from headturn.sources.biwi_files import colour_files, sequence_folders

logger = logging.getLogger(__name__)

# The 24 sequences show 20 people. A person is named after their first sequence.
RECORDED_AGAIN = {"15": "03", "18": "05", "21": "02", "22": "07"}


@dataclass(frozen=True)
class Run:
    """One sequence, replayed."""

    sequence: str
    outcomes: list[Outcome]
    summary: Summary
    classifying_s: float


def find_sequences(folder: Path) -> list[Path]:
    sequences = [folder.resolve()] if colour_files(folder) else sequence_folders(folder)
    if not sequences:
        raise HeadturnError(
            f"{folder} holds no Biwi frames; choose Biwi's root, or a folder with files like "
            "frame_00003_rgb.png."
        )
    return sequences


def person_in(sequence: str) -> str:
    return RECORDED_AGAIN.get(sequence, sequence)


def evaluate_biwi(
    recogniser: Recogniser,
    sequences: list[Path],
    train: int,
    progress: Progress | None = None,
    on_frame: Callable[[Figures], None] | None = None,
) -> Findings:
    """`recogniser` must have an empty gallery. `on_frame` hears each frame's figures."""
    first_recordings: dict[str, Path] = {}
    for folder in sequences:
        first_recordings.setdefault(person_in(folder.name), folder)
    enrolling = {folder.name: most_frontal(folder, train) for folder in first_recordings.values()}
    crops, failed = _enrol(recogniser, enrolling)
    runs = []
    for folder in sequences:
        runs.append(replay(recogniser, folder, enrolling.get(folder.name, []), progress=progress))
        if on_frame:
            for outcome in runs[-1].outcomes:
                on_frame(_frame_figures(outcome))
    outcomes = [outcome for run in runs for outcome in run.outcomes]
    if not outcomes:
        raise HeadturnError("No frames are left after enrolling; add more frames, or train on fewer.")
    figures = _figures(runs) | {
        "same_recording": _figures([run for run in runs if run.sequence in enrolling]),
        "second_recording": _figures([run for run in runs if run.sequence not in enrolling]),
        "sequences": [
            {
                "sequence": run.sequence,
                "person": person_in(run.sequence),
                "recording": "same" if run.sequence in enrolling else "second",
                "enrolled_from": [path.name for path in enrolling.get(run.sequence, [])],
                **_figures([run]),
            }
            for run in runs
        ],
        "counts": {
            "people": len(first_recordings),
            "probes": len(outcomes),
            "faces_not_found": sum(outcome.answer is NO_FACE for outcome in outcomes),
            "failed_enrolments": failed,
            "unreadable": sum(run.summary.skipped for run in runs),
        },
    }
    figures |= rates_by_angle(outcomes) | provenance(recogniser, train)
    return Findings(figures, outcomes, outcomes, crops, {run.sequence: run.outcomes for run in runs})


def most_frontal(folder: Path, count: int) -> list[Path]:
    """By true pose. A sequence without poses gives its first frames, in which people face the camera."""
    files = list(colour_files(folder).values())
    with BiwiSequence(folder) as sequence:
        truths = [sequence.truth_at(position) for position in range(len(files))]
    turns_deg = [math.hypot(*truth.pose) if truth else math.inf for truth in truths]
    return [path for _, path in sorted(zip(turns_deg, files, strict=True))[:count]]


def replay(
    recogniser: Recogniser,
    folder: Path,
    enrolled: Collection[Path],
    *,
    fast: bool = False,
    tracking: bool = True,
    progress: Progress | None = None,
) -> Run:
    """The `enrolled` frames are not played, so that no track can gain its name from them."""
    files, summary = colour_files(folder), Summary(folder.name)
    outcomes, classifying_s = [], 0.0
    recogniser.warm_up()
    with BiwiSequence(folder) as sequence, closing(sequence.frames()) as frames:
        rest = (frame for frame in frames if files[frame.number] not in enrolled)
        with closing(recogniser.watch(rest, live=False, fast=fast, tracking=tracking)) as results:
            for result in summary.counting(results, sequence):
                truth, face = result.frame.truth, subject_of(result)
                shot = Shot(person_in(folder.name), files[result.frame.number], truth.pose if truth else None)
                outcomes.append(Outcome(shot, Answer.of(face) if face else NO_FACE))
                classifying_s += sum(result.stage_seconds.get(stage, 0) for stage in ("classify", "decide"))
                if progress:
                    progress(f"Replaying {folder.name}", len(outcomes), len(files) - len(enrolled))
    return Run(folder.name, outcomes, summary, classifying_s)


def _enrol(recogniser: Recogniser, enrolling: dict[str, list[Path]]) -> tuple[dict[str, bytes], int]:
    """A crop of each person, and how many frames could not be enrolled."""
    crops: dict[str, bytes] = {}
    failed = 0
    for sequence, paths in enrolling.items():
        for path in paths:
            try:
                portrait = recogniser.portrait(path, "largest")
                recogniser.enrol(person_in(sequence), portrait)
                crops.setdefault(person_in(sequence), portrait.crop)
            except HeadturnError as error:
                logger.warning("%s was not enrolled. %s", path, error)
                failed += 1
    return crops, failed


def subject_of(result: FrameResult) -> FaceResult | None:
    """The face to score. Other people pass in the background, and the true position tells them apart."""
    faces, truth, camera = result.faces, result.frame.truth, result.frame.intrinsics
    if truth and camera and truth.centre_mm[2] > 0:
        head_xy = camera.project(truth.centre_mm)
        faces = [face for face in faces if math.dist(face.box.centre, head_xy) < 1.5 * face.face.size_px]
    return max(faces, key=lambda face: face.face.size_px, default=None)


def _figures(runs: list[Run]) -> Figures:
    outcomes = [outcome for run in runs for outcome in run.outcomes]
    seconds = sum(run.summary.seconds for run in runs)
    figures: Figures = {"frames": len(outcomes), **Rates.of(outcomes)._asdict()}
    for key, offset_removed in ("pose_error", False), ("pose_error_offset_removed", True):
        error = pose_error_deg((run.outcomes for run in runs), offset_removed=offset_removed)
        figures[key] = error._asdict() | {"mean": mean(error)} if error else None
    figures["representation_error"] = mean(outcome.answer.representation_error for outcome in outcomes)
    figures["fps"] = len(outcomes) / seconds if seconds else None
    return figures


def _frame_figures(outcome: Outcome) -> Figures:
    shot, answer = outcome.shot, outcome.answer
    return {
        "sequence": shot.path.parent.name,
        "frame": frame_number(shot),
        "name": answer.name,
        "best": answer.best,
        "score": answer.score if answer.best else None,
        "representation_error": answer.representation_error,
        "pose": answer.pose._asdict() if answer.pose else None,
        "true_pose": shot.pose._asdict() if shot.pose else None,
    }


def frame_number(shot: Shot) -> int:
    return int(shot.path.stem.split("_")[1])
