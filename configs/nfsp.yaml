# Neural fictitious self-play. Its settings are in learners/nfsp.py.
algorithm: nfsp
total_steps: 6e6
network:
  actor: [96]
  encoder: brief
