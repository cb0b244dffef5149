from itertools import combinations

import pytest

from netsim import simulate
from netsim.topology import load_network

DAYS = [["abcd", "efgh"], ["abcd"], ["abc", "defgh"]]


@pytest.fixture
def week(tmp_path):
    rows = [
        f"{86_400 * day + 20 * step} {a} {b}"
        for day, circles in enumerate(DAYS)
        for step in range(3)
        for circle in circles
        for a, b in combinations(circle, 2)
    ]
    (tmp_path / "contacts.txt").write_text("\n".join(rows))
    contacts = {"file": tmp_path / "contacts.txt", "period": "1d", "seconds_per_row": 20}
    return load_network(contacts=contacts, attributes={"value": 2})


def test_labels_carry_over_and_the_absent_are_marked(week):
    run = simulate(week, "spectral", params={"mean_of": "value"})
    table = run.protocol.table(run)
    one, other = table["group"][0], table["group"][4]
    assert one != other
    assert table["period"] == [0] * 8 + [1] * 8 + [2] * 8
    assert table["id"] == list("abcdefgh") * 3
    days = [[one] * 4 + [other] * 4, [one] * 4 + [None] * 4, [one] * 3 + [other] * 5]
    assert table["group"] == [label for day in days for label in day]
    assert table["present"] == [label is not None for label in table["group"]]
    assert table["mean_value"] == [2 if here else None for here in table["present"]]


def test_the_figures_show_the_first_periods_convergence_and_each_periods_groups(week):
    run = simulate(week, "spectral")
    convergence, by_period = run.protocol.figures(run)
    assert convergence.series[0].y[-1] == 8
    assert [list(series.y) for series in by_period.series] == [[8, 4, 8], [4, 4, 5], [2, 1, 2]]


def test_the_summary_says_how_stable_the_groups_are(week):
    run = simulate(week, "spectral")
    measures = run.protocol.measures(run)
    assert [period["group_sizes"] for period in measures["by_period"]] == [[4, 4], [4], [5, 3]]
    assert measures["share_keeping_label"] == (1 + 3 / 4) / 2
    assert measures["stability_ari"] == (1 + 0) / 2


def test_each_period_is_checked_against_its_own_contacts(week):
    assert simulate(week, "spectral", params={"depth": 1}).ok
    run = simulate(week, "spectral", params={"solver": "printed"}, strict=False)
    assert "period 0:" in run.describe()
