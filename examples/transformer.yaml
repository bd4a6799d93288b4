extends: sprint
total_steps: 500e3
network:
  module: transformer.py:HistoryTransformer
  inputs: [observations, history]
ppo:
  tables: 256
  minibatch_hands: 64
  learning_rate: 4e-3
