# Magnetic mirror descent (Sokota and others, arXiv 2206.05825): PPO that is drawn towards uniform
# play, and samples. PPO's clip stands in for the paper's second KL penalty.
advantages: gae
total_steps: 6e6
network:
  actor: [96]
  encoder: brief
  critic: [128]
ppo:
  tables: 2048
  minibatch_hands: 256
  learning_rate: 3e-3
  critic_learning_rate: 3e-3
  anchor: uniform
  anchor_weight: 0.05
  entropy_start: 0
  entropy_end: 0
  bid_floor: 0
evaluation:
  temperature: 1
