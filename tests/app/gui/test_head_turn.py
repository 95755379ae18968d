from headturn.app.gui.remembered import load_choices
from headturn.core.rotation import Pose
from tests.faces import head_of, view_of
from tests.recordings import MjpegCamera, jpeg


def test_a_visitor_is_asked_to_turn_and_is_counted_after_it(launch, enrolled, finder, orl):
    head = head_of(finder, orl[5][1])
    views = [jpeg(view_of(head, Pose(yaw, 0))) for yaw in [*range(0, 30, 3), *range(30, 0, -3)]]
    user = launch()
    user.window.settings.ask_turn.buttons["on"].click()
    with MjpegCamera(views[:1], fps=10) as still, MjpegCamera(views, fps=10) as turning:
        user.session.start(still.url, demo=False)
        user.wait(lambda: user.names_on_screen() == ["ORL 5 · please turn your head"])
        assert user.session.visits.log.present() == []
        user.session.start(turning.url, demo=False)
        user.wait(user.session.visits.log.present)
        user.wait(lambda: user.names_on_screen() == ["ORL 5"])
        assert [(visit.name, visit.solid) for visit in user.session.visits.log.present()] == [("ORL 5", True)]
    user.wait(lambda: load_choices().ask_turn)
