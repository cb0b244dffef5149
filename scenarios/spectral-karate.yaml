# Zachary's karate club, bisected and scored against the clubs it split into.
seed: 1
topology:
  generator: karate_club_graph
protocol:
  name: spectral
  grouping: bisection
  compare: club
