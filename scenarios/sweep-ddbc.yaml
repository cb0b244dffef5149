# The DDBC paper's Figures 3 to 5: messages and time, for every exchange.
# It varies the sites, the shared tuples and the rows of generated tables in turn. The last
# case gives every row a key of its own, where the paper's messages do depend on table size.
# Run it with `netsim sweep sweep-ddbc`.
seed: 1
sites:
  generate: {sites: 3, shared: 10, rows: 100}
protocol: {name: ddbc, clusters: 3}
sweep:
  repetitions: 3
  vary:
    figure:
      cases:
        Figure 3:
          vary:
            sites.generate.sites: {from: 2, to: 6}
        Figure 4:
          vary:
            sites.generate.shared: {from: 5, to: 25, step: 5}
        Figure 5:
          vary:
            sites.generate.rows: {from: 100, to: 500, step: 100}
        unique keys:
          sites.generate.shared: null
          vary:
            sites.generate.rows: {from: 20, to: 100, step: 20}
    protocol.exchange: [sequential, parallel, mobile, broker]
  show: [messages, rounds, bytes]
