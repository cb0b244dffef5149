import json
import shutil
from collections import Counter

import networkx as nx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netsim import Actor, IncompleteLog, InputError, open_log, simulate


@pytest.fixture(scope="module", params=[False, True], ids=["perfect", "faulty"])
def run(request, chat, stormy):
    return chat(faults=stormy if request.param else None)


IDS = st.lists(st.integers(0, 11), min_size=1, max_size=10)
FILTERS = {
    "rounds": st.tuples(st.integers(0, 3), st.integers(3, 6)),
    "actor": IDS,
    "sender": IDS,
    "receiver": IDS,
    "state": st.sampled_from([["calm"], ["calm", "busy"]]),
    "type": st.sampled_from([["str"], ["float"]]),
    "fate": st.sampled_from([["delivered"], ["lost", "duplicate"]]),
    "payload": st.sampled_from(["1 in", "0.5", "7"]),
}


def passes(message, key, wanted):
    if key == "rounds":
        return wanted[0] <= message["round"] <= wanted[1]
    if key == "payload":
        return wanted in message["payload"]
    values = [message["sender"], message["receiver"]] if key == "actor" else [message[key]]
    return not set(values).isdisjoint(map(str, wanted))


@given(keys=st.sets(st.sampled_from(sorted(FILTERS)), max_size=3), data=st.data())
def test_filters_pass_what_a_loop_would(run, keys, data):
    filters = {key: data.draw(FILTERS[key]) for key in sorted(keys)}
    everything = run.log.messages().to_pylist()
    expected = [m for m in everything if all(passes(m, *item) for item in filters.items())]
    assert run.log.messages(**filters).to_pylist() == expected
    sends = [(s["sender"], s["payload"]) for s in run.log.sends(**filters).to_pylist()]
    assert sends == list(dict.fromkeys((m["sender"], m["payload"]) for m in expected))


def test_a_condition_in_sql(run):
    large = [m for m in run.log.messages(type=float).to_pylist() if float(m["payload"]) > 0.5]
    assert run.log.messages(where="value > 0.5 -- large").to_pylist() == large != []


@pytest.mark.parametrize("from_rows", [{}, {"where": "true"}])
def test_totals_equal_the_engines_counts(run, from_rows):
    for key in ("round", "state", "type"):
        totals = run.log.totals(key, **from_rows).to_pylist()
        counts = {row[key]: (row["messages"], row["bytes"]) for row in totals}
        assert counts == getattr(run.traffic, f"by_{key}")
    traffic = run.traffic
    columns = map(str, run.network.ids), traffic.sent, traffic.sent_bytes, traffic.received
    actors = {tuple(row.values()) for row in run.log.totals("actor", **from_rows).to_pylist()}
    assert actors == {row for row in zip(*columns, strict=True) if any(row[1:])}


def test_totals_by_link_and_fate(run):
    counts = Counter(
        (m["sender"], m["receiver"], m["fate"]) for m in run.log.messages().to_pylist()
    )
    totals = run.log.totals("link,fate").to_pylist()
    assert {(t["sender"], t["receiver"], t["fate"]): t["messages"] for t in totals} == counts
    assert totals[0]["messages"] == max(counts.values())


@given(ends=st.permutations(range(12)), since=st.integers(0, 2), by=st.integers(2, 8))
def test_influence_agrees_with_the_graph_of_actors_in_time(run, ends, since, by):
    source, target = map(str, ends[:2])
    messages = [m for m in run.log.messages().to_pylist() if m["delivered"] is not None]
    timed = nx.DiGraph(((str(a), r), (str(a), r + 1)) for a in range(12) for r in range(12))
    timed.add_edges_from(
        ((m["sender"], m["round"]), (m["receiver"], m["delivered"])) for m in messages
    )
    times = [r for a, r in nx.descendants(timed, (source, since)) if a == target and r <= by]

    chain = run.log.influence(source, target, by, since).to_pylist()
    assert bool(chain) == bool(times)
    holder, now = source, since
    for hop in chain:
        assert hop in messages
        assert hop["sender"] == holder
        assert hop["round"] >= now
        holder, now = hop["receiver"], hop["delivered"]
    assert not chain or (holder, now) == (target, min(times))


class Echo(Actor):
    async def run(self):
        self.broadcast("hello")
        self.state = "listen"
        inbox = await self.next_round()
        self.log.info("heard", count=len(inbox))
        self.send(self.neighbors[0], "thanks")
        self.state = "leave"
        self.broadcast("bye")
        await self.sleep(2)
        self.broadcast("to nobody")


def test_a_story_is_in_order():
    faults = {"schedule": [{"round": 2, "crash": [1]}]}
    log = simulate(nx.path_graph(3), Echo, log=True, faults=faults).log
    lines = [
        (x["round"], x["event"], x["peers"], x["name"], x["detail"])
        for x in log.story(1).to_pylist()
    ]
    assert lines == [
        (0, "sent", ["0", "2"], "str", '"hello"'),
        (0, "state", None, "listen", None),
        (1, "received", ["0"], "str", '"hello"'),
        (1, "received", ["2"], "str", '"hello"'),
        (1, "log", None, "heard", '{"level":"info","count":2}'),
        (1, "sent", ["0"], "str", '"thanks"'),
        (1, "state", None, "leave", None),
        (1, "sent", ["0", "2"], "str", '"bye"'),
        (2, "fault", None, "crash", None),
    ]
    assert log.story(1, rounds=1).to_pylist() == log.story(1).to_pylist()[2:-1]


