# Push-sum gossip, with an invariant. Add --set faults.loss=0.01 to see the invariant break.
seed: 1
topology:
  generator: random_regular_graph
  args: {d: 8, n: 100}
  attributes: {value: {uniform: [0, 100]}}
protocol: {name: push_sum, rounds: 150}
