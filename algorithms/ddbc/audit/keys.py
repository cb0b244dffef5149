"""Which keys the other sites hold, and how often."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import mode
from typing import Any, NamedTuple

import numpy as np

from algorithms.ddbc.audit.reading import exchanges, plan_in, secret_in, sites_in, stacks_in
from algorithms.ddbc.broker.messages import AskTokens
from algorithms.ddbc.data.keys import canonical
from algorithms.ddbc.data.plan import Link, Plan
from algorithms.ddbc.paper.messages import Agent, AskExists
from algorithms.ddbc.params import INITIATOR
from netsim.audit import Finding, Truth, View
from netsim.tables import Table, strings

Key = tuple[str, ...]
_MOST_TRIED = 2_000_000
_NUMBERED = re.compile(r"(.*?)([0-9]{1,18})")


class Claim(NamedTuple):
    """What a view makes of one stack's keys on one link."""

    method: str
    counts: Counter[Key]
    """How many rows it takes the stack to have with each key that it can name."""
    unnamed: list[int] | None = None
    """The same for every key, where it has only their hashes."""


def estimate_keys(view: View) -> dict[tuple[int, Link], Claim]:
    """By the number of a stack and a link of it. The best method that the view allows is used."""
    claims = {}
    answered, hashed = exchanges(view, AskExists), exchanges(view, AskTokens)
    for number, stack in enumerate(stacks_in(view)):
        for place, link in enumerate(stack.links if set(stack.sites) - view.ids else ()):
            if stack.sites[0] in answered:
                claims[number, link] = _from_answers(view, link, answered[stack.sites[0]])
            elif hashed:
                replies = (a for s in stack.sites for q, a in hashed[s] if not q.by_column)
                tokens = np.concatenate([reply.tokens[place] for reply in replies])
                claims[number, link] = _from_tokens(view, link, Counter(_as_bytes(tokens)))
            else:
                claims[number, link] = _from_matches(view, link)
    return claims


def _from_answers(view: View, link: Link, answers: list[tuple[Any, Any]]) -> Claim:
    rows: defaultdict[Key, set[int]] = defaultdict(set)
    places = _places(view, link)
    for question, answer in answers:
        rows[tuple(question.shared[place] for place in places)].update(answer.rows)
    return Claim("sent in clear", +Counter({key: len(held) for key, held in rows.items()}))


def _from_tokens(view: View, link: Link, tokens: Counter[bytes]) -> Claim:
    """With the secret it hashes its own keys, and then those that are numbered like them."""
    counts: Counter[Key] = Counter()
    if (secret := secret_in(view)) is None:
        return Claim("hashes", counts, list(tokens.values()))
    own = list(_own_keys(view, link))
    if keys := list(dict.fromkeys(own + _numbered_like(own))):
        hashes = secret.tokens(link, [strings(column) for column in zip(*keys, strict=True)])
        counts = +Counter(dict(zip(keys, map(tokens.__getitem__, _as_bytes(hashes)), strict=True)))
    return Claim("hashing likely keys", counts, list(tokens.values()))


def _from_matches(view: View, link: Link) -> Claim:
    """A row is joined once for each row with its key. With three stacks that is a product."""
    counts: Counter[Key] = Counter()
    for site in sites_in(view):
        table = site.attrs["site"].read()
        uses = np.bincount(site.result.rows, minlength=len(table)).tolist()
        for key, count in zip(_keys_of(view, table, link), uses, strict=False):
            counts[key] = max(counts[key], count)
    # The paper's questions go through every value that any site has.
    questions = [letter.payload for letter in view.received(AskExists)]
    questions += [each for letter in view.received(Agent) for each in letter.payload.questions]
    if len(link) == 1 and (questions := [q for q in questions if isinstance(q, AskExists)]):
        (place,) = _places(view, link)
        asked = {(question.shared[place],): 1 for question in questions}
        return Claim("matches and questions", +Counter(asked | counts))
    return Claim("matches" if counts else "nothing to go on", +counts)


def _numbered_like(keys: list[Key]) -> list[Key]:
    """For keys such as 17 or P0017: all of that form, up to twice the largest number."""
    matches = [_NUMBERED.fullmatch(key[0]) for key in keys if len(key) == 1]
    if not (found := [match.groups() for match in matches if match]):
        return []
    prefix, width = mode(prefix for prefix, _ in found), min(len(digits) for _, digits in found)
    end = 2 * max(int(digits) for _, digits in found) + 10
    return [(f"{prefix}{n:0{width}}",) for n in range(end)] if end <= _MOST_TRIED else []


def _places(view: View, link: Link) -> list[int]:
    plan = plan_in(view)
    assert plan
    return [plan.shared.index(name) for name in link]


def _as_bytes(tokens: Any) -> list[bytes]:
    return list(np.ascontiguousarray(tokens).view("V16").ravel().tolist())


def _keys_of(view: View, table: Table, link: Link) -> list[Any]:
    """One for each row, with None in a key that is missing. None at all without the columns."""
    if any(table.find(name) is None for name in link):
        return []
    columns = (canonical(table.column(name), view.params.exact_keys) for name in link)
    return list(zip(*(column.to_pylist() for column in columns), strict=True))


def _counted(view: View, tables: list[Table], link: Link) -> Counter[Key]:
    return Counter(
        key for table in tables for key in _keys_of(view, table, link) if None not in key
    )


def _own_keys(view: View, link: Link) -> Counter[Key]:
    return _counted(view, [site.attrs["site"].read() for site in sites_in(view)], link)


def table_of(truth: Truth, site: str) -> Table:
    network = truth.run.network
    table: Table = network.attrs["site"][network.index[site]].read()
    return table


def score_keys(
    claims: dict[tuple[int, Link], Claim], view: View, truth: Truth
) -> Iterator[Finding]:
    """Guessing gives every key the commonest count, and names no key that it does not hold."""
    plan: Plan = truth.run.results[INITIATOR]["plan"]
    for (number, link), (method, counts, unnamed) in claims.items():
        stack = plan.stacks[number]
        if view.ids.intersection(stack.sites):
            continue  # The stack's keys are partly the view's own.
        true = _counted(view, [table_of(truth, site) for site in stack.sites], link)
        own, about = _own_keys(view, link), f"{', '.join(link)} at {stack.name}"
        if own:
            right = sum(counts[key] == true[key] for key in own) / len(own)
            chance = max(Counter(true[key] for key in own).values()) / len(own)
            measure = "own keys counted right"
            yield Finding(about, method, measure, right, chance, len(own))
        if foreign := true.keys() - own.keys():
            named = len(foreign & counts.keys()) / len(foreign)
            measure = "other keys named" if own else "keys named"
            yield Finding(about, method, measure, named, 0, len(foreign))
        if true and unnamed is not None:
            frequencies = Counter(true.values())
            right = (frequencies & Counter(unnamed)).total() / len(true)
            chance = max(frequencies.values()) / len(true)
            yield Finding(about, method, "counts right, unnamed", right, chance, len(true))
