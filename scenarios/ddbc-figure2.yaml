# Two clusters that no site can see alone, the case of the DDBC paper's Figure 2.
# The made-up points lie in two diagonal bands, which overlap along x and along y. To see one
# site fail by itself, add `--set protocol.coordinates=x`.
sites:
  split: data/ddbc-bands.csv
  columns: [[id, x], [id, y]]
protocol: {name: ddbc}
