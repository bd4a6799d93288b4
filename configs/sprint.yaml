# A strong player in seconds, for sweeps and classes.
advantages: replays
rules: basic
total_steps: 2.5e6
threads: auto
network:
  actor: [128, 64]
  detailed: true
ppo:
  tables: 2048
  minibatch_hands: 256
  entropy_start: 0.1
  entropy_end: 0.02
  bid_floor: 0.01
replays:
  sharpness: 3
evaluation:
  games: 300
  points: 8
checkpoints:
  policies: 2
