from dataclasses import replace
from statistics import fmean

import networkx as nx
import pytest
from sklearn.metrics import adjusted_rand_score

from netsim import InputError, simulate
from netsim.runs import run_scenario


@pytest.mark.parametrize("params", [{}, {"depth": 2}, {"solver": "power"}])
def test_each_phone_learns_its_groups_means(four_blocks, partition, params):
    for id, node in four_blocks.nodes.items():
        node.update(infected=id % 7 == 0, income=1e9 + id if id % 2 else None)
    run = simulate(four_blocks, "spectral", params=params | {"mean_of": ["Infected", "income"]})
    table = run.protocol.table(run)
    assert list(table) == ["id", "group", "mean_infected", "mean_income"]
    for group in partition(run):
        for name in "infected", "income":
            values = [four_blocks.nodes[id][name] for id in group]
            true = fmean(value for value in values if value is not None)
            assert all(abs(table[f"mean_{name}"][id] - true) <= 1e-6 for id in group)


def test_a_group_in_which_nobody_has_the_attribute_has_no_mean():
    graph = nx.Graph(["ab", "cd"])
    graph.nodes["a"]["value"] = 3
    run = simulate(graph, "spectral", params={"mean_of": "value"})
    assert run.protocol.table(run)["mean_value"] == [3, 3, None, None]


def test_the_checks_catch_a_wrong_mean_and_a_group_in_pieces():
    graph = nx.Graph(["ab", "cd"])
    nx.set_node_attributes(graph, 1, "value")
    run = simulate(graph, "spectral", params={"mean_of": "value"})
    wrong = run.results["a"]._replace(means=(1.00001,))
    checks = run.protocol.check(replace(run, results=run.results | {"c": wrong}))
    assert [check.holds for check in checks] == [False, False]


def test_the_summary_agrees_with_networkx_and_scikit_learn(partition):
    graph = nx.les_miserables_graph()
    nx.set_node_attributes(graph, {id: id[0] for id in graph}, "initial")
    run = simulate(graph, "spectral", params={"compare": "initial"})
    measures, groups = run.protocol.measures(run), partition(run)
    conductances = [nx.conductance(graph, group, weight="weight") for group in groups]
    labels = [run.results[id].group for id in graph]
    assert measures["group_sizes"] == sorted(map(len, groups), reverse=True)
    assert measures["modularity"] == pytest.approx(nx.community.modularity(graph, groups))
    assert measures["conductance"] == pytest.approx(fmean(conductances))
    assert measures["ari"] == pytest.approx(adjusted_rand_score([id[0] for id in graph], labels))


def test_phones_with_one_contact_are_counted_as_exposed():
    graph = nx.lollipop_graph(5, 3)
    graph.add_node("alone")
    run = simulate(graph, "spectral", params={"depth": 1})
    assert [id for id, member in run.results.items() if member.exposed] == [7]
    assert run.protocol.measures(run)["exposed_phones"] == 1


def test_the_convergence_figure_falls():
    run = simulate(nx.karate_club_graph(), "spectral", params={"depth": 1})
    convergence, sizes = run.protocol.figures(run)
    (curve,) = convergence.series
    assert curve.y[-1] < curve.y[0] / 50
    assert sum(sizes.values) == 34


def test_the_convergence_of_communities_runs_from_one_open_group_to_all_final():
    run = simulate(nx.ring_of_cliques(6, 5), "spectral")
    final, largest_open = next(iter(run.protocol.figures(run))).series
    assert (final.y[0], final.y[-1]) == (0, 30)
    assert (largest_open.y[0], largest_open.y[-1]) == (30, 0)


@pytest.mark.parametrize(
    ("params", "attrs", "message"),
    [
        ({}, {"risk": 0}, "node 0 has risk 0"),
        ({}, {"risk": "high"}, "node 0 has risk 'high'"),
        ({"mean_of": "x"}, {"x": float("inf")}, "node 0 has x inf"),
        ({"mean_of": "x"}, {"y": 1}, "no node has an attribute 'x'"),
        ({"compare": "x"}, {}, "compare: no node has"),
        ({"grouping": "communities", "solver": "power"}, {}, "needs grouping: bisection"),
        ({"depth": 2, "max_size": 5}, {}, "needs grouping: communities"),
        ({"min_size": 6, "max_size": 5}, {}, "is below min_size"),
    ],
)
def test_bad_input_is_refused(params, attrs, message):
    graph = nx.path_graph(3)
    graph.nodes[0].update(attrs)
    with pytest.raises(InputError, match=message):
        simulate(graph, "spectral", params=params)


@pytest.mark.parametrize("name", ["unweighted", "weighted", "karate", "communities", "lossy"])
def test_the_ready_scenarios(scenarios, tmp_path, name):
    assert run_scenario(scenarios / f"spectral-{name}.yaml", out=tmp_path / "run").ok
