extends: sprint
total_steps: 1e6
network:
  module: guess_cards.py:TwoHeads
loss: guess_cards.py:guess_cards:weight=0.5
ppo:
  learning_rate: 4e-3
