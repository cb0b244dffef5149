from algorithms.pandemic import Pandemic
from netsim import Rows, run_sweep
from netsim.figures import Table

RESULTS = {  # days restricted and share infected, before each repetition's luck
    "nothing": {None: (0, 0.8)},
    "districts": {7: (30, 0.3), 14: (50, 0.15), 28: (70, 0.1)},
    "groups": {7: (20, 0.25), 14: (35, 0.12), 28: (38, 0.05)},
    "everyone": {7: (90, 0.4)},
}


def rows_of(**fixed):
    for policy, settings in RESULTS.items():
        for hold, (days, infected) in settings.items():
            for repetition, luck in enumerate([-0.02, 0, 0.02]):
                row = {"status": "ok", "setting": (policy, hold, *fixed.values()), "days": 100}
                row |= {"policy": policy, "repetition": repetition, **fixed}
                row |= {"days_restricted": days, "share_infected": infected + luck}
                yield row | ({"protocol.hold": hold} if hold else {})


def tables(rows, *axes):
    figures = Pandemic.sweep_figures(Rows(rows, [*axes, "policy", "protocol.hold"]))
    return [figure for figure in figures if isinstance(figure, Table)]


def test_each_policy_is_taken_at_its_best():
    held, equal = (table.columns for table in tables(rows_of()))
    assert held["setting"] == ["", "hold 14", "hold 14", "hold 7"]
    assert held["days against districts"] == ["misses 20%", "", "-30%", "misses 20%"]
    # Luck that the policies share cancels, so no interval is left.
    assert equal["policy"] == ["nothing", "groups", "everyone"]
    assert equal["20 days"] == ["+0", "-55", "+0"]
    assert equal["40 days"] == ["+50", "-25", "+50"]


def test_luck_of_its_own_widens_the_interval():
    rows = list(rows_of())
    for row in rows:
        row["days_restricted"] += (row["policy"] == "groups") * 5 * (row["repetition"] - 1)
    assert tables(rows)[0].columns["days against districts"][2] == "-30% (-40 to -20)"


def test_a_failed_run_takes_its_repetition_out_of_every_setting():
    rows = list(rows_of())
    rows[0]["status"] = "gave up"
    assert tables(rows)[0].columns["% infected"][1].startswith("16 ")


def test_the_table_says_so_when_districts_miss_the_goal():
    rows = [row for row in rows_of() if row["policy"] != "districts" or row["protocol.hold"] == 7]
    against = tables(rows)[0].columns["days against districts"]
    assert against == ["misses 20%", "misses 20%", "holds 20%", "misses 20%"]


def test_the_trade_off_leaves_out_settings_that_are_beaten():
    rows = list(rows_of())
    for row in rows:
        row["days_restricted"] += 10 * (row["setting"] == ("groups", 14))
    chart = next(iter(Pandemic.sweep_figures(Rows(rows, ["policy", "protocol.hold"]))))
    assert [series.x.round().tolist() for series in chart.series[1:3]] == [[30, 50, 70], [20, 38]]


def test_other_axes_are_compared_apart():
    titles = [t.title for t in tables([*rows_of(size=10), *rows_of(size=20)], "size")]
    assert titles[::2] == [f"Holding infections to 20% (size: {n})" for n in (10, 20)]


def test_a_real_sweep_draws_the_trade_off(tmp_path):
    scenario = tmp_path / "town.yaml"
    scenario.write_text(
        "topology: {population: {people: 120, districts: 3, communities: 3}}\n"
        "protocol: {name: pandemic, days: 30, disease: {first_cases: 4}}\n"
    )
    vary = {"protocol.policy": ["districts", "groups"], "protocol.hold": [3, 14]}
    sweep = run_sweep(scenario, vary=vary, repetitions=2, jobs=1, out=tmp_path / "out")
    assert sweep.ok
    trade_off, held, _, infectious, _ = sweep.figures()[:5]
    assert [series["name"] for series in trade_off["series"]] == ["districts", "groups"]
    assert [bool(cell) for cell in held["columns"]["bytes per phone-day"]] == [False, True]
    assert len(infectious["series"][0]["x"]) == 30
