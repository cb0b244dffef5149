"""One simulation on the processes of an MPI job."""

from netsim.ranks.launch import launched, lead

__all__ = ["launched", "lead"]
