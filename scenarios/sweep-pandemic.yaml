# Seven pandemic policies, tuned equally: infections against days restricted.
# Each gets twenty settings and the same random numbers, in five kinds of population.
# A threshold of 0.0002 means any case at all.
seed: 1
topology:
  population: {people: 4000, districts: 32, communities: 32}
protocol:
  name: pandemic
  decided_by: authority   # the phones' own groups and rule, without the daily messages
  regroup_every: null     # neither contacts nor risks change
sweep:
  repetitions: 10
  show: [share_infected, days_restricted, died_out]
  vary:
    contact:
      cases:
        90% in community: {topology.population.in_community: 0.9}
        90% with imports: {topology.population.in_community: 0.9, protocol.disease.imports: 0.1}
        70% in community: {topology.population.in_community: 0.7}
        50% in community: {topology.population.in_community: 0.5}
        30% in community: {topology.population.in_community: 0.3}
    policy:
      cases:
        nothing: {protocol.policy: nothing}
        everyone:
          protocol.policy: everyone
          vary: &dials
            protocol.threshold: [0.0002, 0.003, 0.012, 0.025]
            protocol.hold: [1, 5, 10, 20, 40]
        districts: {protocol.policy: districts, vary: *dials}
        groups: {protocol.policy: groups, vary: *dials}
        random_groups: {protocol.policy: random_groups, vary: *dials}
        groups_and_tracing: {protocol.policy: groups_and_tracing, vary: *dials}
        tracing:
          protocol.policy: tracing
          vary:
            protocol.tracing.minutes: [0, 15, 60, 240]
            protocol.hold: [1, 5, 10, 20, 40]
