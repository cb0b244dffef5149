from pathlib import Path

from netsim import SweepFolder
from netsim.figures import Bars, Lines, Table
from netsim.sweep.overview import Overview
from netsim.sweep.plan import Plan


def overview(path, score):
    manifest = Plan(path).manifest
    outcomes = {
        slot.key: {"status": "ok", "ok": True, "measures": {"score": score(slot)}}
        for slot in manifest.slots()
    }
    return Overview(SweepFolder(Path(), manifest, outcomes))


def test_curves_run_along_the_longest_numeric_axis_and_differences_are_paired(scenario):
    vary = "{max_rounds: [8, 9], protocol.x: [1, 10, 100], protocol.mode: [old, new]}"

    def score(slot):
        values = slot.setting.values
        return values["protocol.x"] + 50 * slot.repetition + 3 * (values["protocol.mode"] == "new")

    curves, means, paired = overview(scenario(f"{{repetitions: 3, vary: {vary}}}"), score).figures()
    assert (curves.x_label, curves.log_x, len(curves.series)) == ("protocol.x", True, 4)
    assert (curves.series[1].name, curves.series[1].y) == ("max_rounds 8, new", [104, 113, 203])
    assert means.columns["score"][0] == "101 ± 124"
    assert paired.title.endswith("protocol.mode = old")
    assert paired.columns["score"] == ["3"] * 6


def test_a_case_without_axes_gets_a_bar_and_is_the_baseline_of_the_others(scenario):
    cases = "{none: {}, some: {vary: {protocol.x: [1, 2]}}}"
    path = scenario(f"{{repetitions: 2, vary: {{policy: {{cases: {cases}}}}}}}")
    figures = list(overview(path, lambda slot: slot.setting.values.get("protocol.x", 0)).figures())
    assert list(map(type, figures)) == [Bars, Lines, Table, Table]
    assert figures[-1].columns == {"policy": ["some"] * 2, "x": ["1", "2"], "score": ["1", "2"]}


def test_cases_share_a_chart_along_an_axis_that_all_have(scenario):
    cases = "{none: {}, some: {vary: {protocol.x: [1, 2, 3]}}}"
    path = scenario(f"{{repetitions: 2, vary: {{policy: {{cases: {cases}}}, max_rounds: [7, 9]}}}}")
    curves, _, paired = overview(path, lambda slot: slot.setting.values["max_rounds"]).figures()
    assert (curves.x_label, len(curves.series)) == ("max_rounds", 4)
    assert paired.columns["score"] == ["0"] * 6


def test_a_misspelt_column_is_pointed_out(scenario):
    [(_, note)] = overview(scenario("{show: [scor]}"), lambda _: 1).facts()
    assert note.endswith("`scor`; try score")


def test_many_curves_are_parted_into_charts_whose_titles_say_what_they_share(scenario):
    vary = "{protocol.mode: [%s], max_rounds: {from: 1, to: 7}, protocol.x: {from: 1, to: 8}}"
    *charts, _ = overview(scenario(f"{{vary: {vary % 'old, new'}}}"), lambda _: 1).figures()
    assert [c.title for c in charts] == [f"score against protocol.x ({m})" for m in ("old", "new")]
    assert [series.name for series in charts[1].series] == [f"max_rounds {n}" for n in range(1, 8)]

    path = scenario(f"{{vary: {vary % 'a, b, c, d, e, f, g'}}}")
    *charts, _ = overview(path, lambda _: 1).figures()
    assert len(charts) == 6
    assert charts[0].caption.endswith("The first 6 of 7 such charts.")
    Path("figures.json").write_text('[{"kind": "table", "title": "Its own", "columns": {}}]')
    assert [figure.title for figure in overview(path, lambda _: 1).figures()] == ["Means"]
