import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

ACTOR = """
import os, pathlib, time
from netsim import Actor
from netsim.figures import Table

class Mine(Actor):
    class Params(Actor.Params):
        x: float = 0
        mode: str = "calm"

    async def run(self):
        if self.id == "a":
            with open("begun", "a") as file:
                print(self.params.mode, self.params.x, os.getpid(), os.getppid(), file=file)
            print("actors may print")
            match self.params.mode:
                case "raise":
                    1 / 0
                case "die" if not os.path.exists("mended"):
                    os._exit(7)
                case "wait":
                    while not os.path.exists("mended"):
                        time.sleep(0.01)
                case "edit":
                    pathlib.Path("links.csv").write_text("source,target\\na,c\\n")
        self.broadcast(1)
        await self.next_round()
        return self.params.x + self.rng.random()

    @classmethod
    def measures(cls, run):
        nested = {"seen": True, "nothing": float("nan")}
        return {"draw": run.results["a"], "rounds": -1, "curve": [1, 2], "more": nested}

    @classmethod
    def sweep_figures(cls, rows):
        total = sum(sum(r["curve"]) for r in rows.finished)
        yield Table(title="Curves", columns={"total": [total]})
"""


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    """Writes s.yaml with this `sweep`. Its protocol notes in `begun` every run that it begins."""
    monkeypatch.chdir(tmp_path)
    Path("links.csv").write_text("source,target\na,b\nb,c\n")
    Path("mine.py").write_text(ACTOR)

    def write(sweep):
        head = "seed: 5\ntopology: {edges: links.csv}\nprotocol: mine.py:Mine\n"
        Path("s.yaml").write_text(f"{head}sweep: {sweep}\n")
        return "s.yaml"

    return write


@pytest.fixture
def begun():
    """The mode, x, process and parent process of each run begun, once there are so many."""

    def read(at_least=0):
        deadline = time.monotonic() + 120
        while True:
            lines = Path("begun").read_text().splitlines() if Path("begun").exists() else []
            if len(lines) >= at_least:
                return [tuple(line.split()) for line in lines]
            assert time.monotonic() < deadline
            time.sleep(0.02)

    return read


@pytest.fixture
def launch():
    """Starts `netsim sweep`. Reading its output to the end also waits for its workers to go."""
    started = []

    def start(*arguments, through=()):
        command = [*through, sys.executable, "-m", "netsim", "sweep", *arguments]
        pipes = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "stdin": subprocess.DEVNULL,
        }
        environment = os.environ | {"PYTHONUTF8": "1"}
        started.append(subprocess.Popen(command, encoding="utf-8", env=environment, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()
