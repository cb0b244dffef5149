import os
import subprocess
import sys

import pytest

from netsim import InputError
from netsim.registry import find_protocol

ACTOR = """
from netsim import Actor

class Degree(Actor):
    '''Counts neighbours.'''
    async def run(self):
        return len(self.neighbors)
"""
PROJECT = """
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"
[project]
name = "degrees"
version = "1"
[project.entry-points."netsim.protocols"]
degree = "degrees:Degree"
"""


def test_a_separately_installed_package_adds_a_protocol(tmp_path):
    package = tmp_path / "package"
    package.mkdir()
    (package / "degrees.py").write_text(ACTOR)
    (package / "pyproject.toml").write_text(PROJECT)
    install = ["pip", "install", "-q", "--no-index", "--no-build-isolation", "--target", "site"]
    subprocess.run([sys.executable, "-m", *install, package], cwd=tmp_path, check=True)
    (tmp_path / "star.yaml").write_text(
        "topology: {generator: star_graph, args: [2]}\nprotocol: {name: degree}"
    )
    command = [sys.executable, "-m", "netsim", "run", "star.yaml", "--out", "out"]
    env = {**os.environ, "PYTHONPATH": str(tmp_path / "site")}
    subprocess.run(command, cwd=tmp_path, env=env, check=True)
    rows = (tmp_path / "out" / "results.csv").read_text().replace('"', "").split()
    assert rows == ["id,result", "0,2", "1,1", "2,1"]


def test_an_edited_file_is_loaded_again(tmp_path):
    (tmp_path / "mine.py").write_text(ACTOR)
    first = find_protocol("mine.py:Degree", tmp_path)
    assert find_protocol("mine.py:Degree", tmp_path).actor is first.actor
    (tmp_path / "mine.py").write_text(ACTOR.replace("Counts", "Numbers"))
    assert find_protocol("mine.py:Degree", tmp_path).__doc__ == "Numbers neighbours."


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ACTOR.replace("Degree", "Other"), "no class Degree\n  It has Other"),
        ("x = 1\ndef broken(:\n", r"mine.py, line 2: "),
        ("import nothing_like_this", "ModuleNotFoundError(.|\n)*line 1"),
    ],
)
def test_a_bad_file_is_explained(tmp_path, text, words):
    (tmp_path / "mine.py").write_text(text)
    with pytest.raises(InputError, match=words):
        find_protocol("mine.py:Degree", tmp_path)
