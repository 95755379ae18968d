from queue import SimpleQueue

from headturn.app.gui.state.work import Background, Polls, Worker


def test_a_lasting_failure_is_told_once_and_again_only_after_a_success():
    posted, told = SimpleQueue(), []
    background = Background(posted.put, lambda error: told.append(type(error)))
    worker = Worker(background, "jobs")
    polls = Polls(worker)
    for divisor in (0, 0, 1, 0, 0):
        polls.submit(lambda divisor=divisor: 1 / divisor, told.append)
        posted.get(timeout=60)()
    worker.close()
    assert told == [ZeroDivisionError, 1, ZeroDivisionError]
