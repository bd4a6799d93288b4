# Our PPO in a game small enough to solve. The curve eval/exploitability is of the sampling policy.
extends: sprint
rules: mini
reward: points
total_steps: 8e6
network:
  actor: [96]
  encoder: brief
ppo:
  entropy_end: 0.005
evaluation:
  temperature: 1
