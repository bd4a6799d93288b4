extends: sprint
total_steps: 3e6
network:
  module: mlp.py:make
  arguments: {width: 192}
ppo:
  learning_rate: 4e-3
