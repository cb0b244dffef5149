import json
import tracemalloc

import duckdb
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from netsim import Actor, InputError, Term, simulate
from netsim.log import LogWriter, writer

pytestmark = pytest.mark.filterwarnings("ignore::netsim.log.IncompleteLog")


def arrivals(run):
    rows = run.log.messages(fate=["delivered", "duplicate"]).to_pylist()
    return sorted(
        ((r["receiver"], r["delivered"], r["sender"], json.loads(r["payload"])) for r in rows),
        key=repr,
    )


@pytest.mark.parametrize("links", ["perfect", "stormy", "reliable"])
@pytest.mark.parametrize("batch", [1, 10**9])
def test_the_log_holds_what_the_actors_received(chat, stormy, links, batch, monkeypatch):
    monkeypatch.setattr(writer, "_BATCH_MEMORY", batch)
    run = chat(faults=None if links == "perfect" else stormy, reliable=links == "reliable")
    received = [(str(id), *message) for id, inbox in run.results.items() for message in inbox]
    assert arrivals(run) == sorted(received, key=repr)
    assert run.log.coverage.messages == run.messages
    totals = run.log.sql(
        "SELECT count(*) n, sum(bytes) b, count(*) FILTER (fate = 'lost') lost, "
        "sum(attempts - 1) retries, sum(acks) acks FROM messages WHERE NOT extra"
    ).to_pylist()[0]
    faults = run.faults
    expected = faults.get("lost", 0), faults.get("retries"), faults.get("acknowledgements")
    assert tuple(totals.values()) == (run.messages, run.bytes, *expected)


def test_partitions_and_crashes_are_fates(chat):
    schedule = [{"round": 1, "crash": [3]}, {"round": 2, "partition": [[0, 1, 2, 4, 5]]}]
    run = chat(faults={"schedule": schedule})
    crashed = run.log.messages(fate="crashed").to_pydict()
    assert (set(crashed["receiver"]), set(crashed["delivered"])) == ({"3"}, {None})
    assert run.log.count(fate="partitioned") == run.faults["partitioned"] > 0


def iterating(by_hand, width):
    """Halving and adding small integers is exact, so both ways give the same floats."""

    class Iterating(Actor):
        async def run(self):
            await self.sleep(self.id % 3 == 0)
            self.state = f"state {self.id % 2}"
            self.broadcast("before")
            x = float(self.id) if width is None else np.arange(width, dtype=float) + self.id
            row = dict.fromkeys(self.neighbors[:2], 0.5)
            if by_hand:
                for _ in range(4):
                    self.broadcast(Term(x), to=row)
                    inbox = await self.next_round()
                    terms = [m for m in inbox if isinstance(m.payload, Term)]
                    x = x + sum(row.get(m.sender, 0) * m.payload.value for m in terms)
            else:
                await self.iterate(self.row(1, row), x, 4)
            self.broadcast("after")

    return Iterating


@pytest.mark.parametrize("width", [None, 3, 70])
@pytest.mark.parametrize("options", [{}, {"faults": {"loss": 0.3}}, {"log": {"actors": [2]}}])
def test_an_iteration_is_logged_as_the_loop_written_by_hand(width, options):
    graph = nx.gnm_random_graph(10, 18, seed=2)
    runs = [simulate(graph, iterating(hand, width), **{"log": True} | options) for hand in (0, 1)]
    tuned, by_hand = (pq.read_table(run.log.path).to_pylist() for run in runs)
    assert tuned == by_hand
    assert sum(row["type"] == "Term" for row in tuned) >= 4


def test_a_long_iteration_is_the_same_in_any_batches(monkeypatch):
    graph = nx.cycle_graph(7)
    nx.set_node_attributes(graph, {node: node**2 for node in graph}, "value")
    tables = []
    for batch in (10**9, 5000):
        monkeypatch.setattr(writer, "_BATCH_MEMORY", batch)
        log = simulate(graph, "average", params={"rounds": 30}, check=False, log=True).log
        tables.append(log.messages())
    assert pq.ParquetFile(log.path).num_row_groups > 5
    assert tables[0] == tables[1]


