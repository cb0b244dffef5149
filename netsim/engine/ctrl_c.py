"""Taking Ctrl-C, or another signal to stop, for the length of a block."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager


@contextmanager
def on_signal(number: signal.Signals, react: Callable[[], None]) -> Iterator[None]:
    if threading.current_thread() is not threading.main_thread():  # Only that one gets signals.
        yield
        return
    before = signal.signal(number, lambda *_: react())
    try:
        yield
    finally:
        signal.signal(number, before)


@contextmanager
def ctrl_c_undisguised() -> Iterator[None]:
    """After Ctrl-C the block raises KeyboardInterrupt, whatever became of the first one.

    A running query or a half-done import turns it into another error, which would be blamed on
    the user's check or file.
    """
    pressed = False

    def note() -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:  # As in a background job.
        yield
        return
    with on_signal(signal.SIGINT, note):
        try:
            yield
        finally:
            if pressed:
                raise KeyboardInterrupt from None
