import threading
import time
from contextlib import closing
from itertools import count

import pytest

from headturn.parallel import ordered_map, relay


@pytest.fixture(autouse=True, params=["1", "2", "5"])
def threads(request, monkeypatch):
    monkeypatch.setenv("HEADTURN_THREADS", request.param)
    return int(request.param)


def dawdling(number):
    time.sleep(0.001 * (number % 3))
    return number


def test_work_on_the_pool_can_spread_work_of_its_own():
    def listed(length):
        return list(ordered_map(dawdling, range(length)))

    assert list(ordered_map(listed, range(12))) == [list(range(length)) for length in range(12)]


def test_a_relay_takes_its_first_step_in_turn_and_keeps_the_order():
    steps = []

    def in_turn(number):
        steps.append(number)
        steps.append(dawdling(number))
        return number

    assert list(relay(in_turn, dawdling, range(30), depth=6)) == list(range(30))
    assert steps == sorted(2 * list(range(30)))


@pytest.mark.parametrize("failing_step", [0, 1])
def test_a_relay_gives_what_came_before_a_failure_and_then_raises_it(failing_step):
    steps, results = [dawdling, dawdling], []
    steps[failing_step] = lambda number: number + 0 // (number - 7)
    with pytest.raises(ZeroDivisionError):
        results.extend(relay(*steps, count(), depth=4))
    assert results == list(range(7))


def test_nothing_runs_once_a_relay_is_closed():
    running, lock = set(), threading.Lock()

    def step(number):
        with lock:
            running.add(number)
        time.sleep(0.01)
        with lock:
            running.remove(number)
        return number

    with closing(relay(step, step, count(), depth=8)) as results:
        assert next(results) == 0
    for _ in range(5):
        assert not running
        time.sleep(0.005)
