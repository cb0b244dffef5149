# Three regions with the same columns cluster their rows as one table.
# The made-up points form three clusters, of which the widest is eight times as wide as the densest.
sites:
  split: data/ddbc-densities.csv
  rows: region
protocol: {name: ddbc, keys: [id]}
