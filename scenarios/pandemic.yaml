# An epidemic in which phones restrict contact by the cases in their own group.
# Each morning they count recent positive tests by masked messages. Every 30 days they regroup,
# as households change community and vaccination lowers risk.
seed: 1
topology:
  population: {people: 600, districts: 6, communities: 6, movers: 0.05, months: 3}
protocol:
  name: pandemic
  policy: groups
  threshold: 0.015
  days: 90
  disease: {first_cases: 4}
  vaccination: {start: 20, per_day: 0.005}
