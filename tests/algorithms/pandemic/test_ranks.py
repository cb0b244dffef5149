import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from netsim import diff, run_scenario

SCENARIO = """
topology:
  population: {people: 60, districts: 2, communities: 2, movers: 0.2, months: 2}
protocol:
  name: pandemic
  policy: groups_and_tracing
  days: 35
  disease: {first_cases: 4}
  vaccination: {start: 10, per_day: 0.02}
"""


@pytest.mark.parametrize("decider", ["phones", "authority"])
def test_two_ranks_give_the_run_of_one_process(tmp_path, require, decider):
    """An authority's groups come from a second simulation, which starts inside the first."""
    mpiexec = require(shutil.which("mpiexec", path=Path(sys.executable).parent), "mpiexec")
    scenario, one, two = (tmp_path / name for name in ("town.yaml", "one", "two"))
    scenario.write_text(f"{SCENARIO}  decided_by: {decider}\n")
    alone = run_scenario(scenario, out=one)
    command = [mpiexec, "-n", "2", sys.executable, "-m", "netsim", "run", scenario, "--out", two]
    subprocess.run(command, check=True, timeout=120, stdin=subprocess.DEVNULL)
    assert alone.summary["measures"]["days_restricted"] > 0
    assert (one / "results.csv").read_bytes() == (two / "results.csv").read_bytes()
    assert diff(one, two).same
