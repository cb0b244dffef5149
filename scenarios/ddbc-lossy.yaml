# DDBC over links that lose a fifth of all messages, with the same result.
# With `--set reliable=false` the actors notice the loss and give up.
seed: 1
sites:
  - {name: clinic, table: data/ddbc-clinic.csv}
  - {name: lab, table: data/ddbc-lab.csv, rename: {subject: patient}}
protocol: {name: ddbc}
faults: {loss: 0.2}
reliable: true
