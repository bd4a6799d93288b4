extends: sprint
network:
  module: features.py:MoveScorer
  inputs: [features]
  encoder: lean
