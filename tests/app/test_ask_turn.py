from headturn.core.rotation import Pose
from tests.faces import head_of, view_of
from tests.prints import held_up
from tests.recordings import write_video


def test_watch_counts_the_head_that_turns_and_not_its_photo(
    headturn, enrolled_gallery, finder, orl, tmp_path
):
    head, poses = head_of(finder, orl[5][1]), [Pose(yaw, 0) for yaw in range(0, 32, 2)]
    turning = write_video(tmp_path / "head.mp4", [view_of(head, pose) for pose in poses])
    photo = write_video(tmp_path / "photo.mp4", [held_up(view_of(head, poses[0]), pose) for pose in poses])
    code, events, messages = headturn(
        "watch", turning, photo, "--ask-turn", "--json", "--gallery", enrolled_gallery
    )
    assert (code, "turn your head" in messages) == (0, True)
    assert [(e["name"], e["source"], e["solid"]) for e in events] == [("ORL 5", str(turning), True)] * 2
