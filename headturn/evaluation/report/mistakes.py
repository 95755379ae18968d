"""The worst mistakes, as pictures."""

import base64
import io
from collections import Counter
from collections.abc import Iterable, Mapping
from html import escape

import PIL.Image

from headturn.core.face import Box
from headturn.core.warp import Square, warp
from headturn.errors import HeadturnError
from headturn.evaluation.outcomes import Outcome
from headturn.sources.photo import load_photo

MOST_SHOWN = 12
MOST_OF_A_KIND = 2  # or one confused pair, or one run of frames, would fill the page
PICTURE_PX = 128


def worst_mistakes(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Wrong names, then wrong people ranked first, surest first; then the most distant misses."""

    def badness(outcome: Outcome) -> tuple[int, float]:
        if outcome.answer.best and not outcome.ranked_first:
            return (2 if outcome.named_wrongly else 1), outcome.answer.score
        return 0, -outcome.answer.score

    mistakes = (o for o in outcomes if o.named_wrongly or not (o.stranger or o.named_rightly))
    seen: Counter[tuple[str, str | None]] = Counter()
    worst = {}
    for outcome in sorted(mistakes, key=badness, reverse=True):
        kind = outcome.shot.person, outcome.answer.best
        if outcome.shot.path not in worst and seen[kind] < MOST_OF_A_KIND:
            seen[kind] += 1
            worst[outcome.shot.path] = outcome
    return list(worst.values())[:MOST_SHOWN]


def mistake_card(outcome: Outcome, crops: Mapping[str, bytes]) -> str:
    shot, answer = outcome.shot, outcome.answer
    if outcome.named_wrongly:
        verdict = "Stranger named" if outcome.stranger else "Wrong name"
    elif answer.best:
        verdict = "Not named" if outcome.ranked_first else "Wrong person nearest"
    else:
        verdict = "Nobody enrolled" if answer.box else "No face found"
    pictures, score = _picture(_probe_jpeg(outcome), shot.person), ""
    if answer.best:
        pictures += _picture(crops[answer.best], f"{answer.best}, enrolled")
        score = f", score {answer.score:.2f}"
    return (
        f'<article class="{"wrong" if outcome.named_wrongly else ""}"><h3>{verdict}</h3>'
        f"<div>{pictures}</div><p>{escape(shot.path.name)}{score}</p></article>"
    )


def _probe_jpeg(outcome: Outcome) -> bytes | None:
    try:
        rgb = load_photo(outcome.shot.path)
    except HeadturnError:
        return None  # it was reported when it was first read
    box = outcome.answer.box
    margin, box = (1.7, box) if box else (1.0, Box(0, 0, rgb.shape[1], rgb.shape[0]))
    square = Square(*box.centre, margin * max(box.width, box.height))
    jpeg = io.BytesIO()
    PIL.Image.fromarray(warp(rgb, square.to_patch(PICTURE_PX), PICTURE_PX)).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()


def _picture(jpeg: bytes | None, caption: str) -> str:
    image = f'<img alt="" src="data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}">' if jpeg else ""
    return f"<figure>{image}<figcaption>{escape(caption)}</figcaption></figure>"
