"""The messages of the broker exchange."""

from algorithms.ddbc.data.arrays import Words
from algorithms.ddbc.data.plan import Stack
from algorithms.ddbc.messages import PrivateReply, PrivateRequest
from netsim.parts import Request


class Outline(Request, frozen=True):
    """All that the broker is told of the plan: the stacks, and the names of their keys."""

    stacks: tuple[Stack, ...]


class Contribution(PrivateRequest, frozen=True):
    randomness: bytes


class SharedSecret(PrivateReply, frozen=True):
    key: bytes


class AskTokens(Request, frozen=True):
    by_column: bool
    """Whether the broker needs the columns of a link apart, to see if one is an accident."""


class Tokens(PrivateReply, frozen=True):
    count: int
    tokens: tuple[Words, ...]
    """For each link, a keyed hash of each row's key."""


class AskShare(Request, frozen=True):
    pass


class Share(PrivateReply, frozen=True):
    words: Words
    """For each point, the site's masked part of its coordinates and then of its tie hash."""
    extreme: int
    """How many points, the last ones, are extreme."""
