# Bellman-Ford's shortest paths on an asynchronous network.
seed: 1
topology:
  generator: connected_watts_strogatz_graph
  args: {n: 40, k: 4, p: 0.2}
  weight: {uniform: [1, 10]}
protocol: {name: bellman_ford, source: 0}
faults: {asynchronous: true}
