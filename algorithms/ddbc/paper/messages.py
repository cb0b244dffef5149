"""The paper's five questions, their answers, and the agent that can carry them."""

from algorithms.ddbc.data.arrays import Bools, Ints, Words
from algorithms.ddbc.messages import PrivateReply, PrivateRequest, Ready
from netsim.parts import Reply, Request

SharedTuple = tuple[str, ...]
"""A value for each shared attribute. The joined rows that have it form its class."""


class Question(PrivateRequest, frozen=True):
    pass


class AskValues(Question, frozen=True):
    pass


class Values(PrivateReply, frozen=True):
    values: tuple[tuple[str, ...], ...]
    """The different values of each shared attribute that the site has."""
    count: int
    """The site's rows."""


class AskExists(Question, frozen=True):
    shared: SharedTuple


class Exists(PrivateReply, frozen=True):
    rows: tuple[int, ...]
    """The site's rows that agree with the tuple."""


class AskCount(Question, frozen=True):
    shared: SharedTuple


class Count(PrivateReply, frozen=True):
    """An entry for each of the site's rows in the class."""

    ties: Words
    shared_cells: Ints
    """The shared attributes that are coordinates too, for equation (4)."""


class AskWithin(Question, frozen=True):
    shared: SharedTuple


class AskBetween(Question, frozen=True):
    first: SharedTuple
    second: SharedTuple


class Unshared(PrivateReply, frozen=True):
    squared: Ints
    """Equation (5), from each of the site's rows in one class to each in the other."""


class Placed(Ready, frozen=True):
    secret = True

    complete: Bools
    extreme: Bools
    step: float


class Agent(PrivateRequest, frozen=True):
    questions: tuple[Question, ...]
    answers: tuple[tuple[Reply, ...], ...]
    """Of each site visited so far."""


class AgentHome(PrivateRequest, frozen=True):
    answers: tuple[tuple[Reply, ...], ...]


QUESTIONS: tuple[type[Request], ...] = AskValues, AskExists, AskCount, AskWithin, AskBetween
