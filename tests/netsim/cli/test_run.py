import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from netsim.cli import main, progress
from netsim.runs import open_run
from netsim.scenario import ready_scenarios

NETSIM = [sys.executable, "-m", "netsim"]
ACTORS = """
import pathlib, time
from netsim import Actor, InputError

class Raises(Actor):
    async def run(self):
        raise ValueError("[bold]\\x1b[2J")

class Refuses(Actor):
    async def run(self):
        raise InputError("my table is empty")

class Slow(Actor):
    '''Takes its time.'''
    class Params(Actor.Params):
        rounds: int
        pause: float | None = 0.01

    async def run(self):
        for _ in range(self.params.rounds):
            self.broadcast(1)
            await self.next_round()
            pathlib.Path("running").touch()
            time.sleep(self.params.pause)
        return 0
"""
SLOW = ["run", "s", "--set", "protocol.name=mine.py:Slow", "--set"]


@pytest.fixture(autouse=True)
def _project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(ACTORS)
    Path("s.yaml").write_text(
        "topology: {edges: [[a, b]], attributes: {value: {uniform: [0, 1]}}}\nprotocol: average"
    )


def test_a_good_run(capsys):
    assert main(["run", "s.yaml", "--seed", "2", "--set", "protocol.rounds=3", "--out", "o"]) == 0
    out, err = capsys.readouterr()
    assert out.startswith("s (average, seed 2) finished, and its check holds\n")
    assert "2 actors, 1 link\n" in out
    assert "4 rounds, 8 messages, 62 bytes" in out
    assert (err, open_run("o").ok) == ("", True)


def test_quiet_prints_the_folder_alone(capsys):
    assert main(["run", "s", "-q"]) == 0
    assert capsys.readouterr() == (f"{Path('runs/s')}\n", "")


@pytest.mark.parametrize(
    ("override", "status", "words"),
    [
        ("faults.loss=0.5", 1, "check FAILED"),
        ("max_rounds=3", 1, "failed: round limit"),
        ("protocol.name=mine.py:Raises", 1, r"ValueError: [bold]\x1b[2J"),
        ("protocol.name=mine.py:Refuses", 2, "my table is empty"),
        ("protocol.round=3", 2, "Did you mean `rounds`?"),
        ("log.limit=10", 0, "netsim replay"),
        ("check=false", 0, "finished, with no check"),
    ],
)
def test_exit_status(capsys, override, status, words):
    assert main(["run", "s", "--set", override]) == status
    assert words in "".join(capsys.readouterr())


def test_wrong_arguments_are_bad_input():
    assert [main(line.split()) for line in ["run", "run s --sed 1", "rnu s", "run t"]] == [2] * 4


def test_validate_reads_the_data_and_writes_nothing(capsys):
    assert main(["validate", "s"]) == 0
    assert "2 actors, 1 link" in capsys.readouterr().out
    assert main(["validate", "s", "--set", "topology.attributes={}"]) == 2
    assert "has no value" in capsys.readouterr().err
    assert not Path("runs").exists()


def test_list(capsys):
    assert main(["list"]) == 0
    first_words = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line}
    assert {"average", "spectral", "ddbc", *ready_scenarios()} <= first_words
    assert main(["list", "mine.py:Slow"]) == 0
    out = capsys.readouterr().out
    assert all(
        text in out for text in ["Takes its time.", "whole number; required", "default 0.01"]
    )
    assert main(["list", "spectral"]) == 0
    assert "bisection" in capsys.readouterr().out
    name, path = list(ready_scenarios().items())[-1]
    assert main(["list", name]) == 0
    assert path.read_text("utf-8").strip() in capsys.readouterr().out
    assert main(["list", "spectrl"]) == 2


@pytest.mark.parametrize("terminal", [False, True])
def test_a_long_run_shows_progress(capsys, monkeypatch, terminal):
    monkeypatch.setattr(progress, "SECONDS_PER_LINE", 0.05)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert main([*SLOW, "protocol.rounds=50"]) == 0
    out, err = capsys.readouterr()
    assert "running: round " in err
    assert "running" not in out


@pytest.mark.skipif(os.name != "posix", reason="sends POSIX signals")
@pytest.mark.parametrize(
    ("name", "status"),
    [("SIGINT", "interrupted"), ("SIGTERM", "interrupted"), ("SIGKILL", "unfinished")],
)
def test_a_stopped_run_never_looks_finished(name, status):
    command = [*NETSIM, *SLOW, "protocol.rounds=5000"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        while child.poll() is None and not Path("running").exists():
            time.sleep(0.02)
        child.send_signal(getattr(signal, name))
        _, err = child.communicate()
    folder = open_run("runs/s")
    assert (folder.status, folder.ok, b"Traceback" in err) == (status, False, False)
    if status == "interrupted":
        assert child.returncode == 1
        assert folder.summary["log"]["messages"] == folder.summary["messages"] > 0


def test_a_closed_pipe_is_quiet_and_keeps_the_status():
    for arguments, status in [("schema", 0), ("run s --set max_rounds=1", 1)]:
        command = [*NETSIM, *arguments.split()]
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
            child.stdout.close()
            assert b"Broken" not in child.stderr.read()
        assert child.returncode == status


def test_help_loads_no_heavy_library():
    code = "import sys, netsim.cli; netsim.cli.main(['--help']); print(*sys.modules)"
    words = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "Commands:" in words
    assert not {"numpy", "pyarrow", "duckdb", "pydantic", "rich", "networkx"} & set(words)


def test_a_small_run_does_not_wait_for_pandas():
    code = "import sys, netsim; netsim.run_scenario('ddbc-paper'); print(*sys.modules)"
    assert "pandas" not in subprocess.check_output([sys.executable, "-c", code], text=True).split()


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("run spectral", "Did you mean spectral-"),
        ("run actors.py", "protocol: actors.py:"),
        (
            "run average --set topology.generator=path --set 'topology.edges=[[1, 2]]'",
            "whole section",
        ),
        ("run average --set protocol.name=luby", "no key `rounds`"),
        ("log ~runs/average", "no such folder"),
        ("new actors.py", "this is a file"),
    ],
)
def test_a_newcomers_mistake_gets_its_remedy(capsys, arguments, words):
    Path("actors.py").touch()
    assert main(shlex.split(arguments)) == 2
    said = capsys.readouterr().err
    assert words in said
    assert "`log`" not in said
