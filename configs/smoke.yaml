# A second or two, to check that everything runs. It does not make a good player.
advantages: replays
total_steps: 100_000
threads: auto
network:
  actor: [64, 32]
  detailed: true
ppo:
  tables: 256
  minibatch_hands: 32
  learning_rate: 8e-3
evaluation:
  games: 200
