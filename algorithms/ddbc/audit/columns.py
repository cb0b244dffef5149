"""The values in the other sites' columns."""

from collections.abc import Iterator
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from algorithms.ddbc.audit import geometry
from algorithms.ddbc.audit.keys import table_of
from algorithms.ddbc.audit.reading import exchanges, plan_in, secret_in, sites_in
from algorithms.ddbc.broker.messages import AskShare, Share
from algorithms.ddbc.broker.secret import FIXED_POINT, Secret
from algorithms.ddbc.data.arrays import Floats, Ints
from algorithms.ddbc.data.placing import coordinates_in
from algorithms.ddbc.data.plan import Plan, Stack
from algorithms.ddbc.data.roles import values_of
from algorithms.ddbc.messages import Labels, Matches
from algorithms.ddbc.paper.messages import AskBetween, AskExists, AskWithin
from algorithms.ddbc.params import INITIATOR
from netsim.audit import Finding, Member, Truth, View

_MOST_CLUSTERS = 30
_BY_MAP = "R², best linear map"
_BY_COLUMN = "R², column by column"


class Recovered(NamedTuple):
    method: str
    measure: str
    values: Floats
    """A row for each point, in the order in which the hub has them, or else for each of `rows`."""
    site: str | None = None
    rows: Ints | None = None


class Estimate(NamedTuple):
    recovered: list[Recovered]
    slots: Ints | None = None
    """For each point of the broker's cloud, a guess at its joined row."""


def estimate_columns(view: View) -> Estimate:
    recovered = list(_from_distances(view))
    shares = [pairs[0][1] for pairs in exchanges(view, AskShare).values()]
    if not shares:
        for letter in view.received(Labels)[:1]:
            labels = letter.payload.clusters
            flags = labels[:, None] == np.arange(min(labels.max() + 1, _MOST_CLUSTERS))
            recovered.append(Recovered("cluster labels", _BY_MAP, flags.astype(float)))
        return Estimate(recovered)

    words = reduce(np.add, (share.words for share in shares))
    cloud = words[:, :-1].view(np.int64) / FIXED_POINT
    slots, secret, plan = np.arange(len(cloud)), secret_in(view), plan_in(view)
    if secret and plan:
        for site in sites_in(view):
            points, own = _own_points(site, secret, plan)
            slots[points] = own
        columns = cloud @ secret.rotation(cloud.shape[1]).T
        return Estimate([Recovered("undoing the rotation", _BY_COLUMN, columns)], slots)
    regular = cloud[: len(cloud) - shares[0].extreme]
    methods = {
        "the cloud as it is": regular,
        "independent components": geometry.independent_components(regular),
        "repeated directions": geometry.along_repeated_directions(regular),
    }
    recovered = [Recovered(name, _BY_COLUMN, values) for name, values in methods.items()]
    return Estimate([Recovered("the cloud as it is", _BY_MAP, regular), *recovered], slots)


def _from_distances(view: View) -> Iterator[Recovered]:
    """The paper's exchanges give the distances between all of a site's joined rows."""
    within, between = exchanges(view, AskWithin), exchanges(view, AskBetween)
    for site, answers in exchanges(view, AskExists).items():
        classes = {question.shared: list(answer.rows) for question, answer in answers}
        blocks = [(q.shared, q.shared, a.squared) for q, a in within.get(site, ())]
        rows = np.unique([row for shared, _, _ in blocks for row in classes[shared]])
        blocks += [(q.first, q.second, a.squared) for q, a in between.get(site, ())]
        places = {shared: rows.searchsorted(held) for shared, held in classes.items()}
        squared = np.zeros((len(rows), len(rows)))
        for first, second, block in blocks:
            squared[places[first][:, None], places[second]] = block
        if len(rows):
            points = geometry.classical_scaling(np.maximum(squared, squared.T))
            yield Recovered("classical scaling", _BY_MAP, points, site, rows)
            components = geometry.independent_components(points) if points.size else points
            yield Recovered("independent components", _BY_COLUMN, components, site, rows)


