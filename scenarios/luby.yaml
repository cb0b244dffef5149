# Luby's maximal independent set, written as a state machine.
seed: 1
topology:
  generator: random_geometric_graph
  args: {n: 150, radius: 0.14}
protocol: {name: luby}
