# Regularised Nash dynamics. Its settings are in learners/rnad.py.
algorithm: rnad
total_steps: 6e6
network:
  actor: [96]
  encoder: brief
