total_steps: 3e6
algorithm:
  name: reinforce.py:Reinforce
  arguments: {learning_rate: 3e-3}
