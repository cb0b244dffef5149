import shutil
import signal
import sys
from pathlib import Path

import pytest

from netsim import open_sweep, run_sweep


@pytest.fixture
def on_ranks(require, launch):
    mpiexec = require(shutil.which("mpiexec", path=Path(sys.executable).parent), "mpiexec")
    return lambda ranks, *arguments: launch(*arguments, through=[mpiexec, "-n", str(ranks)])


def test_every_rank_works_and_the_rows_are_those_of_one_machine(scenario, begun, on_ranks):
    path = scenario("{repetitions: 3, vary: {protocol.mode: [wait, calm]}}")
    job = on_ranks(3, path, "--out", "ranks")
    assert len({rank for *_, rank in begun(3)}) == 3
    Path("mended").touch()
    output, _ = job.communicate(timeout=120)
    assert job.returncode == 0
    assert output.count("finished: 6 runs") == 1
    assert len(begun()) == 6
    tables = open_sweep("ranks").table(), run_sweep(path, jobs=1).table()
    assert tables[0].drop_columns("seconds") == tables[1].drop_columns("seconds")


def test_a_crash_costs_a_row_and_not_the_job(scenario, on_ranks):
    job = on_ranks(2, scenario("{repetitions: 2, vary: {protocol.mode: [die, calm]}}"))
    job.communicate(timeout=120)
    assert job.returncode == 1
    assert open_sweep("runs/s-sweep").rows().column("status") == ["worker killed"] * 2 + ["ok"] * 2


def test_bad_input_ends_every_rank_with_one_message(scenario, on_ranks):
    job = on_ranks(2, scenario("{vary: {protocol.y: [1]}}"))
    output, _ = job.communicate(timeout=120)
    assert (job.returncode, output.count("has no key `y`")) == (2, 1)


def test_an_error_on_another_rank_ends_the_job_with_it(scenario, on_ranks):
    """Rank 0 takes the first run before it serves the others, and stays in it."""
    job = on_ranks(2, scenario("{vary: {protocol.mode: [wait, edit]}}"))
    output, _ = job.communicate(timeout=120)
    assert (job.returncode, output.count("has changed since the sweep began")) == (2, 1)


def test_ctrl_c_stops_the_job_and_one_machine_can_resume_it(scenario, begun, on_ranks):
    path = scenario("{repetitions: 2, vary: {protocol.mode: [calm, wait]}}")
    job = on_ranks(2, path)
    begun(4)
    job.send_signal(signal.SIGINT)
    output, _ = job.communicate(timeout=120)
    assert "2 of 4 runs done" in output
    Path("mended").touch()
    assert run_sweep(path, jobs=1).ok
    assert [mode for mode, *_ in begun()[4:]] == ["wait", "wait"]
