# News floods the karate club. A node's result is the round in which it hears.
topology: {generator: karate_club_graph}
protocol: {name: flooding, source: 0}
