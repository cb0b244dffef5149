import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from netsim.log import open_log
from netsim.report import write_report
from netsim.runs import run_scenario

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def talk(make_run):
    return write_report(make_run())


def saved(page, holder, kind="SVG"):
    with page.expect_download() as download:
        page.locator(holder).get_by_role("button", name=kind).first.click()
    return Path(download.value.path()).read_bytes()


def network(page):
    """The picture without its legend, as saved."""
    return ElementTree.fromstring(saved(page, "#network")).find(f"{SVG}svg")


def circles(page):
    picture = network(page)
    names = [text.text for text in picture.iter(f"{SVG}text")]
    return dict(zip(names, (node.attrib for node in picture.iter(f"{SVG}circle")), strict=True))


def click_on(page, circle):
    page.click("#nodes", position={"x": float(circle["cx"]), "y": float(circle["cy"])})


def enter(page, field, text):
    page.fill(field, str(text))
    page.press(field, "Enter")


def test_verdict_counts_and_diagrams(visit, talk):
    page = visit(talk)
    expect(page.locator(".verdict")).to_have_text("Finished, with no check")
    expect(page.locator(".tiles")).to_contain_text("4actors3links4rounds24messages")
    expect(page.locator("#bars")).to_contain_text("messages per round by stategreetcount")
    page.select_option("#unit", "bytes")
    expect(page.locator("#bars")).to_contain_text("bytes per round")
    expect(page.locator("#roles svg text")).to_have_text(["4", "8", "greet", "count", "finish"])
    expect(page.locator("#busiest tr").last).to_have_text("ana44")
    page.locator("#busiest button").last.click()
    expect(page.locator("#find")).to_have_value("ana")


def test_colour_is_the_result_size_the_risk_and_width_the_weight(visit, talk):
    page = visit(talk)
    nodes = circles(page)
    assert nodes["ana"]["fill"] == nodes["bo"]["fill"] != nodes["=cy"]["fill"]
    assert float(nodes["ana"]["r"]) == pytest.approx(2 * float(nodes["bo"]["r"]), abs=0.02)
    widths = [float(link.get("stroke-width")) for link in network(page).iter(f"{SVG}path")]
    assert widths[0] < widths[1] == widths[2]
    page.select_option("#colour", "state")
    for round, legend in (0, "greet (4)count (0)"), (2, "greet (0)count (4)"), (0, "greet (4)"):
        enter(page, "#round", round)
        expect(page.locator("#legend")).to_contain_text(legend)


def test_clicking_an_actor_tells_its_story(visit, talk, markup):
    page = visit(talk)
    page.click("#zoom-out")
    click_on(page, circles(page)["ana"])
    expect(page.locator("#find")).to_have_value("ana")
    expect(page.locator("#actor-facts")).to_contain_text("sideleft")
    story = page.locator("#story li > div").all_text_contents()
    assert story[:6] == [
        "enters greet",
        f'→ str to bo"{markup}"',
        f'← str from bo"{markup}"',
        "enters count",
        f"{markup} at=1",
        "→ int to bo1",
    ]
    mail = [line for line in story if line[0] in "→←"]
    assert len(mail) == open_log(talk.parent).count(actor="ana")
    enter(page, "#find", "nobody")
    expect(page.locator("#find")).to_have_class("unknown")


def test_slider_and_play_move_through_the_rounds(visit, talk):
    page = visit(talk)

    def flights():
        return page.evaluate("document.getElementById('flights').toDataURL()")

    empty = flights()
    page.fill("#slider", "1")
    expect(page.locator("#now")).to_have_text("of 4 · 6 messages in flight")
    assert flights() != empty
    page.click("#forward")
    expect(page.locator("#round")).to_have_value("2")
    page.click("#back")
    expect(page.locator("#round")).to_have_value("1")
    page.click("#traffic", position={"x": 70, "y": 50})
    expect(page.locator("#round")).to_have_value("0")
    page.click("#play")
    expect(page.locator("#round")).to_have_value("4", timeout=30_000)
    expect(page.locator("#play")).to_have_text("Play", timeout=30_000)


