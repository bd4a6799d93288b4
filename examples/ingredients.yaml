# `champion-1` in miniature: the base of the table of ingredients in docs/ppo.md.
extends: critic
advantages: replays
rules: tournament
total_steps: 1e6
network:
  actor: [128, 64]
  encoder: detailed
ppo:
  minibatch_hands: 256
  entropy_start: 0.1
  entropy_end: 0.02
  bid_floor: 0.01
replays:
  stage_shares: [1, 1, 1, 1, 1, 1]
  sharpness: 3
evaluation:
  games: 200
  points: 3