@pytest.mark.parametrize("faulty", [False, True])
def test_other_tools_open_the_file_and_a_broadcast_is_one_row(chat, stormy, tmp_path, faulty):
    path = tmp_path / "log.parquet"
    run = chat(path, faults=stormy if faulty else None)
    for frame in (
        pd.read_parquet(path),
        pl.read_parquet(path),
        duckdb.read_parquet(str(path)).df(),
    ):
        assert len(frame) < run.messages
        assert sum(len(json.loads(text)) for text in frame["receivers"]) == run.messages
        assert set(frame["state"]) == {"calm", "busy"}
        assert ("copies" in frame.columns) == faulty
    assert json.loads(pq.read_metadata(path).metadata[b"netsim.log"])["format"] == 1


@settings(max_examples=20)
@given(
    limit=st.integers(0, 150),
    last_rounds=st.integers(0, 3),
    rounds=st.sampled_from([None, "2-", "3-8", 4]),
    actors=st.sampled_from([None, [1], [2, 11]]),
    faulty=st.booleans(),
)
def test_every_round_is_either_whole_or_declared_missing(
    chat, stormy, limit, last_rounds, rounds, actors, faulty
):
    options = {"params": {"rounds": 12}, "faults": stormy if faulty else None}
    kept = {"limit": limit, "last_rounds": last_rounds, "rounds": rounds, "actors": actors}
    part, whole = chat(kept, **options).log, chat(**options).log
    missing = {r for first, last in part.coverage.missing for r in range(first, last + 1)}
    expected = [m for m in whole.messages(actor=actors).to_pylist() if m["round"] not in missing]
    assert part.messages(actor=actors).to_pylist() == expected
    assert part.coverage.rows <= 2 * limit
    assert part.coverage.fingerprints == whole.coverage.fingerprints


class Failing(Actor):
    async def run(self):
        while self.round < 50:
            self.broadcast(self.round)
            await self.next_round()
        self.broadcast("last words")
        raise ValueError


def test_past_the_limit_the_rounds_before_a_failure_are_kept():
    run = simulate(nx.path_graph(2), Failing, log={"limit": 10, "last_rounds": 3}, strict=False)
    assert run.log.coverage.missing == [(5, 47)]
    assert set(run.log.messages()["round"].to_pylist()) == {0, 1, 2, 3, 4, 48, 49, 50}
    assert run.log.count(payload="last words") == 2
    assert "rounds 5-47" in run.log.coverage.summary()["note"]


class Bulky(Actor):
    async def run(self):
        for round in range(200):
            self.broadcast(np.full(100_000, round))
            await self.next_round()


def test_memory_does_not_grow_with_the_traffic(tmp_path):
    log = LogWriter(tmp_path / "log.parquet")
    tracemalloc.start()
    run = simulate(nx.path_graph(2), Bulky, observers=[log])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert log.coverage.complete
    assert peak < run.bytes / 10


def test_large_payloads_reach_the_limit_in_megabytes():
    settings = {"payloads": "full", "megabytes": 0.5, "last_rounds": 1}
    assert simulate(nx.path_graph(2), Bulky, log=settings).log.coverage.missing == [(2, 198)]


def test_a_run_without_messages_has_an_empty_log(sending):
    log = sending([]).log
    assert (log.count(), len(log.totals("link")), len(log.story(0))) == (0, 0, 0)


def test_a_file_is_never_overwritten(chat, tmp_path):
    (tmp_path / "mine").write_text("data")
    with pytest.raises(InputError, match="exists already"):
        chat(tmp_path / "mine")
    assert (tmp_path / "mine").read_text() == "data"


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"actors": ["nobody"]}, "no actor 'nobody'"),
        ({"limt": 5}, "log.limt"),
        ({"rounds": "9-3"}, "end before they begin"),
    ],
)
def test_bad_settings_are_named(chat, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        chat(settings)
