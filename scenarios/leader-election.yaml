# Leader election on a ring. The nodes are told its diameter, so they know when to stop.
topology: {generator: cycle_graph, args: {n: 24}}
knows: [diameter]
protocol: {name: leader_election}
