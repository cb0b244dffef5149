import networkx as nx
import numpy as np
import pytest

from algorithms.pandemic.audit import _auc, estimate_status
from netsim import Auditor

CERTAIN, WITHIN_A_DAY = "share known for certain", "AUC within a day"
DISEASE = {"first_cases": 20, "transmission": 0.02}


@pytest.fixture(scope="module")
def audited(pandemic):
    def audited(network, actors=None, days=20, **params):
        auditor = Auditor(actors, sample=60)
        options = {"observers": [auditor]}
        run = pandemic(network, options=options, days=days, disease=DISEASE, **params)
        return auditor, run, {(f.about, f.measure): f for f in auditor.audit().findings}

    return audited


def status(findings, measure):
    return findings["a neighbour's positive test", measure]


def test_the_default_shows_a_groups_count_and_not_whose_it_is(audited, town):
    _, _, found = audited(town)
    assert status(found, CERTAIN).score == 0
    assert status(found, WITHIN_A_DAY).score < 0.56
    assert status(found, "AUC over days").score > 0.6
    risk = found["a neighbour's risk band", "share right"]
    assert risk.score < risk.chance + 0.02
    assert found["whether a neighbour is in its group", "share right"].score == pytest.approx(1)


def test_printed_grouping_tells_risks_but_no_test(audited, town):
    _, _, found = audited(town, groups={"solver": "printed"})
    assert found["a neighbour's risk band", "share right"].score == pytest.approx(1)
    assert status(found, CERTAIN).score == 0


def test_an_alert_names_its_case(audited, town):
    _, _, found = audited(town, policy="tracing")
    assert status(found, CERTAIN).score > 0.5


@pytest.mark.parametrize("graph", [nx.star_graph(40), nx.barabasi_albert_graph(80, 1, seed=1)])
def test_a_tree_gives_no_flag_away(audited, graph):
    _, _, found = audited(graph)
    assert (status(found, CERTAIN).score, status(found, WITHIN_A_DAY).score) == (0, 0.5)


def test_all_its_contacts_together_read_a_phones_flag_on_every_day(audited):
    """Past a regrouping, and past the day on which fresh pads are drawn."""
    graph, days = nx.connected_caveman_graph(4, 12), 50
    auditor, run, _ = audited(graph, days=days, regroup_every=40, testing={"found": 1})
    found_on = run.protocol.outbreak.found_on
    cases = np.flatnonzero(found_on < days).tolist()[::3]
    assert len(cases) >= 8
    read = 0
    for case in cases:
        chances = estimate_status(auditor.view(*graph[case]))[case]
        since = np.arange(days) - found_on[case]
        read += np.array_equal(chances, (since >= 0) & (since < 7))
    assert read > 0.7 * len(cases)  # A root sends no subtotal.


def test_under_an_authority_the_phones_have_nothing_to_audit(audited, town):
    auditor, _, found = audited(town, policy="districts")
    assert not found
    assert "No actor sent a message" in auditor.audit().notes[-1]


def test_auc_is_the_share_of_pairs_in_order():
    positives, negatives = np.random.default_rng(0).integers(5, size=(2, 30))
    pairs = np.sign(positives[:, None] - negatives)
    assert _auc(positives, negatives) == pytest.approx((pairs.mean() + 1) / 2)
