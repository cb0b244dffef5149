import copy
from pathlib import Path

import jsonschema
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from ruamel.yaml import YAML

from netsim import InputError
from netsim.scenario import find_scenario, load_scenario, ready_scenarios
from netsim.scenario.document import MAX_BYTES, dump, parse
from netsim.scenario.ready import opening_comment
from netsim.scenario.schema import scenario_schema
from netsim.scenario.source import parse_override

GOOD = """\
topology:
  edges: [[Ana María, b], [b, Zoë, 1/16]]
  attributes: {value: 1}
protocol:
  name: average
"""


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, **options):
        Path("s.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return load_scenario("s.yaml", **options)

    return load


def refusal(load, text, **options):
    with pytest.raises(InputError) as caught:
        load(text, **options).preview()
    return caught.value


@pytest.mark.parametrize(
    ("added", "line", "words"),
    [
        ("  round: 3", 6, "Did you mean `rounds`?"),
        ("rounds: 3", 6, "belongs under `protocol`"),
        ("  seed: 3", 6, "belongs at the top level"),
        ("Seed: 3", 6, "Did you mean `seed`?"),
        ("zzz: 3", 6, "Its keys are seed, topology"),
        ("  rounds: many", 6, "protocol.rounds is 'many', but should be a whole number"),
        ("  rounds: -1", 6, "is -1, but should be at least 0"),
        ("  rounds: 1e12", 6, "the limit is 10,000,000"),
        ("  rounds: true", 6, "should be a number"),
        ("faults:\n  loss: true", 7, "faults.loss should be a number"),
        ("faults:\n  los: 0.1", 7, "Did you mean `loss`?"),
        ("faults:\n  loss: 0,1", 7, "decimal point"),
        ("faults: {loss: 0,1}", 6, "decimal point"),
        ("faults: {loss:0.1}", 6, "space after each colon"),
        ("faults:\n  loss: 5%", 7, "0.05 for 5%"),
        ("faults:\n  schedule:\n  - {crash: b}", 8, "needs the key `round`"),
        ("faults:\n  schedule:\n  - {round: 1, crash: b}\n  - {round: 2, crash: z}", 9, "actor z"),
        ("faults:\n  rules:\n  - {loss: 1, actors: {randon: 1}}", 8, "Did you mean `random`?"),
        ("log: {limt: 3}", 6, "Did you mean `limit`?"),
        ("knows:\n- n\n- diamter", 8, "Did you mean diameter?"),
        ("sites: [{name: a, table: s.yaml}]", 6, "no use for `sites`"),
    ],
)
def test_a_mistake_is_named_with_its_line(load, added, line, words):
    error = refusal(load, GOOD + added)
    assert (error.path, error.line) == (Path("s.yaml"), line)
    assert words in str(error)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("source,target\na,b", "not a scenario"),
        ("protocol: average", "needs the key `topology`"),
        ("topology: {generator: petersen_graph}", "needs the key `protocol`"),
        (GOOD.replace("average", "avrage"), "line 5: there is no protocol named"),
        (GOOD.replace("value", "worth"), "line 4: node 'Ana María' has no value"),
        ("protocol: average\ntopology:\n  edges: gone.csv", "line 3: topology.edges: there is no"),
        ("protocol: average\ntopology:\n  contacts: {file: s.yaml, perod: 1}", "mean `period`?"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "s.yaml"),
        ("#" * (MAX_BYTES + 1), "at most 1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_other_refusals(load, text, words):
    assert words in str(refusal(load, text))


@pytest.mark.parametrize(
    "site",
    [
        "postgresql://u:hunter2@localhost/lab",
        "{name: a, tabel: t, database: 'postgresql://u:hunter2@localhost/lab'}",
        "{name: a, table: t, database: ['postgresql://u:hunter2@localhost/lab']}",
        "{name: a, table: t, database: 'postgresql://u:hunter2@localhost/lab'",
        "{name: a, table: t, password: hunter2}",
    ],
)
def test_errors_show_no_password(load, site):
    assert "hunter2" not in str(refusal(load, f"protocol: ddbc\nsites:\n- {site}"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_on_windows(load, encoding):
    network, _ = load(GOOD.replace("\n", "\r\n").encode(encoding)).preview()
    assert network.ids == ["Ana María", "Zoë", "b"]
    assert sorted(network.links()[2]) == [0.0625, 1]


def test_overrides(load):
    overrides = {"protocol.rounds": 3, "log.limit": 9, "topology.edges.0.1": "c", "knows": "n"}
    scenario = load(GOOD + "log: true\nseed: 1", seed=5, overrides=overrides)
    assert (scenario.params.rounds, scenario.settings.log.limit) == (3, 9)
    assert (scenario.settings.seed, scenario.settings.knows) == (5, ["n"])
    assert "c" in scenario.preview()[0].ids


@pytest.mark.parametrize(
    ("key", "words"),
    [
        ("protocol.round", "Did you mean `rounds`?"),
        ("faults.loss", "at most 1"),
        ("falts.loss", "Did you mean `faults`?"),
        ("topology.edges.7", "list of 2"),
        ("protocol.name.x", "single value"),
    ],
)
def test_a_bad_override_is_blamed_and_not_the_file(load, key, words):
    message = str(refusal(load, GOOD, overrides={key: 3}))
    assert message.startswith(f"--set {key}: ")
    assert words in message


def test_paths_in_a_file_start_at_the_file_and_typed_ones_start_here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("far").mkdir()
    Path("links.csv").write_text("source,target\nnear,x\n")
    Path("far/links.csv").write_text("source,target\nfar,x\n")
    Path("far/s.yaml").write_text(
        "protocol: average\ntopology: {edges: links.csv, attributes: {value: 1}}"
    )
    assert load_scenario("far/s").preview()[0].ids == ["far", "x"]
    typed = dict(map(parse_override, ["topology.edges=links.csv", "topology.edges.separator=','"]))
    assert load_scenario("far/s", overrides=typed).preview()[0].ids == ["near", "x"]


def test_override_syntax():
    assert parse_override("faults.delay = [0, 2]") == ("faults.delay", [0, 2])
    for wrong in ["seed", "a..b=1", "a=[1"]:
        with pytest.raises(InputError, match="--set"):
            parse_override(wrong)


def test_finding_scenarios(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    name, path = next(iter(ready_scenarios().items()))
    assert find_scenario(name) == path
    with pytest.raises(InputError, match=f"Did you mean {name}"):
        find_scenario(name + "x")
    Path(f"{name}.yaml").touch()
    assert find_scenario(name) == Path(f"{name}.yaml")


@pytest.fixture(scope="module")
def editor():
    schema = scenario_schema()
    jsonschema.Draft202012Validator.check_schema(schema)
    return jsonschema.Draft202012Validator(schema)


@pytest.mark.parametrize("name", ready_scenarios())
def test_a_ready_scenario_explains_itself_fits_the_schema_and_resolves(name, editor, tmp_path):
    scenario = load_scenario(name)
    assert opening_comment(scenario.path)
    editor.validate(YAML(typ="safe").load(scenario.path))
    for file, path in scenario.code_files.items():
        (tmp_path / file).write_bytes(path.read_bytes())
    (tmp_path / "again.yaml").write_text(dump(scenario.resolved()), "utf-8")
    again = load_scenario(tmp_path / "again.yaml")
    assert again.resolved() == scenario.resolved()
    assert again.data_files == scenario.data_files


def test_the_schema_knows_each_protocols_parameters(editor):
    def valid(text):
        return editor.is_valid(YAML(typ="safe").load(text))

    assert valid(GOOD + "  rounds: 3\nfaults: {loss: 1/10}\nknows: n\nlog: false")
    assert valid(GOOD.replace("average", "mine.py:Mine") + "  anything: 3")
    assert valid("protocol: spectral\ntopology: {edges: a.csv, nodes: b.csv}")
    assert not valid("protocol: spectral\ntopology: {edges: {fil: a.csv}}")
    assert not valid(GOOD + "  round: 3")
    assert not valid(GOOD.replace("average", "avrage"))
    assert not valid(GOOD + "faults: {los: 0.1}")


RICH = parse(
    GOOD + "  rounds: 2\nknows: [n]\nlog: {limit: 5, rounds: 1-2}\nmax_rounds: 9\nseed: 1\n"
    "faults: {delay: [0, 1], schedule: [{round: 1, crash: [b]}], rules: [{loss: 1, actors: b}]}"
).value


def places(value, place=()):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield (*place, key)
            yield from places(item, (*place, key))


JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text("ab/.\0~:", max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("a1"), inner, max_size=2),
    max_leaves=4,
)


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(place=st.sampled_from(list(places(RICH))), junk=JUNK)
def test_junk_anywhere_is_accepted_or_explained(load, place, junk):
    values = holder = copy.deepcopy(RICH)
    for step in place[:-1]:
        holder = holder[step]
    holder[place[-1]] = junk
    try:
        outcome = load(dump(values)).preview()[0].ids
    except InputError as error:
        outcome = error.line
    assert outcome
