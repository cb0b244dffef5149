"""What the paper's exchanges cost, in its own convention, and what they can't take on."""

from collections.abc import Sequence
from math import prod

from algorithms.ddbc.data.plan import Plan
from algorithms.ddbc.paper.messages import QUESTIONS, Agent
from netsim import InputError, Run

MAX_ROWS = 3000
MAX_QUESTIONS = 500_000
MAX_EXISTENCE_QUESTIONS = 50_000
"""Lower, so that a Shared relation that is too large comes to light within seconds."""


def counted_like_paper(run: Run, sites: int) -> int:
    """The paper counts a question with its answer as one message, and in its parallel exchange a
    question put to all sites. It counts the agent's visits, but not its way home."""
    sent = {name: count.messages for name, count in run.traffic.by_type.items()}
    if run.params.exchange == "mobile":
        return sent.get(Agent.__name__, 0)
    questions = sum(sent.get(kind.__name__, 0) for kind in QUESTIONS)
    return questions // sites if run.params.exchange == "parallel" else questions


def require_vertical(plan: Plan) -> None:
    for stack in plan.stacks:
        if len(stack.sites) > 1:
            raise _refusal(f"can't stack sites with the same columns, such as {stack.name}")


def require_few_values(plan: Plan, values: Sequence[Sequence[Sequence[str]]]) -> None:
    """`values` has, for each shared attribute, its values at each site that holds it."""
    if len(values) == 1:
        require_few_classes(plan, len(set.intersection(*map(set, values[0]))))
    preshared = prod(len(set().union(*held)) for held in values)
    if preshared * len(plan.sites) > MAX_EXISTENCE_QUESTIONS:
        raise _refusal(
            f"would ask every site about {preshared:,} combinations of {', '.join(plan.shared)}, "
            f"and their limit is {MAX_EXISTENCE_QUESTIONS:,} such questions"
        )


def require_few_classes(plan: Plan, classes: int) -> None:
    questions = len(plan.sites) * classes * (classes + 3) // 2
    if questions > MAX_QUESTIONS:
        raise _refusal(
            f"would need {questions:,} questions for the {classes:,} values of "
            f"{', '.join(plan.shared)}, and their limit is {MAX_QUESTIONS:,}"
        )


def require_few_rows(size: int) -> None:
    if size > MAX_ROWS:
        raise _refusal(
            f"need the distance between every two of the {size:,} joined rows, "
            f"and their limit is {MAX_ROWS:,} rows"
        )


def _refusal(problem: str) -> InputError:
    return InputError(f"the paper's exchanges {problem}", remedy="Use `exchange: broker`.")
