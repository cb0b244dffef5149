import pytest

from algorithms.spectral import Spectral
from netsim import Rows


def test_growth_is_told_apart_from_log_n():
    laws = {"power": lambda n: 3 * n**2, "printed": lambda n: 200}
    rows = Rows(
        (
            {"protocol.solver": solver, "actors": n, "rounds": law(n), "status": "ok", "ok": n < 50}
            for solver, law in laws.items()
            for n in (10, 100, 1000)
        ),
        ["topology.args.n", "protocol.solver"],
    )
    chart, table = Spectral.sweep_figures(rows)
    assert chart.series[-1].y == pytest.approx([200, 400, 600])
    assert table.columns["exponent"] == [2, 0]
    assert table.columns["growth"] == [10_000, 1]
    assert table.columns["log n's"] == [3, 3]
    assert table.columns["right, last"] == ["0 of 1"] * 2


def test_a_sweep_over_something_else_gets_no_such_figures():
    rows = Rows([{"status": "ok", "actors": 5, "rounds": 9}], ["protocol.depth"])
    assert not list(Spectral.sweep_figures(rows))
