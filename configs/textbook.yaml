# A baseline: PPO as the papers have it, with none of this trainer's extras.
advantages: gae
rules: basic
total_steps: 5e6
reward: points
network:
  actor: [128, 64]
  encoder: plain
  critic: [128, 64]
ppo:
  tables: 2048
  minibatch_hands: 256
  epochs: 2
  learning_rate: 2e-3
  critic_learning_rate: 2e-3
  discount: 0.99
  gae_lambda: 0.95
  clip: 0.2
  max_grad_norm: 0.5
  entropy_start: 0.02
  entropy_end: 0.02
  loner_bonus: 0
  bid_floor: 0
evaluation:
  points: 20
