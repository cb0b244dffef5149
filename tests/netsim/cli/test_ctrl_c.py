import signal
from pathlib import Path

import pytest

from netsim.cli import main
from netsim.runs import open_run

CODE = """
import signal
from netsim import Actor, Protocol

def library_call(place):
    if place == PLACE:
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            pass
        raise RuntimeError("query interrupted")

class Idle(Actor):
    async def run(self):
        library_call("actor")
        return 0

class Mine(Protocol):
    actor = Idle

    def prepare(self, network, seed):
        library_call("prepare")
        return network

    def check(self, run):
        library_call("check")
        return True

    def measures(self, run):
        library_call("measures")
"""


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("s.yaml").write_text("topology: {edges: [[a, b]]}\nprotocol: mine.py:Mine")
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield lambda place: Path("mine.py").write_text(f"PLACE = {place!r}\n{CODE}")
    signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("place", ["actor", "check", "measures"])
def test_ctrl_c_that_a_library_disguises_is_not_blamed_on_the_protocol(project, place):
    project(place)
    assert main(["run", "s"]) == 1
    folder = open_run("runs/s")
    assert folder.status == "interrupted"
    assert not folder.summary.get("checks")


@pytest.mark.parametrize("command", ["run", "validate"])
def test_nor_on_the_input(project, command, capsys):
    project("prepare")
    assert main([command, "s"]) == 1
    assert capsys.readouterr().err.strip() == "interrupted"
    assert signal.getsignal(signal.SIGINT) is signal.default_int_handler


def test_a_background_job_goes_on_ignoring_ctrl_c(project):
    project("nowhere")
    with Path("mine.py").open("a") as file:
        file.write("signal.raise_signal(signal.SIGINT)")
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    assert main(["validate", "s"]) == 0
