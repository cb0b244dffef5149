import pytest

from netsim import open_run, open_sweep
from netsim.cli import main


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_sweep_then_look_again_report_and_rerun_a_row(capsys):
    command = ["sweep", "flooding", "--vary", "protocol.source=0,16", "-r", "2", "-j", "1"]
    command += ["--vary", "max_rounds={from: 4, to: 9, step: 5}"]
    assert main(command) == 1
    printed = capsys.readouterr().out
    assert "2 of 8 runs failed" in printed
    assert "netsim sweep runs/flooding-sweep --row 5" in printed.replace("\\", "/")

    assert main(["sweep", "runs/flooding-sweep"]) == 1
    assert capsys.readouterr().out == printed
    assert main([*command, "--set", "sweep.may_fail=true"]) == 0
    assert "Every run has been made already" in capsys.readouterr().err
    assert main(["report", "runs/flooding-sweep", "--out", "page.html"]) == 0

    assert main(["sweep", "runs/flooding-sweep", "--row", "5", "--out", "alone"]) == 1
    assert open_run("alone").status == open_sweep("runs/flooding-sweep").rows()[4]["status"]
    assert "differs" not in capsys.readouterr().out


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["flooding"], "has no `sweep`"),
        (["flooding", "--vary", "faults.loss"], "needs a key and values"),
        (["flooding", "--vary", "faults.loss=[0"], "--vary faults.loss: not valid YAML"),
        (["flooding", "--vary", "faults.los=0"], "Did you mean `loss`"),
        (["flooding", "--row", "1"], "--row goes with the folder"),
        (["flooding", "--vary", "protocol.source=99"], "99"),
    ],
)
def test_bad_input_exits_with_2(capsys, arguments, words):
    assert main(["sweep", *arguments]) == 2
    assert words in "".join(capsys.readouterr())


def test_validate_checks_every_setting(capsys):
    assert main(["validate", "sweep-ddbc"]) == 0
    assert "80 settings × 3 repetitions" in capsys.readouterr().out
    assert main(["validate", "sweep-ddbc", "--set", "sites.generate.rows=12"]) == 2
