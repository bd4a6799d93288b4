# The champion's training run. docs/champion.md gives its cost and its results.
total_steps: 130e6
precision: float32
rules: [
  tournament, tournament, tournament, tournament, tournament, tournament,
  basic, basic, basic, basic, basic, basic,
  standard, standard,
  # Every other house rule gets a little practice too.
  {preset: tournament, hands: 8, canadian_loner: true, loner_lead: loner},
  {preset: standard, must_hold_trump: true, may_discard_upcard: true, loner_euchre_points: 4},
]
network:
  actor: [320, 128, 128]
  critic: [256, 128, 64]
ppo:
  tables: 4096
  minibatch_hands: 256
  learning_rate: 4e-3
  critic_learning_rate: 5e-3
  weight_decay: 0.04
  entropy_start: 0.05
  entropy_end: 0.003
  bid_floor: 0.005
  hold: 0.3
  gae_lambda: 0.6
  surprise_weight: 0.8
pool:
  bots: [club, club, rules, snapshot]
  opponent_share: 0.25
  partner_share: 0.08
  snapshot_every: 10e6
evaluation:
  games: 4000
checkpoints:
  every_seconds: 120
  policies: 10
