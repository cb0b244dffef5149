"""A sweep over MPI ranks. Rank 0 holds the agenda and the folder, and every rank has a crew.

The runs happen in the ranks' child processes, so one that crashes costs a row and not the job.
A rank that fails tells rank 0, which ends all of them. Ranks poll and sleep, since a blocking MPI
call would spin on the core that the worker needs, and would be deaf to signals.
"""

import signal
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from netsim.engine.ctrl_c import on_signal
from netsim.errors import InputError
from netsim.sweep.agenda import Agenda
from netsim.sweep.crew import Crew
from netsim.sweep.journal import Outcome
from netsim.sweep.trial import Task

T = TypeVar("T")

POLL_SECONDS = 0.002


def on_all_ranks(world: Any, lead: Callable[["Dispatcher"], T]) -> T:
    """Rank 0 calls `lead`, and every rank returns its result or raises its error."""
    post = _Post(world)
    if world.rank:
        result, error = _assist(post)
        if error:
            raise error
        return result  # type: ignore[no-any-return]
    dispatcher = Dispatcher(post, world.size)
    try:
        result = lead(dispatcher)
    except BaseException as error:
        dispatcher.end(None, _portable(error, 0))
        raise
    dispatcher.end(result, None)
    return result


class _Post:
    """Messages of a kind and a content. Sending never waits, so it can't deadlock."""

    def __init__(self, world: Any) -> None:
        self._comm = world.Dup()
        self.rank: int = world.rank
        self.latest: dict[str, Any] = {}
        self._sending: list[Any] = []

    def send(self, rank: int, kind: str, content: Any = None) -> None:
        self._sending.append(self._comm.isend((self.rank, kind, content), rank))

    def arrived(self) -> Iterator[tuple[int, str, Any]]:
        self._sending = [request for request in self._sending if not request.Test()]
        while (message := self._comm.improbe()) is not None:
            rank, kind, self.latest[kind] = message.recv()
            yield rank, kind, self.latest[kind]

    def await_one_of(self, *kinds: str) -> None:
        while not any(kind in self.latest for kind in kinds):
            if next(self.arrived(), None) is None:
                time.sleep(POLL_SECONDS)

    def close(self) -> None:
        for request in self._sending:
            request.wait()
        self._comm.Free()


class Dispatcher:
    """Rank 0's side."""

    def __init__(self, post: _Post, ranks: int) -> None:
        self._post = post
        self._others = range(1, ranks)
        self._working = set(self._others)

    @contextmanager
    def sharing(self, agenda: Agenda, jobs: int, timeout: float | None) -> Iterator[None]:
        """Meanwhile the other ranks' crews work on the agenda, as long as `serve` is called."""
        self._tell_all("begin", (jobs, timeout))
        try:
            yield
        finally:
            for key, outcome in self._halt():
                agenda.hand_in(key, outcome)

    def serve(self, agenda: Agenda) -> None:
        for rank, kind, content in self._post.arrived():
            if kind == "take":
                self._post.send(rank, "task", agenda.take(content))
            elif kind == "outcome":
                agenda.hand_in(*content)
            else:
                raise content

    def end(self, result: object, error: BaseException | None) -> None:
        self._halt()
        self._tell_all("end", (result, error))
        self._post.close()

    def _halt(self) -> list[tuple[str, Outcome]]:
        """Stop the crews, and return the outcomes that were on their way."""
        outcomes = []
        for rank in self._working:
            self._post.send(rank, "halt")
        while self._working:
            with suppress(KeyboardInterrupt):
                for rank, kind, content in self._post.arrived():
                    if kind == "halted":
                        self._working.remove(rank)
                    elif kind == "outcome":
                        outcomes.append(content)
                time.sleep(POLL_SECONDS)
        return outcomes

    def _tell_all(self, kind: str, content: object) -> None:
        for rank in self._others:
            self._post.send(rank, kind, content)


def _assist(post: _Post) -> Any:
    """Another rank's side. Rank 0 gets the same signals, and ends the sweep in good order."""
    outgoing: SimpleQueue[tuple[str, Any]] = SimpleQueue()
    with on_signal(signal.SIGINT, lambda: None), on_signal(signal.SIGTERM, lambda: None):
        try:
            post.await_one_of("begin", "halt")
            if "begin" in post.latest:
                _work(post, outgoing, *post.latest["begin"])
        except BaseException as error:
            post.send(0, "error", _portable(error, post.rank))
            post.await_one_of("halt")
        _forward(outgoing, post)
        post.send(0, "halted")
        post.await_one_of("end")
        post.close()
    return post.latest["end"]


def _work(
    post: _Post, outgoing: SimpleQueue[tuple[str, Any]], jobs: int, timeout: float | None
) -> None:
    """Only this thread uses MPI. The crew's threads go through queues."""
    tasks: SimpleQueue[Task | None] = SimpleQueue()

    def take(last_seed: int | None) -> Task | None:
        outgoing.put(("take", last_seed))
        return tasks.get()

    def hand_in(key: str, outcome: Outcome) -> None:
        outgoing.put(("outcome", (key, outcome)))

    with Crew(jobs, timeout, take, hand_in) as crew:
        try:
            while "halt" not in post.latest:
                _forward(outgoing, post)
                for _, kind, task in post.arrived():
                    if kind == "task":
                        tasks.put(task)
                crew.wait(POLL_SECONDS)
        finally:
            for _ in range(jobs):
                tasks.put(None)


def _forward(outgoing: SimpleQueue[tuple[str, Any]], post: _Post) -> None:
    while not outgoing.empty():
        post.send(0, *outgoing.get())


def _portable(error: BaseException, rank: int) -> BaseException:
    """The error in a form that surely survives pickling."""
    if isinstance(error, InputError | KeyboardInterrupt):
        return error
    return OSError(f"on rank {rank}: {''.join(traceback.format_exception_only(error)).strip()}")
