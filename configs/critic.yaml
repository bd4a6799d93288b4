# A baseline: a critic that sees all four hands, and plain inputs.
advantages: critic
total_steps: 20e6
network:
  actor: [256, 128]
  encoder: plain
ppo:
  tables: 2048
  minibatch_hands: 171
  learning_rate: 6e-3
  entropy_start: 0.06
  entropy_end: 0.004
  bid_floor: 0.02
evaluation:
  points: 20
