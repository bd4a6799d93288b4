extends: sprint
total_steps: 1e6
network:
  module: attention.py:CardAttention
ppo:
  learning_rate: 4e-3
