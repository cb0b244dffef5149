# Consensus among seven nodes, two of which crash in the middle of a broadcast.
# With --set protocol.crashes=0 it runs one round in place of three, and the nodes disagree.
seed: 1
topology: {generator: complete_graph, args: {n: 7}}
protocol: {name: crash_consensus, crashes: 2}
faults:
  schedule:
    - {round: 1, crash: 0, midway: true}
    - {round: 2, crash: 1, midway: true}
