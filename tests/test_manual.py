"""The README and the manual: their code runs, and their links lead somewhere.

A page's blocks share a namespace and a folder. One that begins `# file: NAME` is saved there.
"""

import json
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from types import ModuleType

import pytest

from netsim.cli import main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
RUNNABLE = [page for page in PAGES if re.search("```(python|console)", page.read_text("utf-8"))]


def run_command(line):
    expected = int(ending[1]) if (ending := re.search(r"# exits with (\d)", line)) else 0
    words = shlex.split(line, comments=True)
    if words[0] == "netsim" and not {"|", ">", "&&"} & set(words):
        assert main(words[1:]) == expected, line
    else:
        on_path = f"PATH={shlex.quote(str(Path(sys.executable).parent))}:$PATH; "
        assert subprocess.run(on_path + line, shell=True).returncode == expected, line


@pytest.mark.parametrize("page", RUNNABLE, ids=lambda page: page.name)
def test_the_code_runs(page, tmp_path, monkeypatch):
    shutil.copytree(ROOT / "scenarios", tmp_path / "scenarios")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    module = ModuleType("manual")
    monkeypatch.setitem(sys.modules, "manual", module)
    for language, code in BLOCK.findall(page.read_text("utf-8")):
        if named := re.match(r"# file: (\S+)\n", code):
            Path(named[1]).write_text(code[named.end() :], "utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), vars(module))
        elif language == "console":
            for line in re.findall(r"^\$ (.*)", code.replace("\\\n", ""), re.MULTILINE):
                run_command(line)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), anchor


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)", PAGES[0].read_text("utf-8")))
    assert listed == {page.name for page in PAGES[1:]}


def test_the_api_page_is_that_of_the_code():
    reference = runpy.run_path(str(ROOT / "tools" / "reference.py"))
    assert reference["PAGE"].read_text("utf-8") == reference["page"](), "run tools/reference.py"


def test_every_scenario_key_is_in_the_manual(capsys):
    assert main(["schema"]) == 0
    schema = json.loads(capsys.readouterr().out)
    models = [schema, *schema["$defs"].values()]
    keys = {key for model in models for key in model.get("properties", ())}
    written = "\n".join(page.read_text("utf-8") for page in PAGES if page.name != "api.md")
    code = " ".join(re.findall(r"`([^`]+)`", written.replace("```", "`")))
    assert len(keys) > 100
    assert sorted(keys - set(re.findall(r"\w+", code))) == []
