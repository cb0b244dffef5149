"""The central checks of one grouping."""

from collections.abc import Iterator

import numpy as np

from algorithms.spectral.grouping import Grouping
from algorithms.spectral.params import Params
from algorithms.spectral.scores import Codes, pieces_of
from netsim import Check

_MEAN_TOLERANCE = 1e-6


def checks_of(grouping: Grouping, params: Params) -> Iterator[Check]:
    if not grouping.is_complete:
        missing = len(grouping.network) - len(grouping.results)
        yield Check("every phone has a group", not missing, f"{missing:,} have none")
        return
    if params.grouping == "bisection":
        yield from _bisections(grouping)
    else:
        yield _connected(grouping)
    if params.min_size > 1 or params.max_size:
        yield _sizes(grouping, params)
    for place, name in enumerate(params.mean_of):
        yield _mean(grouping, place, name)


def _bisections(grouping: Grouping) -> Iterator[Check]:
    from algorithms.spectral.bisection.reference import wrong_signs  # It loads scipy.

    network = grouping.network
    links = network.adjacency()
    risk = np.nan_to_num(np.array(network.attrs.get("risk", [1] * len(network)), float), nan=1)
    cuts = np.array([member.cuts for member in grouping.members])
    parts: Codes = np.zeros(len(network), np.int64)
    wrong = splits = 0
    for sides, entries in cuts.transpose(1, 2, 0):
        pieces = pieces_of(network, parts)
        order = np.argsort(pieces, kind="stable")
        for piece in np.split(order, np.cumsum(np.bincount(pieces))[:-1]):
            if len(piece) > 1:
                inside = links[piece][:, piece]
                wrong += wrong_signs(inside, risk[piece], sides[piece], entries[piece])
                splits += 1
        parts = 2 * pieces + sides.astype(np.int64)
    detail = f"{wrong:,} wrong in {splits:,} split{'s' * (splits != 1)}"
    if broken := np.count_nonzero(~np.isfinite(cuts[:, :, 1])):
        detail += f"; {broken:,} entries overflowed or are 0/0"
    yield Check("signs match the Fiedler vector", not wrong, detail)
    spanning = len(set(zip(grouping.groups.tolist(), parts.tolist(), strict=True)))
    shared = spanning - (grouping.groups.max() + 1)
    detail = f"{shared:,} parts share another's label" if shared else ""
    yield Check("each part has its own label", not shared, detail)


def _connected(grouping: Grouping) -> Check:
    groups = grouping.groups.max() + 1
    pieces = pieces_of(grouping.network, grouping.groups).max() + 1
    detail = "" if pieces == groups else f"{groups:,} groups lie in {pieces:,} pieces"
    return Check("every group is connected", pieces == groups, detail)


def _sizes(grouping: Grouping, params: Params) -> Check:
    groups = grouping.groups
    components = pieces_of(grouping.network, np.zeros_like(groups))
    size, component_size = np.bincount(groups)[groups], np.bincount(components)[components]
    fits = size >= np.minimum(params.min_size, component_size)
    fits &= size <= (params.max_size or len(groups))
    detail = ""
    if misfits := len(np.unique(groups[~fits])):
        detail = (
            f"{misfits:,} groups, of {size[~fits].min():,} to {size[~fits].max():,} phones, do not "
            "fit. Lower min_size or raise max_size."
        )
    return Check("group sizes are within the limits", not misfits, detail)


def _mean(grouping: Grouping, place: int, name: str) -> Check:
    groups = grouping.groups
    values = np.array(grouping.network.attrs[name], float)
    learnt = np.array([member.means[place] for member in grouping.members], float)
    with np.errstate(invalid="ignore"):
        true = np.bincount(groups, np.nan_to_num(values)) / np.bincount(groups, ~np.isnan(values))
    # Past a billion, float64 itself can't hold a mean to the tolerance.
    close = np.isclose(learnt, true[groups], rtol=1e-14, atol=_MEAN_TOLERANCE, equal_nan=True)
    error = np.nan_to_num(np.abs(learnt - true[groups])).max()
    return Check(f"phones know their group's mean {name}", close.all(), f"off by {error:.1e}")
