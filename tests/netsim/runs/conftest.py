import textwrap
from pathlib import Path

import pytest

HEAD = "import numpy as np\nfrom netsim import *\nfrom netsim.figures import *\n"


@pytest.fixture
def scenario(tmp_path, monkeypatch):
    """Writes s.yaml, for the path a-b-c, with the class `Mine` of the given code if any."""
    monkeypatch.chdir(tmp_path)

    def write(code=None, keys=""):
        Path("links.csv").write_text("source,target\na,b\nb,c\n")
        if code:
            Path("mine.py").write_text(HEAD + textwrap.dedent(code))
        protocol = "mine.py:Mine" if code else "{name: average, rounds: 4}"
        topology = "{edges: links.csv, attributes: {value: {uniform: [0, 1]}}}"
        Path("s.yaml").write_text(f"topology: {topology}\nprotocol: {protocol}\n{keys}")
        return "s.yaml"

    return write
