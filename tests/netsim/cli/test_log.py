"""`netsim log`, `diff` and `replay`."""

import csv
import io
import json
import shutil
import subprocess
import sys

import pytest

from netsim import open_run
from netsim.cli import main

ACTOR = """
from pathlib import Path
from netsim import Actor

Path("code-ran").touch()

class Greet(Actor):
    async def run(self):
        for _ in range(300):
            self.broadcast({"to": "\\x1b[31m all", "luck": self.rng.random()})
            await self.next_round()
"""
SCENARIO = """
topology: {edges: links.csv}
protocol: {name: greet.py:Greet}
"""
NETSIM = [sys.executable, "-c", "import sys, netsim.cli; sys.exit(netsim.cli.main())"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "greet.py").write_text(ACTOR)
    (folder / "greet.yaml").write_text(SCENARIO)
    (folder / "links.csv").write_text("source,target\n=1+1,b\nb,c\nc,\x1bd\n")
    variants = {"a": [], "same": [], "seeded": ["--seed=2"], "off": ["--set=log=false"]}
    variants["cut"] = ["--set=log.limit=40", "--set=log.last_rounds=5"]
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, options in variants.items():
            assert main(["run", "greet.yaml", "--out", name, *options]) == 0
    return folder


@pytest.fixture
def netsim(runs, capsys, monkeypatch):
    monkeypatch.chdir(runs)

    def netsim(*arguments, status=0):
        capsys.readouterr()
        assert main(arguments) == status
        return capsys.readouterr()

    return netsim


def test_each_format_has_a_row_per_message(netsim):
    table = netsim("log", "a").out.splitlines()
    lines = list(map(json.loads, netsim("log", "a", "--format", "jsonl").out.splitlines()))
    cells = list(csv.DictReader(io.StringIO(netsim("log", "a", "--format", "csv").out)))
    assert len(table) - 1 == len(lines) == len(cells) == open_run("a").summary["messages"]
    assert table[0].split() == ["round", "sender", "receiver", "state", "type", "bytes", "payload"]
    assert [line["payload"] for line in lines] == [json.loads(row["payload"]) for row in cells]
    assert "\x1b" not in "".join(table)
    assert "'=1+1" in {row["sender"] for row in cells}


def test_filters_and_limits(netsim):
    arguments = "log", "a", "-r", "3-4", "--sender", "b", "--receiver", "c", "-f", "jsonl"
    assert [json.loads(line)["round"] for line in netsim(*arguments).out.splitlines()] == [3, 4]
    assert len(netsim("log", "a", "-n", "7").out.splitlines()) == 8
    assert netsim("log", "a", "--payload", "absent", "-f", "csv").out.count("\n") == 1


def test_a_screen_gets_the_first_rows_cut_to_its_width(netsim, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setenv("COLUMNS", "60")
    out, err = netsim("log", "a")
    assert (len(out.splitlines()), max(map(len, out.splitlines()))) == (101, 60)
    assert "first 100 rows" in err


def test_questions(netsim):
    def answer(*question):
        return list(map(json.loads, netsim("log", "a", "-f", "jsonl", *question).out.splitlines()))

    assert answer("--totals", "state")[0]["messages"] == 1800
    assert [line["event"] for line in answer("--story", "b", "-r", "1")] == [
        *["received"] * 2,
        "sent",
    ]
    assert [hop["receiver"] for hop in answer("--influence", "=1+1", "c", "-r", "2")] == ["b", "c"]
    assert "No chain" in netsim("log", "a", "--influence", "=1+1", "c", "-r", "1").err
    query = "SELECT count(*) AS n, 'nan'::DOUBLE AS x, [1] AS list FROM results"
    assert answer("--sql", query) == [{"n": 4, "x": "nan", "list": [1]}]
    assert netsim("log", "a", "--sql", query, "-f", "csv").out == "n,x,list\n4,nan,[1]\n"


def test_missing_rounds_are_named_outside_the_data(netsim):
    out, err = netsim("log", "cut", "-f", "jsonl")
    assert "rounds 10-294" in err
    assert len(list(map(json.loads, out.splitlines()))) == 90
    assert open_run("cut").summary["log"]["missing"] == [[10, 294]]


@pytest.mark.parametrize(
    ("option", "hint"),
    [
        ("--rounds=9999", "last round is 300"),
        ("--type=int", "has: dict"),
        ("--state=x", "has: run"),
    ],
)
def test_an_empty_answer_says_what_the_run_has(netsim, option, hint):
    assert hint in netsim("log", "a", option).err


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("log off", "netsim replay"),
        ("log nowhere", "no such folder"),
        ("log a --rounds soon", "'soon' is not a round"),
        ("log a --story b --totals round", "does not go with"),
        ("log a --sql x --actor b", "--actor does not go with --sql"),
        ("log a --where payload::INT>1", "the query failed"),
        ("log a --where payload::INT>1 -f csv", "the query failed"),
        ("diff a links.csv", "not a message log"),
        ("report a --rounds 9999", "the last is 300"),
        ("report a --out a.pdf", "HTML"),
        ("replay a --out same", "already in use"),
    ],
)
def test_bad_input_exits_with_2(netsim, arguments, complaint):
    assert complaint in netsim(*arguments.split(), status=2).err


@pytest.mark.parametrize("name", ["messages.parquet", "events.jsonl", "actors.parquet"])
def test_a_damaged_file_is_named(netsim, tmp_path, name):
    shutil.copytree("a", tmp_path / "copy")
    (tmp_path / "copy" / name).write_text("not what it was\n")
    for command in (["log", "--story", "b"], ["diff", "a"]):
        assert name in netsim(*command, str(tmp_path / "copy"), status=2).err


def test_diff(netsim):
    assert "the same" in netsim("diff", "a", "same").out
    assert "the same" in netsim("diff", "a", "cut").out
    assert "not compared" in netsim("diff", "a", "off").out
    assert netsim("diff", "a", "seeded", status=1).out.count('"luck"') == 2


def test_replay(netsim, tmp_path):
    assert "identical" in netsim("replay", "cut", "-r", "150", "-o", str(tmp_path / "slice")).out
    assert netsim("log", str(tmp_path / "slice")).out == netsim("log", "a", "-r", "150").out
    shutil.copytree("a", tmp_path / "copy")
    (tmp_path / "copy" / "greet.py").unlink()
    assert "greet.py is gone" in netsim("replay", str(tmp_path / "copy"), status=1).out


def test_reading_runs_no_code_and_outlives_a_closed_pipe(runs, tmp_path):
    subprocess.run([*NETSIM, "diff", runs / "a", runs / "same"], cwd=tmp_path, check=True)
    command = [*NETSIM, "log", runs / "a", "--format", "jsonl"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, cwd=tmp_path, **pipes) as child:
        assert json.loads(child.stdout.readline())["round"] == 0
        child.stdout.close()
        assert child.stderr.read() == b""
    assert child.returncode == 0
    assert not any(tmp_path.iterdir())
