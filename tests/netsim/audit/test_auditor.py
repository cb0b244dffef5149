from math import nan

import pytest

from netsim import Actor, Auditor, InputError, simulate
from netsim.audit import Finding, Probe


def estimate(view):
    return {sender: doubled / 2 for _, sender, _, doubled in view.received(float)}


def score(found, view, truth):
    salaries = truth.run.network.attrs["salary"]
    others = [id for id in range(12) if id not in view.ids]
    right = sum(found.get(id) == salaries[id] for id in others)
    yield Finding("a salary", "halving", "share right", right / len(others), 0, len(others))


class Doubler(Actor):
    async def run(self):
        self.broadcast(2 * self.attrs["salary"])
        await self.next_round()

    @classmethod
    def audit(cls):
        return [Probe(estimate, score)]


def audited(graph, actor=Doubler, **options):
    auditor = Auditor(**options)
    simulate(graph, actor, observers=[auditor], strict=False)
    return auditor.audit()


def test_each_actor_is_audited_alone_by_default(staff):
    (section,) = audited(staff).sections
    assert (section.role, section.pooled, len(section.actors)) == ("Doubler", False, 12)
    assert [(f.score, f.cases) for f in section.findings] == [(pytest.approx(2 / 11), 132)]


def test_named_actors_pool_their_views(staff):
    (section,) = audited(staff, actors=["0", 6, 6]).sections
    assert (section.actors, section.pooled) == ([0, 6], True)
    assert section.findings[0].score == pytest.approx(4 / 10)


def test_a_sample_is_owned_up_to(staff):
    audit = audited(staff, sample=5)
    assert len(audit.sections[0].actors) == 5
    assert "5 of the 12" in audit.notes[0]


def test_a_failed_run_gets_only_the_basic_audit(staff):
    class Quitter(Doubler):
        private = ("salary",)

        async def run(self):
            self.broadcast(self.attrs["salary"])
            await self.next_round()
            self.fail("enough")

    audit = audited(staff, Quitter)
    assert audit.in_clear[0].own_value == 12
    assert not audit.findings
    assert "gave up" in audit.notes[0]


class Silent(Actor):
    async def run(self):
        pass


class Misspelt(Silent):
    private = ("salery",)


def probing(*probes):
    return type("Probed", (Silent,), {"audit": classmethod(lambda cls: probes)})


@pytest.mark.parametrize(
    ("actor", "options", "message"),
    [
        (Silent, {}, r"(?s)declares nothing to audit.*private = \('salary',\)"),
        (Misspelt, {}, r"(?s)no node has 'salery'.*salary, grade"),
        (Doubler, {"actors": [12]}, "there is no actor '12'"),
        (Doubler, {"sample": 0}, "the sample is 0"),
        (Doubler, {"private": ["wage"]}, "no node has 'wage'"),
        (probing(estimate), {}, r"(?s)gave a function.*Probe\(estimate, score\)"),
        (probing(Probe(estimate, lambda *_: 0.5)), {}, "score gave 0.5"),
        (probing(Probe(estimate, lambda *_: [Finding("", "", "", nan, 0, 1)])), {}, "finite"),
        (probing(Probe(lambda _: {}["x"], score)), {}, r"(?s)view of 0: KeyError.*test_auditor"),
    ],
)
def test_bad_input_is_named(staff, actor, options, message):
    with pytest.raises(InputError, match=message):
        audited(staff, actor, **options)


def test_an_auditor_needs_a_run():
    with pytest.raises(InputError, match="has not seen a run"):
        Auditor().audit()
