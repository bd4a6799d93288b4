# A strong player in seconds, for sweeps and classes.
advantages: replays
rules: basic
total_steps: 2e6
network:
  actor: [64]
  encoder: lean
ppo:
  tables: 2048
  minibatch_hands: 341
  learning_rate: 6e-3
  weight_decay: 0.1
  entropy_start: 0.1
  entropy_end: 0.025
  bid_floor: 0.01
replays:
  always_above: 0.15
  shortcuts: true
  stage_shares: [1, 0.2, 0.6, 0.9, 1, 1]
  sharpness: 4
evaluation:
  games: 300
  points: 6
checkpoints:
  policies: 2
