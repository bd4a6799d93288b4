# A partner for `club`, trained and measured against `rules`.
extends: sprint
pool:
  partners: [club]
  opponents: [rules]
  partner_share: 1
  opponent_share: 1
evaluation:
  partner: club
  opponents: [rules]
