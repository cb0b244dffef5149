# Do rounds grow as log n, as the spectral paper claims? For each solver.
# One bisection of three kinds of graph, each with about 8 contacts a phone at any size
# (the grid has 4). Run it with `netsim sweep sweep-spectral`.
seed: 1
topology:
  generator: connected_watts_strogatz_graph
  args: {n: 32, k: 8, p: 0.2}
protocol: {name: spectral, grouping: bisection}
sweep:
  repetitions: 5
  may_fail: true   # The printed solver is often wrong, which is part of the finding.
  vary:
    graph:
      cases:
        two communities:
          topology.generator: planted_partition_graph
          vary:
            topology.args:
              - {l: 2, k: 16, p_in: 8/16, p_out: 1/16}
              - {l: 2, k: 32, p_in: 8/32, p_out: 1/32}
              - {l: 2, k: 64, p_in: 8/64, p_out: 1/64}
              - {l: 2, k: 128, p_in: 8/128, p_out: 1/128}
              - {l: 2, k: 256, p_in: 8/256, p_out: 1/256}
        small world:
          vary:
            topology.args.n: {from: 32, to: 512, times: 2}
        grid:
          topology.generator: grid_2d_graph
          vary:
            topology.args: [{m: 4, n: 8}, {m: 6, n: 12}, {m: 8, n: 16}, {m: 12, n: 24}, {m: 16, n: 32}]
    protocol.solver: [printed, power, accelerated]
  show: [rounds, messages]
