"""What lies openly in a view: the plan, the sites' secret and the sites' replies."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from algorithms.ddbc.broker.messages import Outline, SharedSecret
from algorithms.ddbc.broker.secret import Secret
from algorithms.ddbc.data.plan import Plan, Stack
from algorithms.ddbc.messages import Begin
from algorithms.ddbc.paper.messages import Agent, AgentHome, Question
from netsim.audit import Member, View
from netsim.parts import Reply, Request


def plan_in(view: View) -> Plan | None:
    return next((letter.payload.plan for letter in view.letters(Begin)), None)


def stacks_in(view: View) -> tuple[Stack, ...]:
    """The broker has these without the rest of the plan."""
    plan = plan_in(view) or view.received(Outline)[0].payload
    return plan.stacks


def secret_in(view: View) -> Secret | None:
    return next((Secret(letter.payload.key) for letter in view.letters(SharedSecret)), None)


def sites_in(view: View) -> list[Member]:
    return [member for member in view.members if member.attrs.get("site") is not None]


def exchanges(view: View, kind: type[Request]) -> dict[str, list[tuple[Any, Any]]]:
    """By site: the questions of this type with their answers, however those reached the view."""
    found: defaultdict[str, dict[Any, tuple[Any, Any]]] = defaultdict(dict)
    for member in view.members:
        for site, question, answer in (*_replies(member, kind), *_carried(view, member)):
            if isinstance(question, kind):
                found[site][question] = question, answer
    return {site: list(pairs.values()) for site, pairs in found.items()}


def _replies(member: Member, kind: type[Request]) -> Iterator[tuple[str, Any, Any]]:
    asked = {(to, question.asked): question for _, _, to, question in member.sent(kind)}
    for _, site, _, reply in member.received(Reply):
        if (site, reply.asked) in asked:
            yield str(site), asked[site, reply.asked], reply


def _carried(view: View, member: Member) -> Iterator[tuple[str, Any, Any]]:
    """The mobile agent shows each site the answers of those before it."""
    questions: tuple[Question, ...] = ()
    sites = [site for stack in stacks_in(view) for site in stack.sites]
    for _, _, _, agent in member.letters((Agent, AgentHome)):
        questions = agent.questions if isinstance(agent, Agent) else questions
        for site, answers in zip(sites, agent.answers, strict=False):
            # A late duplicate may hold the answers of an earlier tour.
            if len(answers) == len(questions):
                yield from ((site, *pair) for pair in zip(questions, answers, strict=True))
