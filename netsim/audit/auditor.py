"""Watching a run on behalf of some actors, and putting the protocol's questions to their views."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from os import PathLike
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from netsim.audit.in_clear import Carrier, Search
from netsim.audit.probes import Finding, Probe, Truth, averaged, findings_of
from netsim.audit.recording import Recording
from netsim.audit.view import View
from netsim.engine.network import Id
from netsim.engine.observer import Event, Observer, RoundTraffic
from netsim.errors import InputError

if TYPE_CHECKING:
    from netsim.run import Run
    from netsim.simulation import Simulation

SAMPLE = 300


class _AuditError(InputError):
    """The question is at fault, and not the scenario."""


class Section(NamedTuple):
    """The findings of some actors that pool their views, or the mean of each one's own."""

    actors: list[Id]
    pooled: bool
    role: str
    findings: list[Finding]


@dataclass(frozen=True)
class Audit:
    sections: list[Section]
    private: tuple[str, ...]
    """The attributes that were looked for in payloads."""
    in_clear: list[Carrier]
    notes: list[str]
    """What the audit leaves out."""

    @property
    def findings(self) -> list[Finding]:
        return [finding for section in self.sections for finding in section.findings]


class Auditor(Observer):
    """Pass it among a simulation's observers, and then call `audit`.

    The given actors pool their views. Without any, each actor is audited alone, up to a random
    `sample` of each role. `private` names attributes to look for besides the protocol's own.
    """

    def __init__(
        self, actors: Iterable[Id] | None = None, sample: int = SAMPLE, private: Iterable[str] = ()
    ) -> None:
        if sample < 1:
            raise InputError(f"the sample is {sample}", remedy="Give 1 or more.")
        if isinstance(actors, str | int):
            actors = [actors]
        self._wanted, self._sample = [str(id) for id in actors or ()], sample
        self._also_private = _names(private)
        self._truth: Truth | None = None

    def started(self, simulation: Simulation) -> None:
        self._simulation, protocol, network = simulation, simulation.protocol, simulation.network
        self._probes, declared = list(protocol.audit()), _names(protocol.private)
        self._private = tuple(dict.fromkeys(declared + self._also_private))
        self._notes: list[str] = []
        self._known: dict[str, Any] = {}
        self._links_changed = True
        self._require_questions(type(protocol).__name__)
        self._groups = self._named() if self._wanted else self._sampled()
        positions = [network.index[id] for ids in self._groups.values() for id in ids]
        self._recording = Recording(network, positions)

    def _require_questions(self, name: str) -> None:
        attrs = self._simulation.network.attrs
        offer = f"The nodes' attributes are: {', '.join(attrs) or 'none'}."
        if not (self._probes or self._private):
            first = next(iter(attrs), "age")
            remedy = f"Add --private {first}, or give the class `private = ({first!r},)`. {offer}"
            raise _AuditError(f"{name} declares nothing to audit", remedy=remedy)
        # A protocol with estimators may well be run without one of its private attributes.
        for attribute in self._also_private if self._probes else self._private:
            if attribute not in attrs:
                raise _AuditError(f"private: no node has {attribute!r}", remedy=offer)
        for probe in self._probes:
            if not isinstance(probe, Probe):
                remedy = "Return a list of Probe(estimate, score)."
                raise _AuditError(f"{name}.audit() gave a {type(probe).__name__}", remedy=remedy)

    def _named(self) -> dict[str, list[Id]]:
        by_text = {str(id): id for id in self._simulation.network.ids}
        for text in self._wanted:
            if text not in by_text:
                remedy = f"Ids in this run look like {', '.join(list(by_text)[:4])}."
                raise _AuditError(f"there is no actor {text!r}", remedy=remedy)
        ids = [by_text[text] for text in dict.fromkeys(self._wanted)]
        roles = dict.fromkeys(self._simulation.protocol.role(id).__name__ for id in ids)
        return {", ".join(roles): ids}

    def _sampled(self) -> dict[str, list[Id]]:
        by_role: defaultdict[str, list[Id]] = defaultdict(list)
        for id in self._simulation.network.ids:
            by_role[self._simulation.protocol.role(id).__name__].append(id)
        for role, ids in by_role.items():
            if len(ids) > self._sample:
                self._notes.append(
                    f"Only a random {self._sample:,} of the {len(ids):,} actors that run {role} "
                    "were audited. Raise `sample` for more."
                )
                ids[:] = [ids[n] for n in sorted(Random(0).sample(range(len(ids)), self._sample))]
        return by_role

    def event(self, event: Event) -> None:
        self._links_changed |= event.kind in ("world", "fault")

    def told(self, round: int, id: Id | None, payload: Any) -> None:
        self._recording.tell(round, None if id is None else self._position(id), payload)

    def round_ended(self, traffic: RoundTraffic) -> None:
        self._recording.add(*traffic)
        if self._links_changed:
            self._links_changed, actors = False, self._simulation.actors
            for id in (id for ids in self._groups.values() for id in ids if id in actors):
                self._recording.link(self._position(id), traffic.round, dict(actors[id].weights))
                self._known = self._known or dict(actors[id].known)

    def ended(self, run: Run) -> None:
        self._truth = Truth(run, self._simulation.actors)

    def view(self, *ids: Id) -> View:
        """Of these audited actors together."""
        run, last = self._finished().run, self._simulation.round
        members = [self._recording.member(self._position(i), run.results.get(i), last) for i in ids]
        return View(members, run.params, self._known)

    def audit(self) -> Audit:
        run, notes = self._finished().run, self._notes.copy()
        private = tuple(name for name in self._private if name in run.network.attrs)
        if absent := [name for name in self._private if name not in private]:
            notes.append(f"Private, but no node has it: {', '.join(absent)}.")
        searches = [Search(name, run.network) for name in private]
        sections = []
        for role, ids in self._groups.items():
            pooled = bool(self._wanted) and len(ids) > 1
            views = (self.view(*each) for each in ([ids] if pooled else zip(ids)))
            found = averaged(each for view in views for each in self._examine(view, searches))
            sections.append(Section(ids, pooled, role, found))
        if not run.messages:
            notes.append("No actor sent a message, so there was nothing to audit.")
        if run.failure:
            notes.append(
                f"The run ended badly ({run.status}), so only payloads in clear were looked for."
            )
        if (end := self._recording.terms_end) is not None:
            notes.append(f"The terms of linear iteration from round {end:,} on were left out.")
        carriers = [carrier for search in searches for carrier in search.carriers()]
        return Audit(sections, private, carriers, notes)

    def _examine(self, view: View, searches: list[Search]) -> Iterator[Finding]:
        truth = self._finished()
        for search in searches:
            for member in view.members:
                search.read(member)
        for probe in () if truth.run.failure else self._probes:
            yield from findings_of(probe, view, truth)

    def _finished(self) -> Truth:
        if self._truth is None:
            remedy = "Pass it first: simulate(..., observers=[auditor])."
            raise InputError("the auditor has not seen a run end", remedy=remedy)
        return self._truth

    def _position(self, id: Id) -> int:
        return self._simulation.network.index[id]


def _names(given: Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)


def audit_run(
    run: str | PathLike[str],
    actors: Iterable[Id] | None = None,
    *,
    sample: int = SAMPLE,
    private: Iterable[str] = (),
    observers: Iterable[Observer] = (),
) -> Audit:
    """Audit a run folder. This replays the run, and so runs the protocol's code."""
    from netsim.log import replay

    auditor = Auditor(actors, sample, private)
    try:
        again = replay(run, observers=[auditor, *observers])
    except InputError as error:
        # The replay blames a line of the scenario for whatever stops it from starting.
        if isinstance(cause := error.__context__, _AuditError):
            raise InputError(cause.problem, path=run, remedy=cause.remedy) from None
        raise
    if not again.identical:
        reason = "; ".join(again.changed or again.versions) or "the replay differs from the run"
        remedy = "`netsim replay` shows the difference. Run the scenario afresh, and audit that."
        raise InputError(f"its messages can't be had again: {reason}", path=run, remedy=remedy)
    return auditor.audit()
