# The paper's second example: the same 20 people with random risks and contact times.
# With `--set protocol.solver=printed`, Algorithm 1 as printed splits wrongly and the check fails.
seed: 1
topology:
  generator: connected_watts_strogatz_graph
  args: {n: 20, k: 4, p: 0.5, seed: 1}
  weight: {uniform: [0, 1]}
  attributes:
    risk: {uniform: [0, 1]}
protocol:
  name: spectral
  grouping: bisection
