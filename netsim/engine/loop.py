"""The event loop of the actors' tasks.

A task that pauses asks its loop to call it again soon. This loop hands that callback to the
scheduler, which calls it in the round that the actor waits for. So waking costs no future and no
queue, actors run in sender order, and a run needs neither a thread in a notebook nor a platform's
selector. Everything else that asyncio offers would wait outside the rounds, and is refused.
"""

import asyncio
import gc
import signal
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any, NoReturn, cast

from netsim.engine.ctrl_c import on_signal
from netsim.errors import RuleError

FOREIGN_WAIT = (
    "an actor can wait only through the simulator, not through asyncio's timers, tasks or locks.\n"
    "  wrong: await asyncio.sleep(2)\n"
    "  right: await self.sleep(2), await self.next_round() or await self.receive()"
)


class _Pause:
    # A bare yield, from a built-in iterator since that needs no frame.
    __await__ = staticmethod((None,).__iter__)


PAUSE = cast(Awaitable[None], _Pause())


class RoundLoop:
    __slots__ = ("resume", "saw_ctrl_c")
    resume: Callable[[], None]
    """Continues the task that was created or paused last."""

    def __init__(self) -> None:
        self.saw_ctrl_c = False
        """Its error alone can be lost: an actor may catch it, or may have paused already."""

    def call_soon(self, callback: Callable[[], None], context: Any = None) -> None:
        self.resume = callback

    def get_debug(self) -> bool:
        return False

    def is_closed(self) -> bool:
        return False

    def is_running(self) -> bool:
        return True

    def call_exception_handler(self, context: dict[str, Any]) -> None:
        """A task that still waits when the run ends is no error."""

    def _refuse(self, *args: Any, **kwargs: Any) -> NoReturn:
        for argument in args:
            if asyncio.iscoroutine(argument):
                argument.close()  # Spares the user a second complaint, that it was never awaited.
        raise RuleError(FOREIGN_WAIT)

    create_future = create_task = call_later = call_at = time = run_in_executor = _refuse
    call_soon_threadsafe = getaddrinfo = create_connection = subprocess_exec = _refuse

    def as_asyncio(self) -> asyncio.AbstractEventLoop:
        return cast(asyncio.AbstractEventLoop, self)

    @contextmanager
    def running(self, tasks: int) -> Iterator[None]:
        """Stand in for the thread's own loop, if it has one."""
        host = asyncio._get_running_loop()
        caller = host and asyncio.current_task(host)
        thresholds = gc.get_threshold()
        # Each pass of the cyclic collector visits every task, so let it wait for that much garbage.
        gc.set_threshold(max(thresholds[0], 50_000 + 50 * tasks))
        if host and caller:
            asyncio._leave_task(host, caller)
        asyncio._set_running_loop(self.as_asyncio())
        try:
            yield
        finally:
            asyncio._set_running_loop(host)
            if host and caller:
                asyncio._enter_task(host, caller)
            gc.set_threshold(*thresholds)

    def catching_ctrl_c(self, between_actors: Callable[[], None]) -> AbstractContextManager[None]:
        """An actor may loop for ever, so it is stopped at once. An observer must not be."""

        def react() -> None:
            self.saw_ctrl_c = True
            if asyncio.current_task(self.as_asyncio()):
                raise KeyboardInterrupt
            between_actors()

        return on_signal(signal.SIGINT, react)
