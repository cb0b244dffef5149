"""The commands and their Python twins, each in a fresh process as a user meets them.

No peer has these commands. The baselines are Python importing the libraries alone, duckdb reading
the log by itself, and the run that a replay repeats.
"""

import compileall
import shutil
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from measure import Row, in_child, timed

from netsim.runs.spreadsheet import write_csv

NETSIM = [sys.executable, "-m", "netsim"]
BROWSER_FLAGS = ["--disable-background-networking", "--disable-component-update", "--disable-gpu"]
LIBRARIES = "import networkx, pyarrow.parquet, pydantic, scipy.linalg, scipy.sparse, typer"
COMMANDS = [
    "validate SCENARIO",
    "run SCENARIO --quiet --out RUN",
    "log RUN --totals round",
    "log RUN --totals link --limit 10",
    "log RUN --story 7",
    "log RUN --influence 7 500",
    "log RUN --rounds 1 --format csv",
    "diff RUN TWIN",
    "replay RUN",
    "report RUN",
]
FROM_PYTHON = {
    "run_scenario": "import netsim; netsim.run_scenario(scenario, out=twin)",
    "open_run, results": "import netsim; netsim.open_run(run).results()",
    "open_log, one actor's messages": "import netsim; netsim.open_log(run).messages(actor=7)",
    "baseline: duckdb sums the log by sender": "import duckdb; "
    "duckdb.read_parquet(run + '/messages.parquet').sum('bytes', 'sender').fetchall()",
}

# Milliseconds from an action to the second frame after it, by when it has been painted.
REACTION = """async ([id, value, event]) => {
    const [control, start] = [document.getElementById(id), performance.now()];
    control.value = value;
    control.dispatchEvent(new Event(event));
    for (const _ of [1, 2]) await new Promise(requestAnimationFrame);
    return performance.now() - start;
}"""


def rows(quick: bool) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        yield from start_up(folder, 1 if quick else 5)
        yield results_file(folder, 100_000 if quick else 1_000_000)
        for actors in [1_000] if quick else [1_000, 10_000, 100_000]:
            yield from on_one_run(folder, actors)
            yield from report(folder / str(actors), actors)


def start_up(folder: Path, repeats: int) -> Iterator[Row]:
    def best(*arguments: str) -> float:
        walls = []
        for _ in range(repeats):
            if arguments[0] == "run":
                shutil.rmtree(folder / "small", ignore_errors=True)
            walls.append(in_child([*NETSIM, *arguments]).wall)
        return min(walls)

    # As pip does on installing. A checkout may have no bytecode, and be set never to write any.
    for package in "netsim", "algorithms":
        compileall.compile_dir(Path(__file__).parents[2] / package, quiet=1)
    seconds = best("--help")
    yield Row("netsim --help", f"{seconds:.2f} s", "0.3 s", seconds <= 0.3)
    for name in "average", "ddbc-paper", "spectral-survey":
        seconds = best("run", name, "--out", str(folder / "small"))
        yield Row(f"netsim run {name}", f"{seconds:.2f} s", "1.5 s", seconds <= 1.5)
    yield Row("netsim validate average", f"{best('validate', 'average'):.2f} s")
    yield cost("netsim list", *NETSIM, "list")
    yield cost("netsim schema", *NETSIM, "schema")
    yield cost("netsim new", *NETSIM, "new", folder / "fresh")
    yield cost("baseline: importing the libraries of a run", sys.executable, "-c", LIBRARIES)
    yield Row("netsim report, spectral-survey", f"{best('report', str(folder / 'small')):.2f} s")


def results_file(folder: Path, count: int) -> Row:
    rng = np.random.default_rng(0)
    ids = [f"person {number}" for number in range(count)]
    table = pa.table({"id": ids, "group": rng.integers(100, size=count), "x": rng.random(count)})
    with (folder / "results.csv").open("wb") as file:
        seconds = timed(lambda: write_csv(table, file)).cpu
    return Row(f"results.csv, {count:,} rows of a text and two numbers", f"{seconds:.2f} s")


def cost(name: str, *command: object) -> Row:
    usage = in_child(command)
    return Row(name, f"{usage.wall:.2f} s, {usage.peak_bytes / 2**20:,.0f} MiB")


def on_one_run(folder: Path, actors: int) -> Iterator[Row]:
    """Consensus for 50 rounds at degree 10. The largest log is past its size limit."""
    scenario, run = folder / f"{actors}.yaml", folder / str(actors)
    scenario.write_text(
        "protocol: {name: average, rounds: 50}\n"
        "topology:\n"
        "  generator: watts_strogatz_graph\n"
        f"  args: [{actors}, 10, 0.05]\n"
        "  attributes: {value: {normal: [0, 1]}, risk: {uniform: [0.1, 1]}}\n"
    )
    twin = folder / f"{actors}-again"
    paths = {"SCENARIO": scenario, "RUN": run, "TWIN": twin}
    for command in COMMANDS[:2]:
        yield cost(f"{actors:,} actors: netsim {command}", *NETSIM, *filled(command, paths))
    for name, code in FROM_PYTHON.items():
        program = f"import sys; scenario, run, twin = sys.argv[1:]; {code}"
        yield cost(f"{actors:,} actors: {name}", sys.executable, "-c", program, *paths.values())
    for command in COMMANDS[2:]:
        yield cost(f"{actors:,} actors: netsim {command}", *NETSIM, *filled(command, paths))


def filled(command: str, paths: dict[str, Path]) -> list[object]:
    return [paths.get(word, word) for word in command.split()]


def report(run: Path, actors: int) -> Iterator[Row]:
    name, size = f"report of {actors:,} actors", (run / "report.html").stat().st_size / 1e6
    yield Row(f"{name}: size", f"{size:.1f} MB", "10 MB", size < 10)
    if program := shutil.which("chromium"):
        opening, reaction = in_browser(program, run / "report.html")
        yield Row(f"{name}: opening", f"{opening:.1f} s")
        yield Row(f"{name}: slowest reaction", f"{reaction:.0f} ms", "200 ms", reaction <= 200)


def in_browser(program: str, path: Path) -> tuple[float, float]:
    """Seconds to open the page, and the most milliseconds to change round, actor or colour."""
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=program, args=BROWSER_FLAGS).new_page()
        start = time.perf_counter()
        page.goto(path.as_uri())
        page.wait_for_selector("body[data-ready]")
        opening = time.perf_counter() - start
        page.wait_for_timeout(500)
        actor = page.locator("#busiest button").last.text_content()
        actions = [("slider", round, "input") for round in (0, 1, 30, 2)]
        actions += [("find", actor, "change"), ("colour", "state", "change")]
        return opening, max(page.evaluate(REACTION, list(action)) for action in actions)
