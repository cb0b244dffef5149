from netsim import run_sweep


def test_figure_3_has_every_exchange_beside_the_papers_formulas(tmp_path):
    sweep = run_sweep(
        "sweep-ddbc", vary={"figure": ["Figure 3"]}, repetitions=1, out=tmp_path, jobs=1
    )
    assert sweep.ok
    messages, seconds, table = sweep.figures()
    curves = {curve["name"]: curve["y"] for curve in messages["series"]}
    assert curves["sequential: formula"] == [76 * sites for sites in range(2, 7)]
    assert curves["parallel: formula"] == [76] * 5
    assert curves["mobile: formula"] == [6, 9, 12, 15, 18]
    assert curves["mobile"] == sweep.rows().by("protocol.exchange")["mobile",].column("messages")
    assert curves["sequential"] == curves["parallel"]
    assert len(seconds["series"]) == 4
    assert table["columns"]["equal to it"] == table["columns"]["runs"] == [5, 5, 5]
    assert len(list((tmp_path / "figures").glob("*.png"))) == 2
