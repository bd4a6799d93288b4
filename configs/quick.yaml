# A stronger player in a few minutes of processor time. These values are also the defaults.
advantages: replays
rules: basic
total_steps: 26e6
threads: auto
network:
  actor: [128]
  encoder: detailed
ppo:
  learning_rate: 5e-3
  weight_decay: 0.05
  entropy_start: 0.08
  entropy_end: 0.025
  bid_floor: 0.005
replays:
  stage_shares: [1, 0.3, 0.7, 1, 1, 1]
  sharpness: 2
evaluation:
  points: 12