def test_mail_due_after_the_end_was_not_received():
    log = simulate(nx.path_graph(2), Echo, log=True).log
    assert log.story(0).to_pylist()[-1]["event"] == "sent"
    assert len(log.influence(0, 1, since=3)) == 0


def test_every_query_says_which_rounds_are_missing(chat):
    run = chat({"limit": 20, "last_rounds": 1})
    log, [(first, last)] = run.log, run.log.coverage.missing
    for query in [
        log.messages,
        log.sends,
        log.count,
        log.totals,
        lambda: log.totals("link"),
        lambda: log.story(1),
        lambda: log.influence(1, 2),
        lambda: log.sql("SELECT 1"),
    ]:
        with pytest.warns(IncompleteLog, match=f"rounds {first}-{last}") as caught:
            query()
        assert caught[0].filename == __file__
    with pytest.warns(IncompleteLog, match="complete"):
        assert sum(log.totals("state")["messages"].to_pylist()) == run.messages


@pytest.mark.filterwarnings("error")
def test_a_query_within_a_slice_needs_no_warning(chat):
    assert chat({"rounds": "2-4", "actors": [1]}).log.count(rounds="2-3", actor=1) > 0


def test_odd_ids_stay_text(chat):
    ids = ["007", "7", "O'Neil", 'a","b', "b", "Ana María", "x'); DROP VIEW stored; --", "\\"]
    run = chat(graph=nx.complete_graph(ids))
    for id in ids:
        assert run.log.count(receiver=id) == len(run.results[id]) > 0
        assert run.log.count(payload=f"{id} in", sender=id) == run.log.count(sender=id, type=str)
    grid = chat(graph=nx.grid_2d_graph(2, 2))
    assert grid.log.count(receiver=(0, 1)) == len(grid.results[0, 1]) > 0


@pytest.mark.parametrize("name", ["run[1]", "round=5", "it's ?"])
def test_a_path_is_not_read_as_a_pattern(chat, tmp_path, name):
    chat(tmp_path / "run1" / "log.parquet", seed=5)
    run = chat(tmp_path / name / "log.parquet")
    log = open_log(tmp_path / name / "log.parquet")
    assert (log.count(), log.count(rounds=0)) == (run.messages, run.traffic.by_round[0].messages)


@pytest.mark.parametrize(
    ("ask", "complaint"),
    [
        (lambda log: log.messages(actor="nobody"), "no actor 'nobody'"),
        (lambda log: log.messages(fate="eaten"), "no fate 'eaten'"),
        (lambda log: log.messages(colour="red"), "no filter 'colour'"),
        (lambda log: log.messages(limit=-1), "limit"),
        (lambda log: log.totals("colour"), "no totals by 'colour'"),
        (lambda log: log.influence(1, 1), "two different actors"),
        (lambda log: log.sql("SELECT colour FROM messages"), "The views are"),
        (lambda log: log.sql("SELECT state::INT FROM messages"), "the query failed"),
        (lambda log: log.sql(""), "query"),
    ],
)
def test_bad_questions_are_input_errors(run, ask, complaint):
    with pytest.raises(InputError, match=complaint):
        ask(run.log)


def test_sql_reaches_no_other_file_and_no_extension(run, tmp_path):
    (tmp_path / "other.csv").write_text("a\n1\n")
    for query in [
        f"FROM '{tmp_path}/other.csv'",
        f"COPY (SELECT 1) TO '{tmp_path}/new.csv'",
        f"INSTALL '{tmp_path}/other.csv'",
    ]:
        with pytest.raises(InputError, match="disabled"):
            run.log.sql(query)
    settings = run.log.sql(
        "SELECT value FROM duckdb_settings() WHERE name LIKE '%known_extensions'"
    )
    assert settings["value"].to_pylist() == ["false", "false"]


def test_files_that_are_not_logs(chat, tmp_path):
    log, path = chat().log, tmp_path / "file.parquet"
    table = pa.table({"a": [1]})
    for metadata, complaint in [
        ({}, "not a netsim message log"),
        ({"netsim.log": json.dumps({"format": 2})}, "Upgrade netsim"),
        ({"netsim.log": json.dumps({"format": 1})}, "can't be read"),
    ]:
        pq.write_table(table.replace_schema_metadata(metadata), path)
        with pytest.raises(InputError, match=complaint):
            open_log(path)
    shutil.copy(log.path, path)
    path.write_bytes(path.read_bytes()[:-20])
    with pytest.raises(InputError, match="parquet: can't be read"):
        open_log(path)


def test_a_chain_that_is_found_long_before_the_end_of_a_large_log():
    graph = nx.complete_graph(40)
    nx.set_node_attributes(graph, 1.0, "value")
    log = simulate(graph, "average", params={"rounds": 500}, log=True).log
    assert log.influence(0, 1)["round"].to_pylist() == [0]
    assert log.count(rounds=0) == 40 * 39
