"""Refusing a join that is empty or loses most rows by accident, in terms of its columns."""

from collections.abc import Iterator, Sequence
from itertools import permutations

import numpy as np

from algorithms.ddbc.data.join import Join, Match, Relation, named, shared_links
from algorithms.ddbc.params import Params
from netsim import InputError

FEWEST_LOST = 3
"""Fewer lost rows are no evidence of anything."""
SMALLEST_SHARE = 0.1
"""Of the smallest stack, that a join must reach unless the scenario names its keys."""
_MENDING = (
    "`rename` or `ignore` a column that means something else at each site. Keys are compared as "
    "text, so 007 is not 7. Sites are stacked, and not joined, only if they have the same columns."
)


def checked_join(relations: Sequence[Relation], params: Params) -> Join:
    """If the relations are doubtful, each of their links must be a single column."""
    if params.keys is None:
        _refuse_accidental_keys(relations)
    join = Join(relations, params.max_join)
    if not join.size:
        raise _empty_join(relations)
    if params.keys is None and len(relations) > 1:
        _refuse_chance_matches(relations, join.size)
    return join


def is_doubtful(relations: Sequence[Relation], params: Params) -> bool:
    """Whether two stacks are joined on several columns by default, and one loses most rows."""
    return params.keys is None and any(_lossy_pairs(relations))


def _refuse_accidental_keys(relations: Sequence[Relation]) -> None:
    """Look for columns that cost most matches, though the other keys tell rows apart as well."""
    for left, right, match in _lossy_pairs(relations):
        matched, keyed = _matched(match), _keyed(match)
        leaving_one = [[link for link in match.links if link != out] for out in match.links]
        keeping_one = [[link] for link in match.links]
        trials = (Match(left, right, links) for links in leaving_one + keeping_one)
        better = [
            fewer
            for fewer in trials
            if _matched(fewer) >= max(keyed / 2, 2 * matched) and _tells_apart(fewer, match)
        ]
        if better:
            # The true key is the one on which the two have the most values in common.
            best = max(better, key=lambda fewer: len(np.intersect1d(fewer.left, fewer.right)))
            surplus = named(link for link in match.links if link not in best.links)
            raise InputError(
                f"{left.name} and {right.name} share {named(match.links)}, and only "
                f"{matched / keyed:.1%} of {left.name} finds a match on them. "
                f"Without {surplus}, {_matched(best) / keyed:.1%} does",
                remedy=f"If {surplus} means something else at each site, `rename` or `ignore` "
                "it at one. Otherwise list the columns to join on under `keys`.",
            )


def _refuse_chance_matches(relations: Sequence[Relation], size: int) -> None:
    """Stacks that have little in common were probably not meant to be joined on these columns."""
    keyed = (np.all([own >= 0 for own in each.codes.values()], axis=0) for each in relations)
    smallest = min(map(np.count_nonzero, keyed))
    if size < SMALLEST_SHARE * smallest:
        raise InputError(
            f"joining on the shared columns {_all_keys(relations)} gives only {size:,} rows, "
            f"though the smallest table has {smallest:,}",
            remedy=f"If that is right, list them under `keys`. Otherwise {_MENDING}",
        )


def _all_keys(relations: Sequence[Relation]) -> str:
    return named(link for relation in relations for link in relation.codes)


def _empty_join(relations: Sequence[Relation]) -> InputError:
    if empty := [relation.name for relation in relations if not relation.size]:
        return InputError(f"{empty[0]} has no rows", remedy="Check its table, query and `where`.")
    problem = f"no rows agree on {_all_keys(relations)} at all sites"
    for left, right in permutations(relations, 2):
        if shared_links(left, right) and not _matched(match := Match(left, right)):
            problem = f"no row of {left.name} matches one of {right.name} on {named(match.links)}"
            break
    return InputError(
        f"the join is empty: {problem}",
        remedy=f"Set `keys`, or {_MENDING}",
    )


def _lossy_pairs(relations: Sequence[Relation]) -> Iterator[tuple[Relation, Relation, Match]]:
    for left, right in permutations(relations, 2):
        if sum(map(len, shared_links(left, right))) > 1:
            match = Match(left, right)
            if _keyed(match) - _matched(match) >= max(FEWEST_LOST, _matched(match) + 1):
                yield left, right, match


def _matched(match: Match) -> int:
    return int(np.count_nonzero(match.partners()))


def _keyed(match: Match) -> int:
    return int(np.count_nonzero(match.left < match.count - 1))


def _tells_apart(fewer: Match, match: Match) -> bool:
    """Whether, on one side at least, the fewer links determine all the others."""
    for few, every in (fewer.left, match.left), (fewer.right, match.right):
        keyed = every < match.count - 2
        if len(np.unique(few[keyed])) == len(np.unique(every[keyed])) > 1:
            return True
    return False
