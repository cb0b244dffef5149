import base64
import gzip
import json
import re
import subprocess
import sys
from itertools import accumulate

import networkx as nx
import numpy as np
import pyarrow as pa
import pytest
from scipy.spatial.distance import pdist, squareform

from netsim import InputError, Network
from netsim.cli import main
from netsim.log import open_log
from netsim.report import history, network, page, write_report
from netsim.report.columns import columns_of
from netsim.report.layout import layout


def data_in(path):
    packed = re.search(r'application/gzip">([^<]*)', path.read_text("utf-8"))[1]
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def messages_in(data):
    steps, labels = data["messages"]["steps"], data["messages"]["labels"]
    ids = data["actors"]["names"] + labels["others"]
    columns = (accumulate(steps[name]) for name in ("round", "sender", "receiver", "payload"))
    return [(r, ids[s], ids[t], labels["payload"][p]) for r, s, t, p in zip(*columns, strict=True)]


def logged(run, **filters):
    table = open_log(run, warn=False).messages(**filters)
    return [(m["round"], m["sender"], m["receiver"], m["payload"]) for m in table.to_pylist()]


@pytest.fixture(scope="module")
def ring(make_run):
    topology = {"generator": "cycle_graph", "args": [300]}
    return make_run(topology=topology, protocol={"name": "mine.py:Noisy", "rounds": 40})


def test_a_small_run_is_held_whole(ring):
    data = data_in(write_report(ring))
    assert messages_in(data) == logged(ring)
    assert data["messages"]["note"] == ""
    assert np.sum(data["traffic"]["bytes"]) == ring.summary["bytes"]


def test_a_page_is_thinned_to_fit_and_what_it_claims_is_whole(ring, monkeypatch):
    monkeypatch.setattr(page, "MAX_BYTES", 400_000)
    monkeypatch.setattr(history, "MAX_MESSAGES", 30_000)
    path = write_report(ring)
    data = data_in(path)
    held = data["messages"]
    followed = {data["actors"]["names"][position] for position in held["followed"]}
    assert path.stat().st_size <= 400_000
    assert {0, 39} <= set(held["whole"])
    assert held["partial"]
    assert messages_in(data) == [
        m
        for m in logged(ring)
        if m[0] in held["whole"] or (m[0] in held["partial"] and followed & set(m[1:3]))
    ]


def test_chosen_rounds_and_actors(ring, capsys):
    assert main(["report", str(ring.path), "--rounds", "5-7", "--actor", "9", "--actor", "20"]) == 0
    chosen = logged(ring, rounds="5-7", actor=[9, 20])
    assert messages_in(data_in(ring.path / "report.html")) == chosen
    assert main(["report", str(ring.path), "--actor", "zed"]) == 2
    assert "there is no actor 'zed'" in capsys.readouterr().err


def test_rounds_that_the_log_lacks_are_not_claimed(make_run):
    run = make_run(log={"limit": 4, "last_rounds": 1})
    assert data_in(write_report(run))["messages"]["whole"] == [0, 3]
    assert "only counts for rounds 1-2" in (run.path / "report.html").read_text("utf-8")


def test_a_huge_network_is_aggregated_and_drawn_in_part(ring, monkeypatch):
    for name, value in {"MAX_ACTORS": 100, "PART_DRAWN": 50, "GROUPED_FROM": 100}.items():
        monkeypatch.setattr(network, name, value)
    data = data_in(write_report(ring))
    assert (data["groups"]["members"], data["groups"]["first"]) == ([100] * 3, True)
    assert len(data["groups"]["sources"]) == 3
    assert "50 of 300 actors" in data["actors"]["note"]
    assert set(logged(ring, actor=0)) < set(messages_in(data)) < set(logged(ring))


def test_only_an_earlier_report_is_replaced(make_run, tmp_path):
    run = make_run()
    assert write_report(run, tmp_path).read_bytes() == write_report(run, tmp_path).read_bytes()
    for out in run.path / "results.csv", tmp_path / "absent" / "page.html":
        with pytest.raises(InputError):
            write_report(run, out)
    assert (run.path / "results.csv").read_text().startswith("id,side")


def test_a_report_runs_none_of_the_folders_code(make_run):
    run = make_run()
    (run.path / "mine.py").write_text("raise SystemExit('it ran')")
    subprocess.run([sys.executable, "-m", "netsim", "report", run.path], check=True)


def test_damaged_figures_are_named(make_run):
    run = make_run()
    (run.path / "figures.json").write_text('{"figures": [{"kind": "pie"}], "roles": []}')
    with pytest.raises(InputError, match=r"figures\.json"):
        write_report(run)


def test_each_period_can_colour_the_network(make_run):
    actors = make_run().actors()
    results = pa.table({"period": [0, 1, 1], "id": ["ana", "bo", "ana"], "group": ["x", "y", "z"]})
    first, second, *_ = columns_of(actors, results, 5)
    ana = actors["id"].to_pylist().index("ana")
    found = [(column.name, column.labels[int(column.values[ana])]) for column in (first, second)]
    assert found == [("group, period 0", "x"), ("group, period 1", "z")]


def distances(graph):
    points = layout(Network.from_graph(graph).adjacency())
    return pdist(np.column_stack([points.real, points.imag]))


@pytest.mark.parametrize(
    "graph",
    [
        nx.complete_graph(4),
        nx.complete_graph(80),
        nx.star_graph(500),
        nx.path_graph(5),
        nx.empty_graph(9),
        nx.gnp_random_graph(600, 0.002, seed=1),
    ],
    ids=str,
)
def test_no_two_nodes_coincide(graph):
    assert distances(graph).min() > 0.3


def test_communities_lie_apart():
    apart = squareform(distances(nx.planted_partition_graph(8, 80, 0.1, 0.002, seed=1)))
    np.fill_diagonal(apart, np.inf)
    assert np.mean(apart.argmin(axis=1) // 80 == np.arange(640) // 80) > 0.95
