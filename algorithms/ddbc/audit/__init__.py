"""What the initiator, a site and the broker can work out about the sites' keys and columns."""

from algorithms.ddbc.audit.columns import estimate_columns, score_columns
from algorithms.ddbc.audit.keys import estimate_keys, score_keys
from netsim.audit import Probe

PROBES = Probe(estimate_columns, score_columns), Probe(estimate_keys, score_keys)
