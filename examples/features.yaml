extends: sprint
total_steps: 3e6
network:
  module: features.py:MoveScorer
  inputs: [features]
  encoder: brief
