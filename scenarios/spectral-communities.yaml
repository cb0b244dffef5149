# 240 phones find their communities, and each learns its group's mean exposure.
# Nobody gives the number of groups. `block` holds the planted ones, which only the summary sees.
seed: 1
topology:
  generator: planted_partition_graph
  args: {l: 8, k: 30, p_in: 0.3, p_out: 0.01}
  attributes:
    exposure: {uniform: [0, 1]}
protocol:
  name: spectral
  mean_of: exposure
  compare: block
