# A strong player in a few minutes on two cores. Every other key is at its default.
rules: basic
total_steps: 20e6
