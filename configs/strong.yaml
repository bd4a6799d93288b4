# The run that made `champion-2`: the first champion, with beliefs and every house rule.
advantages: replays
start_from: champion-1
total_steps: 180e6
rules: [tournament, basic, tournament, basic, tournament, basic, standard]
random_rules: 0.25
network:
  encoder: beliefs
  beliefs: [256, 192]
ppo:
  tables: 8192
  minibatch_hands: 2048
  learning_rate: 7e-4  # low, since noisy steps blur what the first champion knows
  entropy_start: 0.04
  entropy_end: 0.02
  loner_bonus: 0
  loner_cost: 0.1
  bid_floor: 0.003
replays:
  # Most is to be gained in tricks 2 to 4, and they are the quickest to replay.
  stage_shares: [1, 0.3, 0.4, 1, 1, 1]
  sharpness: 16
pool:
  # Other players keep the beliefs from taking everyone's habits for the policy's own.
  opponents: [champion-1, champion-1, champion-1, champion-1, club, club, club, club, rules]
  opponent_share: 0.42
  partners: [club]
  partner_share: 0.08
evaluation:
  opponents: [champion-1]
  games: 6000
  points: 9
checkpoints:
  every_seconds: 120
  policies: 9
  half_precision: true
