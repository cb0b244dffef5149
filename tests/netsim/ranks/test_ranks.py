import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from pyarrow import parquet

JOB = Path(__file__).with_name("job.py")


@pytest.fixture(scope="module")
def on_ranks(require):
    search = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    mpiexec = require(shutil.which("mpiexec", path=search), "mpiexec")

    def on_ranks(ranks, *arguments, **options):
        launcher = [mpiexec, "-n", str(ranks)] if ranks else []
        command = [*launcher, sys.executable, *arguments]
        return subprocess.run(command, capture_output=True, text=True, timeout=200, **options)

    return on_ranks


@cache
def accounts(on_ranks, ranks):
    job = on_ranks(ranks, JOB)
    assert (job.returncode, job.stderr) == (0, "")
    return json.loads(job.stdout)


@pytest.mark.parametrize("ranks", [1, 2, 3])
def test_results_counts_traffic_and_failures_equal_those_of_one_process(on_ranks, ranks):
    alone = accounts(on_ranks, None)
    assert accounts(on_ranks, ranks) == alone
    endings = {case["ending"].split(":")[0] for case in alone.values()}
    assert endings >= {"ok", "deadlock", "exception", "dead link", "broken invariant"}


def saved(folder):
    summary = json.loads((folder / "summary.json").read_text())
    del summary["started"], summary["seconds"]
    texts = [(folder / name).read_text() for name in ("results.csv", "events.jsonl")]
    return summary, texts, parquet.read_table(folder / "messages.parquet")


@pytest.mark.parametrize("name", ["average", "bellman-ford"])
def test_netsim_run_writes_the_same_folder_on_three_ranks(on_ranks, name, tmp_path):
    for ranks in None, 3:
        job = on_ranks(ranks, "-m", "netsim", "run", name, "--out", tmp_path / str(ranks))
        assert job.returncode == 0, job.stderr
        assert job.stdout.count("finished") == 1
    assert saved(tmp_path / "3") == saved(tmp_path / "None")


ACTOR = """
import os
from netsim import Actor

class Mine(Actor):
    async def run(self):
        await self.next_round()
        return {}
"""


def run_actor(on_ranks, tmp_path, result):
    (tmp_path / "mine.py").write_text(ACTOR.format(result))
    (tmp_path / "mine.yaml").write_text(
        "topology: {generator: path_graph, args: [4]}\nprotocol: {name: 'mine.py:Mine'}"
    )
    return on_ranks(2, "-m", "netsim", "run", "mine.yaml", "--out", "out", cwd=tmp_path)


def test_a_users_actors_are_spread_over_the_processes(on_ranks, tmp_path):
    assert run_actor(on_ranks, tmp_path, "os.getpid()").returncode == 0
    a, b, c, d = parquet.read_table(tmp_path / "out" / "results.parquet")["result"].to_pylist()
    assert a == b != c == d


@pytest.mark.parametrize(
    ("result", "status", "words"),
    [
        ("1 / (os.environ['PMI_RANK'] == '0')", 1, "round 1, state run: ZeroDivisionError"),
        ("lambda: 0", 1, "error on rank 1"),
        ("os.environ['PMI_RANK'] == '0' or os._exit(7)", None, ""),
        ("(", 2, "mine.py, line 8"),
    ],
)
def test_an_error_on_any_rank_ends_the_job(on_ranks, tmp_path, result, status, words):
    job = run_actor(on_ranks, tmp_path, result)
    assert job.returncode == status if status else job.returncode
    assert words in job.stdout + job.stderr
    assert "Traceback" not in job.stderr
