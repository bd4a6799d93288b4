# A stronger player in a minute or two.
advantages: replays
rules: basic
total_steps: 16e6
threads: auto
network:
  actor: [128, 64]
  detailed: true
ppo:
  tables: 4096
  minibatch_hands: 512
  learning_rate: 5e-3
  entropy_start: 0.07
  entropy_end: 0.015
  bid_floor: 0.005
replays:
  sharpness: 3
