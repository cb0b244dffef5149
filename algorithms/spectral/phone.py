"""The phone: its states, and the two rules that a subclass may replace."""

from typing import NamedTuple

import numpy as np

from algorithms.spectral.bisection.accelerated import accelerated_entry
from algorithms.spectral.bisection.power import power_entry
from algorithms.spectral.bisection.printed import printed_entry
from algorithms.spectral.communities.cells import Border, Rule, join_cells
from algorithms.spectral.communities.embedding import embed
from algorithms.spectral.communities.moves import move
from algorithms.spectral.communities.sizes import balanced_side, join_neighbor
from algorithms.spectral.group import Floats, Group, Units, census, group_means, sides_of, those_on
from algorithms.spectral.params import Params
from netsim import Id, Message, Next, StateMachine, state
from netsim.parts import Masks, Tree, share_masks, span

_MOST_JOINS = 32
_LEAST_CROWD = 10
"""A total over fewer phones says too much of each one's risk."""
_MOST_RISK = 1000.0
"""Relative to the component's mean, which may have been taken without this phone."""


class Regroup(Message, frozen=True):
    """The world's word to all phones that their contacts have changed."""


class Membership(NamedTuple):
    """What a phone publishes."""

    group: str
    means: tuple[float | None, ...]
    """Over its group, of each attribute in `mean_of`."""
    exposed: bool
    """Whether it took part in a sum with one contact only, which no mask can hide."""
    before_moves: str
    cuts: tuple[tuple[int, float], ...]
    """Its side and its entry of the vector, in each bisection."""


