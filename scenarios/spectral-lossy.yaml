# Grouping over links that lose a fifth of all messages, mended by retransmission.
# The groups equal those of a run without faults. With `--set reliable=false` the phones notice
# that messages are missing, and give up.
seed: 1
topology:
  generator: planted_partition_graph
  args: {l: 4, k: 20, p_in: 0.4, p_out: 0.02}
protocol:
  name: spectral
  compare: block
faults: {loss: 0.2}
reliable: true
