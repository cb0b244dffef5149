# Average consensus by linear iteration. 200 nodes approach the mean of their random values.
seed: 1
topology:
  generator: random_regular_graph
  args: {d: 4, n: 200}
  attributes: {value: {normal: [20, 5]}}
protocol: {name: average, rounds: 150}
