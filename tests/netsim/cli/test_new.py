import subprocess
import sys

import pytest

from netsim import load_scenario
from netsim.cli import main
from netsim.scenario import ready_scenarios


@pytest.fixture(autouse=True)
def _empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_new_protocol_runs_and_passes_its_tests(capsys):
    assert main(["new", "largest-value"]) == 0
    assert "netsim run largest-value/largest_value.yaml" in capsys.readouterr().out
    assert main(["run", "largest-value/largest_value.yaml"]) == 0
    tests = subprocess.run([sys.executable, "-m", "pytest", "largest-value"], capture_output=True)
    assert b"2 passed" in tests.stdout


def test_nothing_is_overwritten(tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "mine.py").write_text("work")
    assert main(["new", "mine"]) == 2
    assert [path.read_text() for path in (tmp_path / "mine").iterdir()] == ["work"]


@pytest.mark.parametrize("name", ["2pc", "random", "class", "-"])
def test_a_name_that_python_cannot_import_is_refused(name, capsys):
    assert main(["new", "--", name]) == 2
    assert "can't name" in capsys.readouterr().err


@pytest.mark.parametrize("name", ready_scenarios())
def test_a_copy_of_a_ready_scenario_reads_only_its_own_folder(name, tmp_path):
    assert main(["new", "--from", name]) == 0
    copy = load_scenario(tmp_path / name / f"{name}.yaml")
    assert all(path.is_relative_to(tmp_path) for path in copy.data_files)
