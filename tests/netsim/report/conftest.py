import json
import shutil
from pathlib import Path

import pytest

from netsim.runs import run_scenario

OFFLINE = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
]
MARKUP = "</script><img src=x onerror=window.ran=1>"

ACTORS = f"""
from netsim import Actor, StateMachine, state
from netsim.figures import Bars, Lines, Scatter, Series, Table

MARKUP = {MARKUP!r}

class Talker(StateMachine):
    @state
    async def greet(self):
        self.broadcast(MARKUP)
        await self.next_round()
        return self.count

    @state
    async def count(self):
        self.log.info(MARKUP, at=self.round)
        self.broadcast(self.round)
        await self.next_round()
        if self.attrs.get("fails") == self.round:
            raise ValueError(MARKUP)
        return self.count if self.round < 4 else self.finish({{"side": self.attrs["side"]}})

    @classmethod
    def measures(cls, run):
        return {{MARKUP: MARKUP}}

    @classmethod
    def figures(cls, run):
        curve = Series("$\\\\bad$ " + MARKUP, [0, 1, 2], [1, float("nan"), 0], [0] * 3, [2] * 3)
        yield Lines(title=MARKUP, series=[curve], log_y=True, x_label="\\x01$_$")
        yield Scatter(title="Points", x=[1, 2], y=[3, 4], groups=[MARKUP, None], marked=[0, 1])
        yield Bars(title="Bars", labels=[MARKUP], values=[1], low=[0], high=[2])
        yield Table(title="Table", columns={{MARKUP: [MARKUP]}})
        yield Scatter(title="No points", x=[], y=[])
        yield Lines(title="No curves", series=[])

class Noisy(Actor):
    class Params(Actor.Params):
        rounds: int

    async def run(self):
        for _ in range(self.params.rounds):
            self.broadcast(self.rng.randbytes(40).hex())
            await self.next_round()
        return {{"group": self.id // 100}}
"""


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def make_run(tmp_path_factory):
    """By default four talkers on the path ana, bo, MARKUP, =cy."""

    def make_run(**overrides):
        folder = tmp_path_factory.mktemp("report")
        (folder / "mine.py").write_text(ACTORS)
        sides = {"ana": "left", "bo": "left", MARKUP: MARKUP, "=cy": "right"}
        topology = {
            "edges": [["ana", "bo", 1], ["bo", MARKUP, 0.1], [MARKUP, "=cy", 1]],
            "nodes": {id: {"side": side, "risk": 0.25} for id, side in sides.items()},
        }
        topology["nodes"]["ana"]["risk"] = 1
        scenario = {"protocol": "mine.py:Talker", "topology": topology}
        (folder / "talk.yaml").write_text(json.dumps(scenario))
        changes = {key.replace("__", "."): value for key, value in overrides.items()}
        return run_scenario(folder / "talk.yaml", out=folder / "run", overrides=changes)

    return make_run


@pytest.fixture(scope="module")
def browser(require):
    """Module scope, since playwright keeps an event loop running that async tests can't share."""
    from playwright.sync_api import sync_playwright

    program = require(shutil.which("chromium") or shutil.which("chromium-browser"), "chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=OFFLINE)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser):
    """Opens a page, and fails the test if it complains or asks for anything but itself."""
    context = browser.new_context(viewport={"width": 1300, "height": 900}, offline=True)
    complaints, requests, own = [], [], ["data:", "blob:"]
    context.on("console", lambda message: complaints.append(message.text))
    context.on("weberror", lambda error: complaints.append(error.error.stack))
    context.on("request", lambda request: requests.append(request.url))

    def visit(path: Path, ready="body[data-ready]"):
        page = context.new_page()
        own.append(path.as_uri())
        page.goto(path.as_uri())
        page.wait_for_selector(ready)
        return page

    yield visit
    context.close()
    assert complaints == []
    assert [url for url in requests if not url.startswith(tuple(own))] == []