def test_sequence_diagram_of_chosen_actors_and_rounds(visit, talk, markup):
    page = visit(talk)
    enter(page, "#find", "ana")
    page.click("#to-sequence")
    expect(page.locator("#lifelines button")).to_have_text(["ana ×", "bo ×"])
    expect(page.locator("#sequence .send")).to_have_count(8)
    enter(page, "#from", 1)
    enter(page, "#to", 2)
    expect(page.locator("#sequence .send")).to_have_count(4)
    enter(page, "#add", markup)
    expect(page.locator("#sequence .send")).to_have_count(6)
    page.get_by_role("button", name="bo ×").click()
    expect(page.locator("#sequence-note")).to_contain_text("no message among these actors")


def test_every_picture_saves_as_png_and_svg(visit, talk):
    page = visit(talk)
    for holder in "#network", "#timeline", "#sequence-card", "#roles", "section:has(.chart)":
        assert ElementTree.fromstring(saved(page, holder)).tag == f"{SVG}svg"
        png = saved(page, holder, "PNG")
        assert png.startswith(b"\x89PNG")
        assert len(png) > 5_000


def test_markup_stays_text(visit, talk, markup):
    page = visit(talk)
    for holder in "#busiest", "#legend", "#story", "#lifelines", "h3", "dt", "td", "th", "pre":
        expect(page.locator(holder).filter(has_text=markup[:20]).first).to_be_visible()
    assert page.locator("img:not(.chart)").count() == 0
    assert page.evaluate("window.ran") is None
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5


def test_a_failed_run_opens_on_the_actor_that_failed(visit, make_run, markup):
    faults = {"schedule": [{"round": 1, "crash": "ana"}]}
    page = visit(write_report(make_run(topology__nodes__bo__fails=3, faults=faults)))
    expect(page.locator(".verdict.bad")).to_have_text("Failed: exception")
    expect(page.locator(".failure")).to_contain_text(f"ValueError: {markup}")
    expect(page.locator("#find")).to_have_value("bo")
    expect(page.locator("#story")).to_contain_text("→ int to ana (receiver down)")
    assert circles(page)["ana"]["fill"] == "white"
    enter(page, "#round", 0)
    assert circles(page)["ana"]["fill"] != "white"


def test_without_a_log_there_are_still_counts_and_states(visit, make_run):
    page = visit(write_report(make_run(log=False)))
    expect(page.locator("#timeline-note")).to_contain_text("The message log was off")
    expect(page.locator("#story")).to_contain_text("enters count")
    enter(page, "#round", 1)
    expect(page.locator("#now")).to_contain_text("6 messages sent")


def test_one_actor_and_no_message(visit, make_run):
    alone = {"generator": "empty_graph", "args": [1]}
    run = make_run(topology=alone, protocol={"name": "mine.py:Noisy", "rounds": 0})
    page = visit(write_report(run))
    page.click("#play")
    assert list(circles(page)) == ["0"]


def test_a_killed_run_says_so(visit, make_run):
    run = make_run()
    opening = {key: value for key, value in run.summary.items() if key != "rounds"}
    opening |= {"status": "unfinished", "ok": False}
    (run.path / "summary.json").write_text(json.dumps(opening))
    page = visit(write_report(run), ready=".verdict")
    expect(page.locator(".verdict")).to_have_text("Failed: unfinished")


@pytest.mark.parametrize("name", ["spectral-survey", "ddbc-vertical"])
def test_a_bundled_protocol_has_figures_and_states(visit, name, tmp_path):
    page = visit(write_report(run_scenario(name, out=tmp_path)))
    expect(page.locator(".verdict.good")).to_be_visible()
    expect(page.locator(".chart").first).to_be_visible()
    expect(page.locator("#roles svg").first).to_contain_text("start")


def test_ten_thousand_actors(visit, make_run):
    topology = {"generator": "watts_strogatz_graph", "args": [10_000, 6, 0.02]}
    run = make_run(topology=topology, protocol={"name": "mine.py:Noisy", "rounds": 16})
    path = write_report(run)
    assert path.stat().st_size < 10_000_000
    page = visit(path)
    expect(page.locator("#network-note")).to_contain_text("20,000 of 30,000 links")
    expect(page.locator("#timeline-note")).to_contain_text("count all 960,000 messages. This page")
    enter(page, "#find", 7777)
    expect(page.locator("#story")).to_contain_text("← str from 777")
    page.select_option("#view", "groups")
    expect(page.locator("#network-note")).to_contain_text("Aggregated view: 10,000 actors as 100")
    assert len(list(network(page).iter(f"{SVG}circle"))) == 100
