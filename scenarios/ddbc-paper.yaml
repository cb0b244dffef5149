# The DDBC paper's worked example: six points over two sites.
# The data is its Table I. The report and summary.json hold Tables II to VIII, and
# docs/ddbc-paper.md lists where they differ from the printed ones. In the paper's convention
# this takes 19 messages; with `--set protocol.exchange=sequential` 38, and with `mobile` 6.
sites:
  - {name: site1, table: data/ddbc-paper-site1.csv}
  - {name: site2, table: data/ddbc-paper-site2.csv}
protocol:
  name: ddbc
  exchange: parallel
  method: paper
  k: 2
  scale: none
  coordinates: [x, y, z]   # y is the key as well
