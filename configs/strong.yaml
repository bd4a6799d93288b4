# Hours of training, to improve on the first champion with beliefs and every house rule.
advantages: replays
start_from: champion-1
total_steps: 300e6
threads: auto
rules: [tournament, basic, tournament, basic, tournament, basic, standard]
random_rules: 0.25
network:
  actor: [256, 256, 128]
  encoder: beliefs
ppo:
  tables: 8192
  minibatch_hands: 2048
  learning_rate: 1.5e-3
  entropy_start: 0.05
  entropy_end: 0.02
  loner_bonus: 0
  loner_cost: 0.03
  bid_floor: 0.003
replays:
  # Most is to be gained in tricks 2 to 4, and they are the quickest to replay.
  stage_shares: [1, 0.25, 0.3, 1, 1, 1]
  sharpness: 16
pool:
  # Other players keep the beliefs from taking everyone's habits for the policy's own.
  opponents: [champion-1, champion-1, champion-1, champion-1, club, club, club, rules]
  opponent_share: 0.4
  partners: [club]
  partner_share: 0.06
evaluation:
  opponents: [champion-1]
  games: 10000
  points: 10
checkpoints:
  every_seconds: 120
  policies: 10
  half_precision: true
