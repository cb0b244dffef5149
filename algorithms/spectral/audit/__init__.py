"""What a phone can work out about its neighbours: their risk band and their group."""

from algorithms.spectral.audit.groups import estimate_groups, score_groups
from algorithms.spectral.audit.risk import estimate_risks, score_risks
from netsim.audit import Probe

PROBES = Probe(estimate_risks, score_risks), Probe(estimate_groups, score_groups)
