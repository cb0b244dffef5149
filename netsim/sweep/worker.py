"""A worker process: tasks come in on standard input, and outcomes go out on standard output."""

import os
import pickle
import sys
import threading
from queue import SimpleQueue
from typing import BinaryIO

from netsim.errors import InputError
from netsim.sweep.trial import Task, attempt


def serve() -> None:
    # Actors may print and may read, so the pipes move out of their way.
    inward, outward = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    tasks: SimpleQueue[Task] = SimpleQueue()
    threading.Thread(target=_listen, args=(inward, tasks), daemon=True).start()
    answer: object = None  # The first says that the worker is ready.
    while True:
        sys.stdout.flush()
        try:
            outward.write(pickle.dumps(answer))
            outward.flush()
        except OSError:
            os._exit(0)
        try:
            answer = attempt(tasks.get())
        except InputError as error:
            answer = error


def _listen(inward: BinaryIO, tasks: "SimpleQueue[Task]") -> None:
    """The pipe closes however the sweep ends, so no worker outlives it, even in mid-run."""
    try:
        while True:
            tasks.put(pickle.load(inward))
    finally:
        os._exit(0)


if __name__ == "__main__":
    serve()
