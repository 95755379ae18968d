"""A frame's result under the names that people have now."""

from dataclasses import replace

from headturn.app.gui.state.directory import Directory
from headturn.core.decision import Decision, Reason
from headturn.pipeline.results import FaceResult, FrameResult


def with_current_names(result: FrameResult, directory: Directory) -> FrameResult:
    """Frames are recognised ahead, so one can arrive with a name that has just been changed or removed."""

    def updated(face: FaceResult) -> FaceResult:
        candidates = list(filter(None, map(directory.current, face.match.candidates)))
        candidate, rival = map(directory.current, (face.decision.candidate, face.decision.rival))
        decision = replace(face.decision, candidate=candidate, rival=rival)
        if decision == face.decision and candidates == face.match.candidates:
            return face
        if face.decision.candidate and not candidate:
            decision = Decision(Reason.NOT_ALIKE if candidates else Reason.NOBODY_ENROLLED)
        return replace(face, decision=decision, match=replace(face.match, candidates=candidates))

    return replace(result, faces=[updated(face) for face in result.faces])
