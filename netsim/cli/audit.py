"""`netsim audit`."""

from __future__ import annotations

import json
from collections import defaultdict
from typing import TYPE_CHECKING, Annotated, Any

import typer

from netsim.cli.log import RunPath
from netsim.cli.output import console, printable, say, show_rows

if TYPE_CHECKING:
    from netsim.audit import Audit, Carrier, Section

_MOST_LISTED = 5


def audit(
    run: RunPath,
    actor: Annotated[
        list[str] | None,
        typer.Option(
            "--actor", "-a", metavar="ID", help="Take this actor's view. Repeat it to pool views."
        ),
    ] = None,
    sample: Annotated[
        int | None,
        typer.Option(metavar="N", help="Without --actor: how many of each role to audit [300]."),
    ] = None,
    private: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Look for this attribute in payloads too. Repeatable."),
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print everything as JSON, every exposure included.")
    ] = False,
) -> None:
    """Measure what actors can work out from their own inputs and mail.

    This replays the run, so it runs the protocol's code, including an actor file in the run folder.
    """
    from netsim.audit.auditor import SAMPLE, audit_run
    from netsim.cli.progress import progress

    with progress() as observers:
        size = SAMPLE if sample is None else sample
        found = audit_run(run, actor, sample=size, private=private or (), observers=observers)
    if as_json:
        print(json.dumps(_plain(vars(found)), indent=2, ensure_ascii=False, default=str))
        return
    if found.findings or not found.private:
        for section in found.sections:
            _show_section(section)
    _show_in_clear(found)
    show_rows(("note", note) for note in found.notes)


def _show_section(section: Section) -> None:
    from rich.table import Table

    if section.pooled or len(section.actors) == 1:
        say(f"What {_some(section.actors)} can work out{' together' * section.pooled}", "bold")
    else:
        say(f"What one {section.role} can work out, as a mean of {len(section.actors):,}", "bold")
    if not section.findings:
        say("  No estimator applies to this view.\n")
        return
    table = Table("about", "method", "measure", box=None, header_style="dim", padding=(0, 0, 0, 2))
    for heading in "score", "guessing", "cases":
        table.add_column(heading, justify="right", no_wrap=True)
    last = None
    for about, method, measure, score, chance, cases in section.findings:
        texts = map(printable, ("" if about == last else about, method, measure))
        table.add_row(*texts, f"{score:.3f}", f"{chance:.3f}", f"{cases:,}")
        last = about
    out = console()
    if not out.is_terminal:
        out.width = 1000  # Only a terminal gets its lines wrapped.
    out.print(table, "")


def _show_in_clear(found: Audit) -> None:
    for attribute in found.private:
        carriers = [carrier for carrier in found.in_clear if carrier.attribute == attribute]
        if not carriers:
            say(f"Found no {attribute} in clear in what the audited actors received")
        for carrier in carriers:
            _show_carrier(carrier)


def _show_carrier(carrier: Carrier) -> None:
    receivers = defaultdict(list)
    for exposure in carrier.exposures:
        receivers[exposure.owner].append(exposure.receiver)
    say(f"{carrier.field} carried {carrier.attribute} in clear", "bold red")
    own = f"{carrier.own_value:,} of {carrier.senders:,} sent their own"
    rows = [("senders", f"{own} ({carrier.chance:,.1f} would match by chance)")]
    if relayed := sum(exposure.owner != exposure.sender for exposure in carrier.exposures):
        rows.append(("passed on", f"{relayed:,} of {len(carrier.exposures):,} exposures"))
    rows += [(f"of {id}", f"to {_some(to)}") for id, to in list(receivers.items())[:_MOST_LISTED]]
    if (more := len(receivers) - _MOST_LISTED) > 0:
        rows.append((f"of {more:,} more", "--json lists them all"))
    show_rows(rows)


def _some(ids: list[Any]) -> str:
    more = len(ids) - _MOST_LISTED
    return ", ".join(map(str, ids[:_MOST_LISTED])) + f" and {more:,} more" * (more > 0)


def _plain(value: Any) -> Any:
    value = value._asdict() if hasattr(value, "_asdict") else value
    if isinstance(value, dict):
        return {name: _plain(item) for name, item in value.items()}
    return list(map(_plain, value)) if isinstance(value, list) else value
