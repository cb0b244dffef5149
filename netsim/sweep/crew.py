"""The worker processes of one machine, each minded by a thread.

A pool from the standard library would not do: one killed worker breaks all of it, a run can't be
stopped at a time limit, and its workers import the caller's script again.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, Self

from netsim.errors import InputError
from netsim.sweep.journal import KILLED, TIMED_OUT, Outcome
from netsim.sweep.trial import Task

_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"


def local_cores() -> int:
    """Those that this process may use, which under a batch system are not all."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Crew:
    """`take` gives a worker's next task from the seed of its last, or None when it may stop."""

    def __init__(
        self,
        size: int,
        timeout: float | None,
        take: Callable[[int | None], Task | None],
        hand_in: Callable[[str, Outcome], None],
    ) -> None:
        self._take, self._hand_in = take, hand_in
        self._workers = [_Worker(timeout) for _ in range(size)]
        self._threads = [
            threading.Thread(target=self._mind, args=(worker,), daemon=True)
            for worker in self._workers
        ]
        self._changed = threading.Event()
        self._error: BaseException | None = None

    def __enter__(self) -> Self:
        for thread in self._threads:
            thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        for worker in self._workers:
            worker.dismiss()
        for thread in self._threads:
            thread.join()

    def wait(self, seconds: float) -> None:
        """Returns early when a worker stops, and raises what stopped it."""
        self._changed.wait(seconds)
        self._changed.clear()
        if self._error:
            raise self._error

    def _mind(self, worker: "_Worker") -> None:
        seed = None
        try:
            while (task := self._take(seed)) and (outcome := worker.perform(task)):
                self._hand_in(task.key, outcome)
                seed = task.seed
        except BaseException as error:
            self._error = error
        finally:
            worker.end_process()
            self._changed.set()


class _Worker:
    """Its process starts with the first task, and again after every death."""

    def __init__(self, timeout: float | None) -> None:
        self._timeout = timeout
        self._process: Any = None
        self._lock = threading.Lock()
        self._dismissed = False

    def perform(self, task: Task) -> Outcome | None:
        """None if the sweep was stopped first."""
        with self._lock:
            if self._dismissed:
                return None
            is_new = self._process is None
            process = self._process = self._process or _start()
        late = threading.Event()

        def stop() -> None:
            late.set()
            process.kill()

        timer = threading.Timer(self._timeout or 0, stop)
        answer: Outcome | InputError | None = None
        with suppress(EOFError, OSError, pickle.UnpicklingError):
            if is_new:
                pickle.load(process.stdout)
            if self._timeout:
                timer.start()
            process.stdin.write(pickle.dumps(task))
            process.stdin.flush()
            answer = pickle.load(process.stdout)
        timer.cancel()
        if timer.is_alive():
            timer.join()
        if isinstance(answer, InputError):
            raise answer
        if answer is None or late.is_set():
            self.end_process()
        if answer is not None or self._dismissed:
            return answer
        if late.is_set():
            failure = f"{TIMED_OUT}: stopped after the sweep's `timeout` of {self._timeout:g} s"
            return {"status": TIMED_OUT, "ok": False, "failure": failure, "limit": self._timeout}
        return {"status": KILLED, "ok": False, "failure": _cause_of_death(process.returncode)}

    def dismiss(self) -> None:
        with self._lock:
            self._dismissed = True
            if self._process:
                self._process.kill()

    def end_process(self) -> None:
        with self._lock:
            process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # Closing its input ends it.
                pass


def _start() -> Any:
    # One thread each, since the workers fill the cores already.
    environment = {**dict.fromkeys(_THREAD_LIMITS, "1"), **os.environ}
    environment["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "netsim.sweep.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=environment,
        start_new_session=True,  # Ctrl-C is for the sweep, which then stops its workers.
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def _cause_of_death(code: int) -> str:
    if code >= 0:
        return f"{KILLED}: its process exited with status {code}"
    hint = "; the system does that when memory runs out" if -code == signal.SIGKILL else ""
    return f"{KILLED}: its process got signal {-code} ({signal.strsignal(-code)}){hint}"
