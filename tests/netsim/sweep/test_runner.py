import csv
import os
import signal
from pathlib import Path

import pytest
from pyarrow import parquet

from netsim import InputError, open_sweep, run_scenario, run_sweep
from netsim.log import open_log


def test_every_row_is_the_run_that_its_scenario_gives_alone(scenario, begun):
    path = scenario("{repetitions: 3, vary: {protocol.x: [0, 10], protocol.mode: ['=1+1']}}")
    sweep = run_sweep(path, jobs=2)
    assert sweep.ok
    assert len({process for _, _, process, _ in begun()} - {str(os.getpid())}) == 2

    table = parquet.read_table(sweep.path / "runs.parquet")
    assert table == sweep.table()
    assert table.column_names == [
        *("row", "setting", "repetition", "seed", "protocol.x", "protocol.mode", "status", "ok"),
        *("actors", "links", "rounds", "messages", "bytes", "crashed", "undecided", "seconds"),
        *("draw", "measures.rounds", "more.seen", "more.nothing", "failure"),
    ]
    rows = table.to_pylist()
    for row in rows:
        alone = run_scenario(path, seed=row["seed"], overrides={"protocol.x": row["protocol.x"]})
        assert row["draw"] == alone.summary["measures"]["draw"]
        assert all(row[key] == alone.summary[key] for key in ("rounds", "messages", "bytes"))
    draws = [row["draw"] for row in rows]
    assert len(set(draws)) == 6
    assert draws[3:] == [10 + draw for draw in draws[:3]]

    with (sweep.path / "runs.csv").open() as file:
        written = list(csv.DictReader(file))
    assert [float(row["draw"]) for row in written] == draws
    assert written[0]["protocol.mode"] == "'=1+1"
    with (sweep.path / "means.csv").open() as file:
        means = [float(row["mean"]) for row in csv.DictReader(file) if row["measure"] == "draw"]
    assert means == pytest.approx([sum(draws[:3]) / 3, sum(draws[3:]) / 3])
    assert sweep.figures()[0]["columns"] == {"total": [18]}
    assert "Paired differences from" in (sweep.path / "report.html").read_text("utf-8")


def test_a_row_is_rerun_from_the_folder_alone_unless_its_data_changed(scenario):
    path = scenario("{repetitions: 2, vary: {protocol.x: [3]}}")
    folder = run_sweep(path, overrides={"log": {"limit": 0, "last_rounds": 0}}, jobs=1).path
    Path(path).unlink()
    Path("mine.py").unlink()
    sweep = open_sweep(folder)
    run = sweep.rerun(2)
    assert run.summary["measures"]["draw"] == sweep.rows()[1]["draw"]
    assert open_log(run).count() == sweep.rows()[1]["messages"] == 4
    with pytest.raises(InputError, match="rows are 1 to 2"):
        sweep.rerun(3)
    Path("links.csv").write_text("source,target\na,b\n")
    with pytest.raises(InputError, match="has changed"):
        sweep.rerun(2)


def test_failures_are_rows_and_only_a_killed_run_is_tried_again(scenario, begun):
    path = scenario("{timeout: 2, vary: {protocol.mode: [raise, die, wait, calm]}}")
    rows = run_sweep(path, jobs=1).rows()
    assert rows.column("status") == ["exception", "worker killed", "time limit", "ok"]
    assert "ZeroDivisionError" in rows[0]["failure"]
    assert "status 7" in rows[1]["failure"]
    Path("mended").touch()
    assert run_sweep(path).rows().column("status") == ["exception", "ok", "time limit", "ok"]
    assert run_sweep(path, overrides={"sweep.timeout": 60}).rows()[2]["ok"]
    assert [mode for mode, *_ in begun()[4:]] == ["die", "wait"]


def test_a_sweep_grows_in_place_and_never_replaces_other_results(scenario, begun):
    path = scenario("{vary: {protocol.x: [1]}}")
    first = run_sweep(path)
    with (first.path / "journal.jsonl").open("a") as journal:
        journal.write('{"key": "cut sho')
    grown = run_sweep(path, vary={"protocol.x": [0, 1]}, repetitions=2, jobs=1)
    assert (grown.path, len(grown.rows()), len(begun())) == (first.path, 4, 4)
    kept = (first.path / "runs.csv").read_bytes()

    Path("links.csv").write_text("source,target\na,b\n")
    with pytest.raises(InputError, match=r"links\.csv has changed"):
        run_sweep(path, out=first.path)
    changed = run_sweep(path)
    assert (changed.path.name, changed.rows()[0]["actors"]) == ("s-sweep-2", 2)
    assert run_sweep(path).path == changed.path
    assert len(begun()) == 5
    assert (first.path / "runs.csv").read_bytes() == kept
    with pytest.raises(InputError, match="holds no sweep"):
        run_sweep(path, out=".")


def test_a_file_that_changes_under_a_sweep_stops_it(scenario):
    with pytest.raises(InputError, match="has changed since the sweep began"):
        run_sweep(scenario("{vary: {protocol.mode: [calm, edit, late]}}"), out="out", jobs=1)
    assert open_sweep("out").rows().column("protocol.mode") == ["calm"]


@pytest.mark.skipif(os.name != "posix", reason="it sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_sweep_resumes_with_the_runs_that_had_not_ended(scenario, begun, launch, name):
    path = scenario("{vary: {protocol.mode: [one, two, wait, four]}}")
    process = launch(path, "--jobs", "1")
    begun(3)
    with pytest.raises(InputError, match="running already"):
        run_sweep(path)
    process.send_signal(getattr(signal, name))
    output, _ = process.communicate(timeout=60)
    assert process.returncode != 0
    assert "Traceback" not in output
    assert ("2 of 4 runs done" in output) == (name != "SIGKILL")
    assert len(open_sweep("runs/s-sweep").rows()) == 2

    Path("mended").touch()
    assert run_sweep(path, jobs=1).ok
    assert [mode for mode, *_ in begun()] == ["one", "two", "wait", "wait", "four"]


def test_a_broken_hook_costs_only_its_figures(scenario, launch):
    path = scenario("{repetitions: 1}")
    Path("mine.py").write_text(Path("mine.py").read_text().replace('r["curve"]', 'r["typo"]'))
    output, _ = launch(path).communicate(timeout=60)
    assert "sweep_figures raised KeyError: 'typo'" in output
    assert parquet.read_table("runs/s-sweep/runs.parquet")["ok"].to_pylist() == [True]


def test_an_edit_anywhere_in_a_protocols_package_is_noticed(scenario, monkeypatch):
    Path("site/toolkit").mkdir(parents=True)
    Path("site/toolkit/__init__.py").write_text("from netsim import Actor\nclass Base(Actor): ...")
    Path("site/toolkit/rates.py").write_text("RATE = 1")
    monkeypatch.syspath_prepend(Path("site").absolute())
    source = (
        Path("mine.py").read_text().replace("netsim import Actor", "toolkit import Base as Actor")
    )
    Path("mine.py").write_text(source)
    path = scenario("{repetitions: 1}")
    assert run_sweep(path, out="out").ok
    Path("site/toolkit/rates.py").write_text("RATE = 2")
    with pytest.raises(InputError, match="the code of package toolkit has changed"):
        run_sweep(path, out="out")