def _own_points(site: Member, secret: Secret, plan: Plan) -> tuple[Ints, Ints]:
    """The points in which a site has a part, and their slots: its own share shows them."""
    result, number = site.result, plan.sites.index(str(site.id))
    words = site.sent(Share)[0].payload.words
    mask = secret.mask(words, "share", number, (number + 1) % len(plan.sites))
    points = np.flatnonzero((words - mask).any(axis=1))
    size = len(site.received(Matches)[0].payload.rows)
    rank = np.argsort(secret.permutation(size))[result.slots] + size * result.extreme
    slots = result.slots[result.clusters >= 0][np.argsort(rank[result.clusters >= 0])]
    # A site without coordinates adds nothing to any point.
    return (points, slots) if len(points) == len(slots) else (points[:0], slots[:0])


def score_columns(estimate: Estimate, view: View, truth: Truth) -> Iterator[Finding]:
    """Extreme rows are clamped, and those with gaps never leave their site: both are left out."""
    plan: Plan = truth.run.results[INITIATOR]["plan"]
    slots = next(actor.order for actor in truth.actors.values() if hasattr(actor, "order"))
    for stack in plan.stacks:
        others = [site for site in stack.sites if site not in view.ids]
        true, rows = _true_values(truth, plan, stack, others)
        about = f"the columns of {' + '.join(others) if len(others) < 3 else stack.name}"
        for method, measure, values, site, known in estimate.recovered if true.size else ():
            if known is None:
                wanted = true[slots[: len(values)]]
            elif site in others:
                first = np.unique(rows, return_index=True)[1]
                first = first[np.isin(rows[first], known)]
                wanted, values = true[first], values[known.searchsorted(rows[first])]
            else:
                continue
            usable = np.isfinite(wanted).all(axis=1)
            wanted, values = wanted[usable], values[usable]
            if len(wanted) and np.ptp(wanted, axis=0).any():
                shuffled = np.random.default_rng(0).permutation(values)
                scores = (_r_squared(each, wanted, measure) for each in (values, shuffled))
                yield Finding(about, method, measure, next(scores), next(scores), len(wanted))
    if estimate.slots is not None:
        right, method = float(np.mean(estimate.slots == slots)), "the order of the points"
        about = "which joined row a point is"
        yield Finding(about, method, "share right", right, 1 / len(slots), len(slots))


def _true_values(truth: Truth, plan: Plan, stack: Stack, sites: list[str]) -> tuple[Floats, Ints]:
    """By slot: the unshared coordinates that these sites of a stack hold, or NaN, and the row."""
    results = truth.run.results
    size = sum(len(results[site].slots) for site in stack.sites)
    names = [n for n in coordinates_in(results[stack.sites[0]].roles) if n not in plan.shared]
    values, rows = np.full((size, len(names)), np.nan), np.full(size, -1)
    for site in sites:
        result, table = results[site], table_of(truth, site)
        regular = (result.clusters >= 0) & ~result.extreme
        rows[result.slots[regular]] = result.rows[regular]
        for place, name in enumerate(names):
            values[result.slots[regular], place] = values_of(table.column(name))[
                result.rows[regular]
            ]
    return values, rows


def _r_squared(found: Floats, true: Floats, measure: str) -> float:
    """The mean over the true columns. Their unit, sign and order are not asked for."""
    found, true = _standard(found), _standard(true)
    if not found.size:
        return 0.0
    if measure == _BY_MAP:
        fitted = found @ np.linalg.lstsq(found, true, rcond=1e-9)[0]
        return float((fitted**2).sum() / true.shape[1])
    shared: Any = (found.T @ true) ** 2
    return float(shared[linear_sum_assignment(shared, maximize=True)].sum() / true.shape[1])


def _standard(values: Floats) -> Floats:
    """The columns that vary, with mean 0 and length 1."""
    centred = values - values.mean(axis=0)
    lengths = np.linalg.norm(centred, axis=0)
    varies = np.ptp(values, axis=0) > 0
    standard: Floats = centred[:, varies] / lengths[varies]
    return standard
