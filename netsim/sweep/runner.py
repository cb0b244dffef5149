"""Running a sweep into its folder, or going on with it there."""

from collections.abc import Mapping
from contextlib import closing, nullcontext
from os import PathLike
from pathlib import Path

from netsim.errors import InputError
from netsim.paths import typed_path
from netsim.ranks import launched
from netsim.runs.wording import counted
from netsim.sweep.agenda import Agenda
from netsim.sweep.claim import claimed
from netsim.sweep.crew import Crew, local_cores
from netsim.sweep.exports import remove_exports, write_exports
from netsim.sweep.folder import SweepFolder
from netsim.sweep.journal import Journal, is_settled, read_journal
from netsim.sweep.plan import Plan
from netsim.sweep.spread import POLL_SECONDS, Dispatcher, on_all_ranks

_SECONDS_PER_LOOK = 0.2


class Watcher:
    """What a sweep says as it goes. Under MPI, only rank 0's is told."""

    def note(self, text: str) -> None:
        pass

    def advanced(self, done: int, failed: int, total: int) -> None:
        pass

    def stopped(self, sweep: SweepFolder) -> None:
        """Called once the tables are written, after Ctrl-C too."""


def run_sweep(
    scenario: str | PathLike[str],
    *,
    vary: Mapping[str, object] | None = None,
    repetitions: int | None = None,
    seed: int | None = None,
    overrides: Mapping[str, object] | None = None,
    out: str | PathLike[str] | None = None,
    jobs: int | None = None,
    watcher: Watcher | None = None,
) -> SweepFolder:
    """Make the runs of a scenario's sweep that its folder does not have yet.

    `vary` adds or replaces axes, as in {"faults.loss": [0, 0.1]}. `jobs` is the number of worker
    processes: by default one for each core or, under MPI, one for each rank. A run that fails is
    a row like any other. Ctrl-C raises KeyboardInterrupt once the folder is in order.
    """
    if jobs is not None and jobs < 1:
        raise InputError(f"jobs is {jobs}, but should be at least 1")
    world, told = launched(), watcher or Watcher()
    workers = jobs or (local_cores() if world is None else 1)

    def lead(ranks: Dispatcher | None) -> SweepFolder:
        plan = Plan(scenario, vary=vary, repetitions=repetitions, seed=seed, overrides=overrides)
        folder = None if out is None else typed_path(out)
        with claimed(plan.manifest, folder, told.note) as path:
            told.note(f"{plan.manifest.describe()} in {path}")
            try:
                _make_runs(plan, path, workers, ranks, told)
            except KeyboardInterrupt:
                _conclude(plan, path, told)
                raise
            return _conclude(plan, path, told)

    return lead(None) if world is None else on_all_ranks(world, lead)


def _make_runs(plan: Plan, path: Path, jobs: int, ranks: Dispatcher | None, told: Watcher) -> None:
    manifest, known = plan.manifest, read_journal(path)
    todo, failed, total = {}, 0, len(manifest)
    for slot in manifest.slots():
        if is_settled(known.get(slot.key), manifest.timeout):
            failed += not known[slot.key]["ok"]
        else:
            todo[slot.key] = slot  # Two cases may come to the same scenario, which runs once.
    if known:
        left = counted(len(todo), "run")
        told.note(f"Resuming, with {left} to do" if todo else "Every run has been made already")
    remove_exports(path)
    with closing(Journal(path)) as journal:
        agenda = Agenda(map(plan.task, todo.values()), journal)
        with (
            ranks.sharing(agenda, jobs, manifest.timeout) if ranks else nullcontext(),
            Crew(min(jobs, agenda.open), manifest.timeout, agenda.take, agenda.hand_in) as crew,
        ):
            while agenda.open:
                told.advanced(total - agenda.open, failed + agenda.failed, total)
                crew.wait(POLL_SECONDS if ranks else _SECONDS_PER_LOOK)
                if ranks:
                    ranks.serve(agenda)
    told.advanced(total, failed + agenda.failed, total)


def _conclude(plan: Plan, path: Path, told: Watcher) -> SweepFolder:
    sweep = SweepFolder(path, plan.manifest, read_journal(path))
    write_exports(sweep, plan.protocols, told.note)
    told.stopped(sweep)
    return sweep
