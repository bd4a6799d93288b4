# Deep Monte Carlo. Its settings are the arguments in learners/dmc.py.
algorithm: dmc
total_steps: 10e6
network:
  actor: [96]
  encoder: brief
