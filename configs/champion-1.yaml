# The first champion's run, from nothing. `strong` goes on from its weights.
advantages: replays
total_steps: 500e6
rules: [
  tournament, tournament, tournament, tournament, tournament, tournament,
  basic, basic, basic, basic, basic, basic,
  standard, standard,
  # Every other house rule gets a little practice too.
  {preset: tournament, hands: 8, canadian_loner: true, loner_lead: loner},
  {preset: standard, must_hold_trump: true, may_discard_upcard: true, loner_euchre_points: 4},
]
network:
  actor: [256, 256, 128]
  encoder: detailed
ppo:
  tables: 8192
  minibatch_hands: 1024
  learning_rate: 2.2e-3
  weight_decay: 0.05
  entropy_start: 0.07
  entropy_end: 0.015
  bid_floor: 0.005
  hold: 0.15
replays:
  stage_shares: [1, 1, 1, 1, 1, 1]
  sharpness: 3
pool:
  bots: [club, club, club, rules]
  opponent_share: 0.25
  partner_share: 0.06
evaluation:
  games: 4000
  points: 20
checkpoints:
  every_seconds: 120
  policies: 10
