"""Ending in good order when the system asks: a service is stopped, or the terminal is closed."""

import signal
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import NoReturn

_ENDING = [number for number in signal.Signals if number.name in ("SIGINT", "SIGTERM", "SIGHUP")]


class Signalled(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.number = number


def _interrupt(number: int) -> NoReturn:
    raise Signalled(number)


@contextmanager
def ending_on_signals(end: Callable[[int], object] = _interrupt) -> Iterator[None]:
    """By default each acts as Ctrl-C does. A hang-up that `nohup` has turned off stays off."""
    with ExitStack() as undo:
        for number in _ENDING:
            if number.name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN:
                undo.callback(signal.signal, number, signal.signal(number, lambda sent, _: end(sent)))
        yield


def exit_code(stop: KeyboardInterrupt) -> int:
    """What shells report for a process that a signal ended."""
    return 128 + (stop.number if isinstance(stop, Signalled) else signal.SIGINT)
