"""Crashes, restarts, partitions, and links and actors that come and go."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from netsim.engine.host import Host
from netsim.engine.network import Ints
from netsim.engine.world import World
from netsim.errors import InputError
from netsim.faults.cast import Cast
from netsim.faults.settings import MAX_ROUND, Choice, Step

FOR_EVER = 2**62


class Action(NamedTuple):
    step: Step
    verb: str
    positions: list[int]


class Partition(NamedTuple):
    first: int
    last: int
    side: Ints
    one_way: bool


class Schedule:
    """The steps with their actors chosen. It is known in advance, so a message's fate is too."""

    def __init__(self, steps: list[Step], cast: Cast) -> None:
        self._cast = cast
        self.actions: list[Action] = []
        self.partitions: list[Partition] = []
        self.cut_short: dict[int, list[int]] = {}
        """By round, the senders that crash in the middle of it."""
        self._up = set(range(len(cast.network)))
        self._down: dict[str, set[int]] = {"crash": set(), "leave": set()}
        self._ever_left: set[int] = set()
        for number, step in sorted(enumerate(steps), key=lambda pair: pair[1].round):
            key = f"faults.schedule.{number}.{step.verb}"
            self.actions.append(Action(step, step.verb, self._resolve(step, key)))

        changes = [(-1, False)] + [
            (position * (MAX_ROUND + 1) + step.round, verb in self._down)
            for step, verb, positions in self.actions
            if verb in ("crash", "restart", "leave", "join")
            for position in positions
        ]
        changes.sort(key=lambda change: change[0])
        self._change_keys, self._goes_down = map(np.array, zip(*changes, strict=True))
        self.stops_actors = len(changes) > 1
        del self._cast, self._up  # Other processes get a copy of the schedule, but no network.

    def _resolve(self, step: Step, key: str) -> list[int]:
        match step.verb:
            case "crash" | "leave":
                return self._stop(step, key)
            case "restart" | "join":
                return self._start(step, key)
            case "partition":
                return self._split(step, key)
            case "repair":
                ended = [p._replace(last=min(p.last, step.round - 1)) for p in self.partitions]
                self.partitions = ended
                return []
        return [self._cast.position(name, key) for name in getattr(step, step.verb)]

    def _stop(self, step: Step, key: str) -> list[int]:
        positions = self._cast.choose(getattr(step, step.verb), key, self._up)
        self._refuse(set(positions) - self._up, step, key, "is down already")
        self._up -= set(positions)
        self._down[step.verb].update(positions)
        self._ever_left.update(positions)
        if step.midway:
            self.cut_short.setdefault(step.round - 1, []).extend(positions)
        return positions

    def _start(self, step: Step, key: str) -> list[int]:
        down = self._down["crash" if step.verb == "restart" else "leave"]
        eligible = down or (self._up - self._ever_left if step.verb == "join" else down)
        positions = self._cast.choose(getattr(step, step.verb), key, eligible)
        unexpected = set(positions) - down
        if step.verb == "join" and (newcomers := unexpected - self._ever_left):
            self.actions.insert(
                0, Action(Step(round=0, leave=Choice()), "leave", sorted(newcomers))
            )
            self._ever_left |= newcomers
            unexpected -= newcomers
        self._refuse(unexpected, step, key, "has not crashed" if step.restart else "has not left")
        down -= set(positions)
        self._up.update(positions)
        return positions

    def _split(self, step: Step, key: str) -> list[int]:
        sides = step.partition or []
        side = np.full(len(self._cast.network), len(sides))
        for number, choice in enumerate(sides):
            free = set(np.flatnonzero(side == len(sides)).tolist())
            chosen = self._cast.choose(choice, f"{key}.{number}", free)
            self._refuse(set(chosen) - free, step, key, "is on two sides")
            side[chosen] = number
        self.partitions.append(Partition(step.round, FOR_EVER, side, step.one_way))
        first_side: list[int] = np.flatnonzero(side == 0).tolist()
        return first_side

    def _refuse(self, positions: set[int], step: Step, key: str, why: str) -> None:
        if positions:
            id = self._cast.network.ids[min(positions)]
            raise InputError(
                f"{key}: actor {id} {why} in round {step.round}",
                remedy="Correct the actors or the round of this step.",
            )

    def is_down(self, positions: Ints, rounds: Ints | int) -> NDArray[np.bool_]:
        keys = positions * (MAX_ROUND + 1) + np.minimum(rounds, MAX_ROUND)
        latest = np.searchsorted(self._change_keys, keys, side="right") - 1
        is_theirs = self._change_keys[latest] // (MAX_ROUND + 1) == positions
        down: NDArray[np.bool_] = is_theirs & self._goes_down[latest]
        return down


class Stagehand(World):
    """Carries out a schedule between the rounds."""

    def __init__(self, schedule: Schedule) -> None:
        self._actions = schedule.actions
        starts = (step.round for step, verb, _ in self._actions if verb in ("restart", "join"))
        self._last_start = max(starts, default=-1)
        self._away: dict[int, dict[int, float]] = {}
        """For each actor that has left, the links that it will get back."""

    def _keeps_run_going(self) -> bool:
        return self.round < self._last_start

    async def run(self) -> None:
        scheduler = self._scheduler
        for step, verb, positions in self._actions:
            await self.sleep(step.round - self.round)
            ids = [self.network.ids[position] for position in positions]
            if verb in ("link", "unlink"):
                scheduler.record("fault", verb, {"between": ids})
                self._change_link(positions[0], positions[1], step.weight if step.link else None)
            elif verb in ("partition", "repair"):
                fields = {"first_side": ids, "one_way": step.one_way} if step.partition else {}
                scheduler.record("fault", verb, fields)
            else:
                scheduler.record_fault(verb, positions, {})
                for position in positions:
                    self._change_actor(verb, position)

    def _change_actor(self, verb: str, position: int) -> None:
        scheduler = self._scheduler
        if verb == "leave":
            self._away[position] = {}
            for other, weight in scheduler.links_at(position).items():
                scheduler.set_link(position, other, None)
                self._change_link(position, other, weight)
        elif verb == "join":
            for other, weight in self._away.pop(position).items():
                self._change_link(position, other, weight)
        if verb in ("crash", "leave"):
            scheduler.hosts.order(Host.crash, position)
        else:
            scheduler.hosts.order(Host.restart, position, self.round)

    def _change_link(self, a: int, b: int, weight: float | None) -> None:
        """A change at an absent actor is kept for its return."""
        absent = [(x, y) for x, y in ((a, b), (b, a)) if x in self._away]
        for position, other in absent:
            self._away[position].pop(other, None)
            if weight is not None:
                self._away[position][other] = weight
        if not absent:
            self._scheduler.set_link(a, b, weight)
