# A few seconds, to check that everything runs. It does not make a good player.
total_steps: 100_000
network:
  actor: [64, 32]
  critic: [64, 32]
ppo:
  tables: 256
  minibatch_hands: 32
  learning_rate: 8e-3
  critic_learning_rate: 1.2e-2
evaluation:
  games: 200