class Phone(StateMachine):
    # A million phones must fit in memory.
    __slots__ = (
        *("among", "before_moves", "component", "cuts", "exposed", "group", "joins", "label"),
        *("means", "risk", "tree", "units", "volume"),
    )
    params: Params
    tree: Tree

    def cut(self, entries: Floats) -> int:
        """The cut rule: this phone's cell, below 2 × len(entries), from its eigenvector entries.

        By default the entry of largest size, and its sign. For one vector that is the paper's cut.
        """
        strongest = int(np.abs(entries).argmax())
        return 2 * strongest + (not entries[strongest] > 0)

    def separates(self, border: Border) -> bool:
        """The stop rule: whether two neighbouring parts of a group are different communities."""
        # Plain modularity would demand ever cleaner borders as the component grows.
        expected = max(border.within_component, 0.1 * border.within_group)
        # Even a random graph has cuts that chance does not explain, but not such deep ones.
        if not border.clear:
            depth = 0.65
        elif border.within_component < 0.5 * border.within_group:
            depth = min(0.65, border.noise)
        else:  # To leave most of a component in one group is the worse mistake.
            depth = min(0.3, 0.7 * border.noise)
        ceiling = (1 - depth) * border.within_group
        return border.weight < min(self.params.resolution * border.risk * expected, ceiling)

    @state
    async def start(self) -> Next:
        self.among: tuple[Id, ...] = self.neighbors
        """The neighbours that are in this phone's group so far."""
        self.risk: float = float(self.attrs.get("risk", 1))
        self.cuts: tuple[tuple[int, float], ...] = ()
        self.before_moves = ""
        self.exposed = False
        self.joins = 0
        return self.printed if self.params.solver == "printed" else self.meet

    @state
    async def printed(self) -> Next:
        """Algorithm 1, whose clusters are called 1 and 2 in every component."""
        entry = await printed_entry(self, self.among, self.risk, self.params.iterations)
        self.exposed = bool(self.neighbors)
        is_last = await self._take_side(entry)
        if not is_last:
            return self.printed
        self.label = "-".join(str(side + 1) for side, _ in self.cuts)
        return self.settle if self.params.mean_of else self.rest

    @state
    async def meet(self) -> Next:
        """Span the component, and agree on its units."""
        self.component = self.tree = await span(self, patience=self.params.patience)
        bisects = self.params.grouping == "bisection"
        if self.neighbors:
            masks = await share_masks(self.tree)
            self.exposed = masks.exposed
            tells = bisects or _hides_risk(masks)
            self.units: Units = await census(masks, self.risk if tells else None)
            self.risk /= self.units.risk
            self.group = Group.of(masks, self.units)
        return self.bisect if bisects else self.split

    @state
    async def elect(self) -> Next:
        """Span each connected piece of a part."""
        await self._span()
        await self._form_group()
        return self.bisect if self.params.grouping == "bisection" else self.split

    @state
    async def bisect(self) -> Next:
        params = self.params
        if not self.among:
            entry = 0.0
        elif params.solver == "power":
            entry = await power_entry(self.group, self.risk)
        else:
            del self.weights  # The group's row has them.
            entry = await accelerated_entry(self.group, self.risk, params.max_passes)
        is_last = await self._take_side(entry)
        if not is_last:
            return self.elect
        self.label = _token(self.tree.label ^ self.cuts[-1][0])
        return self.settle if params.mean_of else self.rest

    @state
    async def split(self) -> Next:
        """Cut the group into cells, and keep apart those that the stop rule separates."""
        if not self.among:
            self.volume = sum(self.weights.values()) / self.units.degree if self.neighbors else 0
            return self.refine
        entries, clear, noise, self.volume = await embed(self.group)
        if not len(entries):
            return self.refine
        cell, count = self._cell(entries), 2 * len(entries)
        around = await sides_of(self, cell, self.among)
        # The root sees each cell's total. Where a risk might show, the mean stands in for it.
        tells = _hides_risk(self.group.masks) and len(those_on(cell, around)) > 1
        risk = min(self.risk, _MOST_RISK) if tells else 1.0
        rule = Rule(self.separates, clear, noise, self.component.size)
        parts = await join_cells(self.group, cell, count, around, risk, rule)
        if not any(parts):
            return self.refine
        self.among = tuple([other for other in around if parts[around[other]] == parts[cell]])
        return self.elect

    @state
    async def refine(self) -> Next:
        """Wait for the component's other groups, and then let phones move between them."""
        params, label = self.params, self.tree.label
        self.before_moves = _token(label)
        if params.moves:
            await self.component.barrier(patience=params.patience)
            share = self.volume / self.component.size
            self.among = await move(self.component, label, share, params.moves, params.resolution)
        return self.settle

    @state
    async def settle(self) -> Next:
        """Make each connected piece a group with a label of its own."""
        params = self.params
        await self._span()
        self.label = _token(self.tree.label)
        if params.max_size and self.tree.size > params.max_size:
            return self.shrink
        return self.enlarge if params.min_size > 1 else self.average

    @state
    async def shrink(self) -> Next:
        assert self.params.max_size
        await self._form_group()
        embedding = await embed(self.group)
        side = await balanced_side(self.group, embedding.entries, self.params.max_size)
        self.among = those_on(side, await sides_of(self, side, self.among))
        return self.settle

    @state
    async def enlarge(self) -> Next:
        params, whole = self.params, self.component.size
        is_small = self.tree.size < min(params.min_size, whole)
        self.joins += 1
        if self.joins > _MOST_JOINS or not await self.component.barrier(is_small, params.patience):
            return self.average
        self.among = await join_neighbor(self.tree, whole, params.min_size, params.max_size)
        return self.settle

    @state
    async def average(self) -> Next:
        """Group consensus."""
        if self.params.mean_of:
            self.exposed |= len(self.among) == 1
            values = [self.attrs.get(name) for name in self.params.mean_of]
            self.means = await group_means(self.tree, values)
        return self.rest

    @state
    async def rest(self) -> Next:
        means = self.means if self.params.mean_of else ()
        before_moves = self.before_moves or self.label
        self.publish(Membership(self.label, means, self.exposed, before_moves, self.cuts))
        await self.receive(Regroup)
        return self.start

    async def _span(self) -> None:
        self.tree = await span(self, self.among, patience=self.params.patience)

    async def _form_group(self) -> None:
        if self.among:
            self.group = Group.of(await share_masks(self.tree), self.units)
            self.exposed |= self.group.masks.exposed

    def _cell(self, entries: Floats) -> int:
        cell = self.cut(entries)
        if cell not in range(2 * len(entries)):
            raise ValueError(f"cut must return a cell from 0 to {2 * len(entries) - 1}: {cell!r}")
        return int(cell)

    async def _take_side(self, entry: float) -> bool:
        """Returns whether this was the last bisection."""
        side = self._cell(np.array([entry]))
        self.cuts += ((side, entry),)
        is_last = len(self.cuts) == self.params.depth
        if self.params.mean_of or not is_last:
            self.among = those_on(side, await sides_of(self, side, self.among))
        return is_last


def _hides_risk(masks: Masks) -> bool:
    return masks.covered and masks.tree.size >= _LEAST_CROWD


def _token(label: int) -> str:
    return f"g{label:012x}"  # The letter keeps a spreadsheet from reading a number.
