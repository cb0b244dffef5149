"""What an actor, or several together, could work out from a run, scored against the truth."""

from netsim.audit.auditor import Audit, Auditor, Section, audit_run
from netsim.audit.in_clear import Carrier, Exposure
from netsim.audit.probes import Finding, Probe, Truth
from netsim.audit.view import Letter, Member, Series, View

__all__ = [
    "Audit",
    "Auditor",
    "Carrier",
    "Exposure",
    "Finding",
    "Letter",
    "Member",
    "Probe",
    "Section",
    "Series",
    "Truth",
    "View",
    "audit_run",
]
