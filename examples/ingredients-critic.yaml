# The same with a critic, and the settings that suit one.
extends: critic
rules: tournament
total_steps: 1e6
network:
  actor: [128, 64]
  critic: [128, 64]
  encoder: detailed
evaluation:
  games: 200
  points: 3
