"""A decision in plain words."""

from headturn.core.decision import Decision, Reason

_FIGURES = "Similarity {similarity}; a name needs {threshold}. "
SENTENCES = {
    Reason.CLEAR: _FIGURES + "Nobody else comes close.",
    Reason.KEPT: "This view alone would not do. The name is kept from earlier frames.",
    Reason.NOBODY_ENROLLED: "Nobody is enrolled yet.",
    Reason.NOT_ALIKE: _FIGURES + "Nobody enrolled is close enough.",
    Reason.RIVAL: "It matches {name} and {rival} too evenly. If they are one person, merge them.",
    Reason.DISPUTED: "The chosen classifier prefers {name}, but Headturn's own prefers someone else.",
    Reason.UNREADABLE: "This view is too blurred, dark or hidden to compare with anyone.",
    Reason.PENDING: "It looks like {name}. A few more frames have to agree before it gets the name.",
    Reason.TAKEN: "It looks like {name}, but another face in the picture is more like them.",
}
BY_HINDSIGHT = "This view alone would not do. The name comes from other frames of the same face."

LONGEST_NAME = 24


def reason_in_words(decision: Decision) -> str:
    candidate, threshold = decision.candidate, decision.threshold
    if candidate is None and decision.reason == Reason.NOT_ALIKE:
        return "Nobody enrolled is close enough."
    similarity = candidate.similarity if candidate else 0
    digits = 3 if round(similarity, 2) == round(threshold, 2) else 2  # or a near miss would read as enough
    name, rival = (_shortened(each.name) if each else "someone else" for each in (candidate, decision.rival))
    if decision.reason == Reason.RIVAL:
        name, rival = sorted((name, rival), key=str.casefold)  # they swap places from frame to frame
    return SENTENCES[decision.reason].format(
        similarity=f"{similarity:z.{digits}f}", threshold=f"{threshold:.{digits}f}", name=name, rival=rival
    )


def _shortened(name: str) -> str:
    return name if len(name) <= LONGEST_NAME else f"{name[: LONGEST_NAME - 1]}…"
