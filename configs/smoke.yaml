# A second or two, to check that everything runs. It does not make a good player.
advantages: replays
total_steps: 100_000
network:
  actor: [64, 32]
  encoder: detailed
ppo:
  tables: 256
  minibatch_hands: 32
  learning_rate: 8e-3
  entropy_start: 0.06
  entropy_end: 0.004
  bid_floor: 0.02
replays:
  stage_shares: [1, 1, 1, 1, 1, 1]
  sharpness: 1
evaluation:
  games: 200
  points: 20
