import csv
import errno
import hashlib
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from pyarrow import parquet

from netsim import InputError, Observer
from netsim.report import write_report
from netsim.runs import events, open_run, run_scenario
from netsim.runs.storage import Claim, write_whole


def rows(folder):
    with (folder.path / "results.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_what_a_folder_holds(scenario):
    folder = open_run(run_scenario(scenario(), seed=3))
    summary = folder.summary
    assert (folder.path, folder.ok, summary["seed"]) == (Path("runs/s"), True, 3)
    assert (summary["rounds"], summary["messages"], summary["bytes"]) == (5, 20, 4 + 16 * 10)
    assert summary["by_state"]["weigh"] == summary["by_type"]["int"] == {"messages": 4, "bytes": 4}
    assert summary["log"]["messages"] == 20
    recorded, resolved = summary["inputs"]
    assert resolved["path"] == "scenario.yaml"
    assert recorded["sha256"] == hashlib.sha256(Path("links.csv").read_bytes()).hexdigest()
    assert [float(row["result"]) for row in rows(folder)] == folder.results()["result"].to_pylist()
    assert folder.links().to_pydict() == {"source": [0, 1], "target": [1, 2], "weight": [1, 1]}
    assert [e["name"] for e in folder.events() if e["actor"] == "b"] == ["weigh", "mix"]
    assert folder.figures()["roles"][0]["steps"][0] == ["weigh", "mix", 3]


def test_traffic_is_kept_with_the_log_off(scenario):
    folder = run_scenario(scenario(keys="log: false"))
    assert not (folder.path / "messages.parquet").exists()
    assert folder.traffic()["state"].to_pylist() == ["weigh"] + ["mix"] * 4
    assert folder.traffic()["messages"].to_pylist() == [4] * 5
    assert folder.actors()["sent"].to_pylist() == [5, 10, 5]


def test_a_folder_reruns_without_the_users_code(scenario):
    Path("beside_mine.py").write_text("TEN = 10")
    code = """
        from beside_mine import TEN
        class Mine(Actor):
            class Params(Actor.Params):
                add: float = 1
            async def run(self):
                return self.rng.random() + TEN + self.params.add
        class Liar(Actor):
            async def run(self):
                return -1.0
    """
    keys = "faults: {byzantine: [{actors: c, runs: 'mine.py:Liar'}]}"
    first = run_scenario(scenario(code, keys), seed=4, overrides={"protocol.add": 5})
    assert (first.path / "beside_mine.py").read_text() == "TEN = 10"
    Path("mine.py").unlink()
    assert first.changed_inputs() == []
    assert rows(run_scenario(first.path)) == rows(first)
    assert [int(float(row["result"])) for row in rows(first)] == [15, 15, -1]


def test_changed_inputs_are_named(scenario):
    folder = run_scenario(scenario())
    Path("links.csv").write_text("source,target\na,c\n")
    assert folder.changed_inputs() == [f"{Path('links.csv').resolve()} has changed"]
    Path("links.csv").unlink()
    assert folder.changed_inputs()[0].endswith("is gone")


def test_nothing_is_overwritten(scenario):
    first, second = run_scenario(scenario()), run_scenario("s.yaml")
    assert (first.path.name, second.path.name) == ("s", "s-2")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    for out in [first.path, ".", "links.csv", "links.csv/below"]:
        with pytest.raises(InputError):
            run_scenario("s.yaml", out=out)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before
    Path("empty").mkdir()
    assert run_scenario("s.yaml", out="empty").ok


def test_runs_that_start_together_get_folders_of_their_own(scenario):
    with ThreadPoolExecutor(8) as pool:
        assert len(set(pool.map(lambda _: Claim(None, "s").path, range(40)))) == 40


def test_bad_data_leaves_no_folder(scenario):
    scenario()
    Path("links.csv").write_text("source,target,weight\na,b,-2\n")
    Path("kept").mkdir()
    for out in [None, "new/deep", "kept"]:
        with pytest.raises(InputError, match=r"links\.csv, line 2"):
            run_scenario("s.yaml", out=out)
    assert sorted(path.name for path in Path().rglob("*")) == ["kept", "links.csv", "s.yaml"]


def test_a_failed_run_is_readable_and_marks_its_actors(scenario):
    code = """
        class Mine(Actor):
            async def run(self):
                if self.id == "a":
                    return 1
                await self.sleep(3)
                self.log.info("about to divide", by=0)
                return 1 / 0
    """
    folder = open_run(run_scenario(scenario(code, "faults: {schedule: [{round: 1, crash: c}]}")))
    assert (folder.status, folder.ok) == ("exception", False)
    assert "return 1 / 0" in folder.summary["failure"]
    marks = [(row["result"], row["status"]) for row in rows(folder)]
    assert marks == [("1", "ok"), ("", "undecided"), ("", "crashed")]
    assert [event["kind"] for event in folder.events()] == ["fault", "log"]


@pytest.mark.parametrize("hook", ["table", "measures", "figures"])
def test_a_broken_hook_fails_the_run_and_loses_no_result(scenario, hook):
    code = f"""
        class Mine(Actor):
            async def run(self):
                return 7
            @classmethod
            def {hook}(cls, run):
                raise KeyError("oops")
    """
    folder = run_scenario(scenario(code))
    assert not folder.ok
    assert 'raise KeyError("oops")' in folder.summary["failure"]
    assert [row["result"] for row in rows(folder)] == ["7"] * 3


def test_results_of_any_shape(scenario):
    code = """
        class Hush(Message):
            secret = True
            pin: int
        class Mine(Actor):
            async def run(self):
                first = self.id == "a"
                self.log.info("odd", keyed={(1, 2): np.float32("nan")}, big=np.zeros(10**6))
                self.log.info("hush", within=[Hush(1234)])
                return {
                    "mixed": 1 if first else "=1+1",
                    "switch": True if first else 2.5,
                    "exact": 2**60 + 1 if first else 0.5,
                    "big": 2**70,
                    "nested": {"k": np.arange(2), "s": {3, 1}},
                    "raw": b"\\xff",
                }
    """
    folder = run_scenario(scenario(code))
    first, second, _ = rows(folder)
    assert first == {
        "id": "a",
        "mixed": "1",
        "switch": "true",
        "exact": str(2**60 + 1),
        "big": str(2**70),
        "nested": '{"k":[0,1],"s":[1,3]}',
        "raw": "ff",
    }
    assert (second["mixed"], folder.results()["mixed"][1].as_py()) == ("'=1+1", "=1+1")
    fields, hushed, *_ = (event["fields"] for event in folder.events())
    assert hushed["within"] == ["(secret Hush)"]
    assert fields["keyed"] == {"[1, 2]": "nan"}
    assert fields["big"] == "array of float64, shape (1000000,)"


def test_events_are_bounded_and_keep_the_last(scenario, monkeypatch):
    monkeypatch.setattr(events, "MAX_BYTES", 10_000)
    monkeypatch.setattr(events, "LAST_KEPT", 30)
    code = """
        class Mine(Actor):
            async def run(self):
                for _ in range(2000):
                    self.log.info("tick")
                    await self.next_round()
                return 0
    """
    folder = run_scenario(scenario(code))
    rounds = [event["round"] for event in folder.events()]
    assert rounds == [n // 3 for n in [*range(1000), *range(5970, 6000)]]
    counts = {"written": 1030, "dropped": 4970, "missing_rounds": [333, 1990]}
    assert folder.summary["events"] == counts


def test_whenever_the_disk_fills_the_folder_does_not_look_finished(scenario, monkeypatch):
    files = len(list(run_scenario(scenario()).path.iterdir()))
    finished = []
    for room in range(files + 1):
        writes = iter(range(room))

        def fsync(_, writes=writes):
            if next(writes, None) is None:
                raise OSError(errno.ENOSPC, "No space left on device")

        monkeypatch.setattr(os, "fsync", fsync)
        out = Path(f"room{room}")
        try:
            folder = run_scenario("s.yaml", out=out)
        except OSError:
            assert not out.exists()
            continue
        assert open_run(out).ok == folder.ok
        assert folder.ok or "No space left" in folder.summary["failure"]
        assert not list(out.glob("*.part*"))
        finished.append(folder.ok)
    assert finished == [False] * (len(finished) - 1) + [True]


def test_an_interrupted_run_is_saved_before_ctrl_c_goes_on(scenario):
    class Impatient(Observer):
        def started(self, simulation):
            self.simulation = simulation

        def round_ended(self, traffic):
            assert open_run("runs/s").status == "unfinished"
            if traffic.round == 2:
                self.simulation.interrupt()

    with pytest.raises(KeyboardInterrupt):
        run_scenario(scenario(), observers=[Impatient()])
    folder = open_run("runs/s")
    assert (folder.status, folder.summary["messages"]) == ("interrupted", 12)
    assert {row["status"] for row in rows(folder)} == {"undecided"}


def test_no_password_reaches_the_folder(scenario):
    code = """
        class Idle(Actor):
            async def run(self):
                return 0
        class Mine(Protocol):
            actor, takes = Idle, "sites"
            def prepare(self, sites, seed):
                return Network.from_links(["a"], [], [], attrs={"site": sites})
    """
    scenario(code)
    site = "{name: a, table: t, database: 'postgresql://me:hunter2@localhost/lab'}"
    Path("s.yaml").write_text(f"protocol: mine.py:Mine\nsites: [{site}]")
    folder = run_scenario("s.yaml")
    assert "postgresql://me@localhost/lab" in folder.scenario_path.read_text()
    assert not any(b"hunter2" in path.read_bytes() for path in folder.path.iterdir())
    assert "hunter2" not in str(folder.actors().to_pylist())


def test_long_figures_are_thinned_and_say_so(scenario):
    code = """
        class Mine(Actor):
            async def run(self):
                return 0
            @classmethod
            def figures(cls, run):
                x = np.arange(50_000)
                yield Lines(title="L", series=[Series("spike", x, (x == 31_337) * 9.0)])
                yield Scatter(title="S", x=x, y=2 * x, groups=[n % 3 or None for n in x])
    """
    lines, scatter = run_scenario(scenario(code)).figures()["figures"]
    [curve] = lines["series"]
    assert len(curve["x"]) <= 2000
    assert (31_337, 9) in zip(curve["x"], curve["y"], strict=True)
    assert scatter["caption"] == "A random 20,000 of 50,000 points."
    assert scatter["groups"] == [x % 3 or None for x in scatter["x"]]


def test_nothing_outside_a_folder_is_read_or_written(scenario):
    folder = run_scenario(scenario()).path
    Path("private").write_text("mine")
    (folder / f"report.html.{os.getpid()}.part").symlink_to(Path("private").absolute())
    write_whole(folder / "report.html", b"page")
    assert Path("private").read_text() == "mine"
    (folder / "results.csv").unlink()
    (folder / "results.csv").symlink_to("../../private")
    with pytest.raises(InputError, match=r"results\.csv: this is a link"):
        open_run(folder)


@pytest.mark.parametrize(
    "name", ["actors.parquet", "traffic.parquet", "figures.json", "events.jsonl"]
)
def test_a_file_of_another_kind_is_named(scenario, name):
    folder = run_scenario(scenario()).path
    other = (folder / "links.parquet").read_bytes() if name.endswith("parquet") else b"[1]\n"
    (folder / name).write_bytes(other)
    with pytest.raises(InputError, match=f"{name}.*can't be read"):
        write_report(folder)


def test_folders_that_cannot_be_read(scenario):
    folder = run_scenario(scenario())
    with pytest.raises(InputError, match="newest run inside it is runs"):
        open_run("runs")
    with pytest.raises(InputError, match="Did you mean runs"):
        open_run("s")
    with pytest.raises(InputError, match="no such folder"):
        open_run("nowhere")
    parquet.write_table(folder.actors().slice(1), folder.path / "actors.parquet")
    with pytest.raises(InputError, match=r"actors\.parquet.*rows, and the run had \d+ actors"):
        write_report(folder.path)
    (folder.path / "links.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"links\.parquet: can't be read"):
        folder.links()
    with (folder.path / "events.jsonl").open("a") as file:
        file.write('{"round": 9, "ac')
    assert len(list(folder.events())) == folder.summary["events"]["written"]
    for text, words in [
        (json.dumps(folder.summary | {"format": 2}), "Upgrade netsim"),
        ("[]", "not the summary"),
        ("{\n{", "line 2"),
    ]:
        (folder.path / "summary.json").write_text(text)
        with pytest.raises(InputError, match=words):
            open_run(folder)
