"""Noticing an MPI job, and giving each rank its part in it."""

import os
from collections.abc import Callable
from typing import Any, TypeVar

from netsim.errors import InputError

T = TypeVar("T")

# As set by MPICH, Intel MPI and srun --mpi=pmi2; by Open MPI; and by srun --mpi=pmix.
_SIZES = "PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS"


def launched() -> Any:
    """mpi4py's COMM_WORLD if this process is one of several ranks, and otherwise None."""
    size = next((int(os.environ[name]) for name in _SIZES if name in os.environ), 1)
    if size < 2:
        return None
    try:
        from mpi4py import MPI
    except (ImportError, RuntimeError) as error:
        raise InputError(
            f"this is one of {size} MPI ranks, but mpi4py does not load: {error}",
            remedy="Install it with: pip install mpi4py (and, if there is no MPI library, mpich)",
        ) from None
    if MPI.COMM_WORLD.size != size:
        raise InputError(
            f"the launcher started {size} ranks, but mpi4py's MPI sees {MPI.COMM_WORLD.size}",
            remedy="Use the mpiexec of the MPI that mpi4py loads, or give srun --mpi=pmi2 or pmix.",
        )
    return MPI.COMM_WORLD


def lead(work: Callable[[], T]) -> T | None:
    """Call `work` on rank 0, with the actors of each simulation in it spread over all ranks.

    Every rank calls this. The others host actors until the work is done, and return None.
    Outside an MPI job it only calls `work`.
    """
    world = launched()
    if world is None:
        return work()
    from netsim.ranks.crew import Crew

    crew = Crew(world)
    if world.rank == 0:
        return crew.lead(work)
    crew.serve()
    return None
