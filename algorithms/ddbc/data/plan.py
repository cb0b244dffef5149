"""What follows from the sites' column names: which sites are stacked, and which are joined."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches

from algorithms.ddbc.params import Params
from netsim import InputError, Message
from netsim.tables import fold

Link = tuple[str, ...]
"""Key columns that are held by the same stacks, and so are matched as one."""


class Stack(Message, frozen=True):
    """Sites with the same columns, whose rows form one table."""

    sites: tuple[str, ...]
    links: tuple[Link, ...]

    @property
    def name(self) -> str:
        shown = self.sites if len(self.sites) < 4 else (self.sites[0], "...", self.sites[-1])
        return " + ".join(shown)

    @property
    def keys(self) -> list[str]:
        return [column for link in self.links for column in link]


class Plan(Message, frozen=True):
    """Columns are spelt as at the first site that has them."""

    stacks: tuple[Stack, ...]
    columns: tuple[str, ...]
    keys: tuple[str, ...]
    offered: tuple[tuple[str, ...], ...]
    """For each stack, the columns that it may contribute as coordinates."""

    @property
    def sites(self) -> list[str]:
        return [site for stack in self.stacks for site in stack.sites]

    @property
    def shared(self) -> list[str]:
        """The keys on which stacks are joined."""
        return list(dict.fromkeys(name for stack in self.stacks for name in stack.keys))

    def stack_of(self, site: str) -> int:
        return next(number for number, stack in enumerate(self.stacks) if site in stack.sites)


def make_plan(headers: Mapping[str, Sequence[str]], params: Params) -> Plan:
    spelling: dict[str, str] = {}
    alike: dict[frozenset[str], list[str]] = {}
    for site, header in headers.items():
        held = frozenset(spelling.setdefault(fold(name), name) for name in header)
        alike.setdefault(held, []).append(site)
    holders = {
        column: tuple(number for number, held in enumerate(alike) if column in held)
        for column in spelling.values()
    }
    shared = [column for column, stacks in holders.items() if len(stacks) > 1]
    keys = shared if params.keys is None else _spelt(params.keys, spelling, "keys")
    links: dict[tuple[int, ...], Link] = {}
    for column in shared:
        if column in keys:
            links[holders[column]] = (*links.get(holders[column], ()), column)
    stacks = tuple(
        Stack(tuple(sites), tuple(link for linked, link in links.items() if number in linked))
        for number, sites in enumerate(alike.values())
    )
    if params.keys != []:
        _require_connected(stacks, headers)

    if params.coordinates is None:
        wanted = [column for column in holders if column not in keys and column not in shared]
    else:
        wanted = _spelt(params.coordinates, spelling, "coordinates")
    for column in wanted:
        if column in shared and column not in keys:
            names = " and ".join(stacks[number].name for number in holders[column])
            raise InputError(
                f"the coordinate {column} is at {names}, where it may differ, since it is no key",
                remedy="Add it to `keys`, or `rename` or `ignore` it at all sites but one.",
            )
    offered = tuple(
        tuple(column for column in wanted if holders[column][0] == number)
        for number in range(len(stacks))
    )
    return Plan(stacks, tuple(holders), tuple(keys), offered)


def _spelt(names: Sequence[str], spelling: Mapping[str, str], key: str) -> list[str]:
    for name in names:
        if fold(name) not in spelling:
            near = [spelling[folded] for folded in get_close_matches(fold(name), spelling, 1)]
            hint = f"Did you mean {near[0]}? " if near else ""
            raise InputError(
                f"`{key}` names the column {name}, which no site has",
                remedy=f"{hint}The columns are: {', '.join(spelling.values())}.",
            )
    return list(dict.fromkeys(spelling[fold(name)] for name in names))


def _require_connected(stacks: Sequence[Stack], headers: Mapping[str, Sequence[str]]) -> None:
    reached, apart = set(stacks[0].links), list(stacks[1:])
    while near := [stack for stack in apart if reached.intersection(stack.links)]:
        reached.update(link for stack in near for link in stack.links)
        apart = [stack for stack in apart if stack not in near]
    if apart:
        first, second = (
            f"{stack.name} ({', '.join(headers[stack.sites[0]])})"
            for stack in (stacks[0], apart[0])
        )
        raise InputError(
            f"no key leads from {first} to {second}",
            remedy="Give the key one name with `rename`, and list it if you set `keys`. "
            "To pair every row with every other, set `keys: []`.",
        )
