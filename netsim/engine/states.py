"""Actors written as named states, each a method that returns the next."""

from collections.abc import Callable, Coroutine
from inspect import iscoroutinefunction
from typing import Any, ClassVar, NamedTuple, TypeAlias, TypeVar

from netsim.engine.actor import Actor
from netsim.errors import RuleError


class Finish(NamedTuple):
    result: Any


Next: TypeAlias = "Callable[[], Coroutine[Any, Any, Next]] | Finish"
"""What a state returns."""
Method = TypeVar("Method", bound=Callable[..., Coroutine[Any, Any, Any]])


def state(method: Method) -> Method:
    """Mark an async method of a `StateMachine` as one of its states."""
    if not iscoroutinefunction(method):
        raise TypeError(f"the state {method.__name__} must be defined with `async def`")
    method.is_state = True  # type: ignore[attr-defined]
    return method


class StateMachine(Actor):
    """Begins in the state named `start`, or else in the one defined first."""

    __slots__ = ()
    states: ClassVar[tuple[str, ...]] = ()
    """The names of the states, the initial one first."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        members = (item for base in reversed(cls.__mro__) for item in vars(base).items())
        names = dict.fromkeys(name for name, member in members if hasattr(member, "is_state"))
        for name in names.keys() & dir(StateMachine):
            raise TypeError(f"a state can't be called {name}, which every actor has already")
        cls.states = tuple(sorted(names, key=lambda name: name != "start"))

    def finish(self, result: Any = None) -> Finish:
        """Return this from a state to end the actor."""
        return Finish(result)

    async def run(self) -> Any:
        if not self.states:
            raise RuleError(f"{type(self).__name__} has no states. Mark async methods with @state.")
        node = self._node
        step = getattr(self, self.states[0])
        while type(step) is not Finish:
            if getattr(step, "__self__", None) is not self or step.__name__ not in self.states:
                raise _not_a_state(self, step)
            node.host.enter_state(node, step.__name__)
            step = await step()
        return step.result


def _not_a_state(machine: StateMachine, step: Any) -> RuleError:
    if isinstance(step, Coroutine):
        step.close()
        name = getattr(step, "__name__", "")
        return RuleError(
            f"the state {machine.state} called the next state in place of returning it.\n"
            f"  wrong: return self.{name}()\n  right: return self.{name}"
        )
    return RuleError(
        f"the state {machine.state} returned {getattr(step, '__name__', step)!r}. Return "
        f"self.finish(result), or a method marked @state: {', '.join(machine.states)}."
    )
