# The paper's 35 people, wired from a contact survey and bisected.
# Ages give their risk (Table 2) and the reported durations give the links' weights (Table 3).
# This survey is synthetic. To use CoMix, point `participants` at its *_participant_common.csv.
seed: 1
topology:
  survey:
    participants: data/synthetic_participant_common.csv
    size: 35
protocol:
  name: spectral
  grouping: bisection
