"""Rank 0 asks, and every rank answers from its own host.

A rank that fails where the others wait for it would hang the job, so it aborts the job instead.
"""

import pickle
import signal
import sys
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

from mpi4py.util import pkl5

from netsim.engine.host import Host, Share
from netsim.engine.hosts import Hosts, hosting
from netsim.errors import InputError
from netsim.registry import load_file, loaded_files

T = TypeVar("T")
Task = tuple[Callable[..., Any], tuple[Any, ...]]

_BUSY_WAIT = 0.0002
_LONGEST_NAP = 0.01


class Crew:
    host: Host

    def __init__(self, world: Any) -> None:
        self.comm: Any = pkl5.Intracomm(world.Dup())  # Unlike mpi4py's plain one, it passes 2 GB.
        self.rank: int = world.rank
        self.size: int = world.size
        self.busy = False

    def lead(self, work: Callable[[], T]) -> T:
        from netsim.ranks.spread import SpreadHosts

        def hosts(share: Share) -> Hosts:
            # A simulation that starts while another has the ranks stays on this one.
            return Hosts(share) if self.busy else SpreadHosts(share, self)

        token = hosting.set(hosts)
        try:
            return work()
        finally:
            hosting.reset(token)
            self.meet()
            self.comm.scatter([None] * self.size)

    def serve(self) -> None:
        # Rank 0 gets these signals too, and ends the run in good order.
        for number in signal.SIGINT, signal.SIGTERM:
            signal.signal(number, signal.SIG_IGN)
        with self._aborting():
            while True:
                self.meet()
                tasks = self.comm.scatter(None)
                if tasks is None:
                    return
                answer = self._work_on(pickle.loads(tasks))
                self.meet()
                self.comm.gather(answer)

    def ask(self, tasks: Sequence[list[Task]]) -> list[Any]:
        """Have each rank call its functions on its host, and return the last one's values."""
        try:
            sealed = [b"", *map(pickle.dumps, tasks[1:])]
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise InputError(
                f"a class, parameter or attribute can't go to another rank: {error}",
                remedy="Define classes at the top level of a file, and use plain values.",
            ) from None
        with self._aborting():
            self.meet()
            self.comm.scatter(sealed)
            own = self._call(tasks[0])
            self.meet()
            return [own, *self.comm.gather(None)[1:]]

    def prepare(self) -> None:
        self.ask([[(_load_files, (loaded_files,))] if rank else [] for rank in range(self.size)])

    def meet(self) -> None:
        """Wait for all ranks. MPI's own waits spin, and would starve ranks that share a core."""
        barrier, began = self.comm.Ibarrier(), time.perf_counter()
        while not barrier.Test():
            waited = time.perf_counter() - began
            if waited > _BUSY_WAIT:
                time.sleep(min(waited / 50, _LONGEST_NAP))

    def _work_on(self, tasks: list[Task]) -> Any:
        if not hasattr(self, "host"):
            return self._call(tasks)
        loop = self.host.loop
        with loop.running(len(self.host.own)), loop.catching_ctrl_c(lambda: None):
            return self._call(tasks)

    def _call(self, tasks: list[Task]) -> Any:
        answer = None
        for function, arguments in tasks:
            answer = function(self, *arguments)
        return answer

    @contextmanager
    def _aborting(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            problem = "".join(traceback.format_exception_only(error)).strip()
            print(f"error on rank {self.rank}: {problem}", file=sys.stderr, flush=True)
            time.sleep(0.1)  # The launcher drops output that it has not passed on yet.
            self.comm.Abort(1)


def _load_files(crew: Crew, paths: list[Any]) -> None:
    for path in paths:
        load_file(path)
