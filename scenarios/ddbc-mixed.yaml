# Four sites, each with some rows of some columns: two stacks, joined on id.
# The made-up points are those of ddbc-horizontal, and so are the clusters.
seed: 1
sites:
  split: data/ddbc-densities.csv
  columns: [[id, x], [id, y]]
  rows: 2
protocol: {name: ddbc}
