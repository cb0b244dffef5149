"""The `survey` source: a graph wired from a contact survey, as in section 4.2 of the paper."""

import re
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from algorithms.contacts.matching import match
from algorithms.contacts.weights import DURATION_WEIGHTS
from netsim import InputError
from netsim.tables import ColumnKey, Number, TableFile, fold
from netsim.topology import Nodes, NodeTable, Source, Wiring, attribute_name, stream

if TYPE_CHECKING:
    from netsim.tables import Column

# The six-level scale cuts the first row of Table 3 in two, at one minute.
_SCALES = {5: DURATION_WEIGHTS, 6: (DURATION_WEIGHTS[0], *DURATION_WEIGHTS)}
_AGE_NAMES = ("age", "partage", "ageexact", "partageexact")

Weight = Annotated[Number, Field(gt=0)]


class Survey(Source):
    """A contact survey in the CoMix layout, from which a graph is wired at random."""

    participants: TableFile
    """A row per participant, with their age."""
    contacts: TableFile
    """A row per reported contact, with a code for its duration."""
    days: TableFile | None = None
    """The survey days. Only participants with a row that meets its `where` are kept."""
    id: ColumnKey = "part_id"
    """The column that names the participant, in every file."""
    duration: ColumnKey = "duration_multi"
    """The contacts' column of duration codes."""
    scale: Literal[5, 6] | Annotated[list[Weight], Field(min_length=1)] | None = None
    """The code book: 5 or 6 levels, or a weight for each code from 1."""
    unknown_duration: Weight | None = None
    """The weight of a contact with no code. By default it is drawn from those that have one."""
    size: PositiveInt | None = None
    """How many participants to pick at random."""
    min_contacts: NonNegativeInt = 0
    """Pick only among those who reported this many contacts."""

    @model_validator(mode="before")
    @classmethod
    def _published_names(cls, keys: Any) -> Any:
        """The contact file is found by name if it lies beside the participants, as published."""
        keys = {"participants": keys} if isinstance(keys, str | PathLike) else keys
        file = keys.get("participants") if isinstance(keys, dict) else None
        file = file.get("file") if isinstance(file, dict) else file
        if not isinstance(file, str | PathLike) or "participant_common" not in Path(file).name:
            return keys
        name = Path(file).name.replace("participant_common", "contact_common")
        return {"contacts": Path(file).with_name(name)} | keys

    def wire(self, seed: int) -> Wiring:
        rng = stream(seed, "survey")
        options: Any = dict(self.participants) | {"id": self.id}
        table, id_column, ids = NodeTable.model_construct(**options).read_ids()
        everyone = Nodes(sorted(ids))
        everyone.note_table("participant", table)
        reporter, weights = self._read_contacts(everyone, rng)
        counts = np.bincount(reporter, minlength=len(everyone))
        chosen = self._choose(everyone, counts, rng)

        nodes = Nodes([everyone.ids[index] for index in chosen])
        nodes.notes = everyone.notes
        positions = nodes.include(ids, add=False)
        for column in table.columns:
            if column is not id_column:
                name = re.sub("^part_", "", attribute_name(column.name))
                nodes.assign_column("age" if fold(name) in _AGE_NAMES else name, positions, column)
        nodes.attrs["reported_contacts"] = counts[chosen].tolist()

        theirs = np.isin(reporter, chosen)
        links = match(np.searchsorted(chosen, reporter[theirs]), weights[theirs], len(nodes), rng)
        nodes.notes["reported_contacts"] = int(theirs.sum())
        nodes.notes["contacts_left_unmatched"] = int(theirs.sum()) - 2 * len(links.first)
        return Wiring(nodes, links)

    def _read_contacts(
        self, everyone: Nodes, rng: np.random.Generator
    ) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """Who reported each contact, and its weight."""
        expect = [str(self.id), str(self.duration)]
        table = self.contacts.read(expect)
        if not len(table):
            raise InputError("the table has no rows", path=table.path, remedy="Check the file.")
        id_column, codes = table.column(self.id), table.column(self.duration)
        everyone.note_table("contact", table, table.unused(id_column, codes))
        # The code book is the whole file's, whatever a filter leaves of it.
        unfiltered = self.contacts.model_copy(update={"where": {}})
        every_code = unfiltered.read(expect).column(self.duration) if self.contacts.where else codes
        reporter = _positions(id_column, everyone)
        weights = self._weights(codes, 6 in every_code.numbers(), everyone)
        everyone.notes["contacts_of_other_participants"] = int(np.sum(reporter < 0))
        # Sorted, so that the order of the file's rows changes no draw.
        order = np.lexsort((weights, reporter))[np.sum(reporter < 0) :]
        reporter, weights = reporter[order], weights[order]
        unknown = np.isnan(weights)
        if unknown.any():
            if self.unknown_duration is None and unknown.all():
                remedy = "Give them a weight with `unknown_duration`."
                raise InputError("no contact has a duration", path=table.path, remedy=remedy)
            weights[unknown] = self.unknown_duration or rng.choice(weights[~unknown], unknown.sum())
            everyone.notes["unknown_durations"] = int(unknown.sum())
            everyone.notes["weight_of_unknown_durations"] = (
                self.unknown_duration or "drawn from the known ones"
            )
        return reporter, weights

    def _weights(self, column: "Column", has_six: bool, everyone: Nodes) -> NDArray[np.float64]:
        codes = column.numbers()
        scale = self.scale or (6 if has_six else 5)
        weights = scale if isinstance(scale, list) else _SCALES[scale]
        column.require(
            np.isin(codes, range(1, len(weights) + 1)) | column.missing,
            f"is not a duration code from 1 to {len(weights)}",
            "Set `scale` to 5, 6 or a weight for each code, or list this one under `missing`.",
        )
        reason = ", since code 6 occurs" if scale != self.scale and scale == 6 else ""
        everyone.notes["duration_scale"] = f"{len(weights)} levels{reason}"
        return np.take([np.nan, *weights], np.nan_to_num(codes).astype(int))

    def _choose(
        self, everyone: Nodes, counts: NDArray[np.int64], rng: np.random.Generator
    ) -> NDArray[np.int64]:
        eligible = np.flatnonzero(counts >= self.min_contacts)
        if self.days:
            table = self.days.read([str(self.id)])
            everyone.note_table("day", table, table.unused(table.column(self.id)))
            eligible = np.intersect1d(eligible, _positions(table.column(self.id), everyone))
        if len(eligible) < (self.size or 1):
            raise InputError(
                f"the survey has {len(eligible):,} participants to pick {self.size or 1:,} from",
                path=self.participants.file,
                remedy="Lower `size` or `min_contacts`, or widen `where`.",
            )
        return np.sort(rng.choice(eligible, self.size, replace=False)) if self.size else eligible


def _positions(column: "Column", everyone: Nodes) -> NDArray[np.int64]:
    """Each row's participant, or -1 for one who isn't among them."""
    from netsim.tables import factorize

    ids, (codes,) = factorize(column)
    positions = np.array(everyone.include(ids, add=False), np.int64)
    if len(ids) and positions.max() < 0:
        remedy = "Write ids alike in all of the survey's files, or set `id`."
        raise column.error(0, "is no participant, and nor is any other", remedy)
    return positions[codes]
