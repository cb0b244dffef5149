# A breadth-first tree of a small world. Every link carries one message each way.
seed: 1
topology:
  generator: connected_watts_strogatz_graph
  args: {n: 60, k: 4, p: 0.1}
protocol: {name: breadth_first, source: 0}
