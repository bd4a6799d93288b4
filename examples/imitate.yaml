# Distils `club` into the built-in network, in seconds.
total_steps: 1e6
algorithm:
  name: imitate
  arguments: {teacher: club}
