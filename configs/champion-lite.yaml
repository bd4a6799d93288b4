# The run that made `champion-lite`: a copy of the champion that reads only the observation.
algorithm:
  name: imitate
  arguments: {teacher: champion-2, learning_rate: 2e-3, reverse: 0.5}
total_steps: 16e6
rules: [tournament, basic, tournament, basic, standard]
random_rules: 0.25
network:
  module: euchre_agents.network.trainable.lite:Lite
evaluation:
  opponents: [champion-2]
  games: 1000
  points: 4
checkpoints:
  every_seconds: 120
  half_precision: true
