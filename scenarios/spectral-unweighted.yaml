# The paper's first example: 20 random people, with no weights, cut in two.
# Try `--set protocol.solver=power`, the paper's iteration repaired, and compare the rounds.
seed: 1
topology:
  generator: connected_watts_strogatz_graph
  args: {n: 20, k: 4, p: 0.5, seed: 1}
protocol:
  name: spectral
  grouping: bisection
