"""Start-up, saving a run and the report, as a user of the command line meets them."""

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
            yield from report(folder, actors)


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
    yield Row("netsim list", f"{best('list'):.2f} s")
    yield Row("netsim report, spectral-survey", f"{best('report', str(folder / 'small')):.2f} s")


def results_file(folder: Path, count: int) -> Row:
    rng = np.random.default_rng(0)
    ids = [f"person {number}" for number in range(count)]
    table = pa.table({"id": ids, "group": rng.integers(100, size=count), "x": rng.random(count)})
    with (folder / "results.csv").open("wb") as file:
        seconds = timed(lambda: write_csv(table, file)).cpu
    return Row(f"results.csv, {count:,} rows of a text and two numbers", f"{seconds:.2f} s")


def report(folder: Path, actors: int) -> Iterator[Row]:
    scenario, run = folder / f"{actors}.yaml", folder / str(actors)
    scenario.write_text(
        "protocol: {name: average, rounds: 50}\n"
        "topology:\n"
        "  generator: watts_strogatz_graph\n"
        f"  args: [{actors}, 10, 0.05]\n"
        "  attributes: {value: {normal: [0, 1]}, risk: {uniform: [0.1, 1]}}\n"
    )
    in_child([*NETSIM, "run", scenario, "--quiet", "--out", run])
    usage = in_child([*NETSIM, "report", run])
    name, size = f"report of {actors:,} actors", (run / "report.html").stat().st_size / 1e6
    yield Row(f"{name}: writing", f"{usage.wall:.1f} s, {usage.peak_bytes / 2**20:.0f} MiB")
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
