# Policy-space response oracles. Its settings are in learners/psro.py.
algorithm: psro
total_steps: 8e6
network:
  actor: [96]
  encoder: brief
