"""The messages that every exchange uses."""

from typing import Any, ClassVar

from algorithms.ddbc.data.arrays import Bools, Ints
from algorithms.ddbc.data.plan import Plan
from netsim.parts import Reply, Request


class PrivateRequest(Request, frozen=True):
    secret: ClassVar[bool] = True


class PrivateReply(Reply, frozen=True):
    secret: ClassVar[bool] = True


class AskColumns(Request, frozen=True):
    pass


class Columns(Reply, frozen=True):
    names: tuple[str, ...]


class Begin(Request, frozen=True):
    plan: Plan


class Matches(PrivateRequest, frozen=True):
    rows: Ints
    """By slot: the site's row, or -1 where the slot belongs to another site of its stack."""


class Part(PrivateRequest, frozen=True):
    """One site's term of a sum over its stack, or over all sites."""

    over_all: bool
    term: Any


class Total(PrivateReply, frozen=True):
    total: Any


class Ready(Request, frozen=True):
    """The site has its coordinates on the grid, and needs no more sums."""


class Labels(PrivateRequest, frozen=True):
    """One for each point."""

    clusters: Ints
    outliers: Bools
