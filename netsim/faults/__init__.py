"""Bad networks: faulty links, crashes, partitions, churn, and the reliable layer above them."""

from netsim.faults.settings import Faults

__all__ = ["Faults"]
