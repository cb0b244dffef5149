import networkx as nx
import numpy as np
import pytest

from algorithms.spectral.audit.heard import stretches
from algorithms.spectral.audit.risk import estimate_risks
from algorithms.spectral.audit.sums import decisions
from algorithms.spectral.audit.totals import from_cells, from_census, from_mean
from algorithms.spectral.communities.embedding import Axes
from algorithms.spectral.group import Units
from netsim import Auditor, simulate
from netsim.parts import Up

TOTALS, FIT = "totals of a few phones", "least-squares fit"
GRAPHS = {
    "karate": nx.karate_club_graph,
    "cliques": lambda: nx.connected_caveman_graph(12, 6),
    "tree": lambda: nx.barabasi_albert_graph(120, 1, seed=1),
    "households": lambda: nx.caveman_graph(20, 3),
}


def by_method(auditor, measure="share right"):
    found = (f for f in auditor.audit().findings if f.about == "a neighbour's risk band")
    return {finding.method: finding for finding in found if finding.measure == measure}


def test_the_printed_algorithm_tells_every_neighbour(watched):
    auditor = watched(nx.karate_club_graph(), solver="printed")
    (finding,) = by_method(auditor).values()
    assert (finding.score, finding.cases) == (1, 2 * 78)
    assert finding.chance < 0.3
    assert [(c.field, len(c.exposures)) for c in auditor.audit().in_clear] == [("Risk.risk", 156)]


@pytest.mark.parametrize("solver", ["accelerated", "power"])
def test_a_fit_to_a_bisections_terms_beats_guessing(watched, solver):
    auditor = watched(nx.karate_club_graph(), grouping="bisection", solver=solver)
    finding = by_method(auditor)[FIT]
    assert finding.score > finding.chance + 0.15
    assert not auditor.audit().in_clear


@pytest.mark.parametrize("solver", ["accelerated", "power"])
def test_the_fit_is_exact_for_a_phone_whose_contacts_are_all_heard(watched, solver):
    graph = nx.lollipop_graph(3, 5)
    view = watched(graph, grouping="bisection", solver=solver).view(6)
    assert estimate_risks(view)[FIT][7] == graph.nodes[7]["risk"]


@pytest.mark.parametrize("name", GRAPHS)
def test_the_default_leaves_a_phone_guessing(watched, name):
    auditor = watched(GRAPHS[name]())
    (finding,) = by_method(auditor).values()
    assert finding.score < finding.chance + 0.02
    assert not auditor.audit().in_clear


def test_the_defaults_terms_and_axes_do_not_depend_on_risk(watched):
    """Risk decides only whether to split again, so the first split's messages are the same."""
    heard, risks = [], []
    for deal in 0, 1:
        graph = GRAPHS["cliques"]()
        (member,) = watched(graph, [0], deal).view(0).members
        length = stretches(member, True)[0][1]
        axes = decisions(member, Axes)[0].payload.value
        heard.append([axes.center, axes.mix, *(series.values[:length] for series in member.terms)])
        risks.append([graph.nodes[id]["risk"] for id in graph[0]])
    assert risks[0] != risks[1]
    np.testing.assert_equal(*heard)


def test_under_bisection_a_leafs_subtotal_opens(watched):
    graph = GRAPHS["tree"]()
    auditor = watched(graph, grouping="bisection")
    for leaf in (id for id in graph if graph.degree[id] == 1):
        view = auditor.view(*graph[leaf])
        (member,) = view.members
        census = decisions(member, Units)[0]
        if any(up.sender == leaf for up in member.received(Up)):
            found = [risk for id, risk in from_census(view, member, census) if id == leaf]
            assert found[0] == pytest.approx(graph.nodes[leaf]["risk"])
    assert by_method(auditor)[TOTALS].score > 0.45


def test_the_mean_of_a_pair_gives_each_the_other(watched):
    graph = nx.path_graph(2)
    view = watched(graph, grouping="bisection").view(0)
    census = decisions(view.members[0], Units)[0]
    assert list(from_mean(view, view.members[0], census)) == [(1, graph.nodes[1]["risk"])]


def test_all_its_contacts_together_open_a_phones_terms(watched):
    graph = nx.connected_caveman_graph(4, 6)
    auditor, opened = watched(graph), {from_census: 0, from_cells: 0}
    for target in graph:
        view = auditor.view(*graph[target])
        for member in view.members:
            for read in opened:
                for id, risk in read(view, member, decisions(member, Units)[0]):
                    opened[read] += id == target and np.isclose(risk, graph.nodes[id]["risk"])
    assert min(opened.values()) > len(graph) / 2


def test_a_common_band_does_not_lift_the_mean_by_band():
    star = nx.star_graph(10)
    nx.set_node_attributes(star, {id: 1 if id == 10 else 1 / 6 for id in star}, "risk")
    auditor = Auditor([0])
    simulate(star, "spectral", observers=[auditor])
    assert by_method(auditor)[TOTALS][3:5] == (0.9, 0.9)
    assert by_method(auditor, "share right, mean by band")[TOTALS][3:5] == (0.5, 0.5)
