# A baseline: a critic that sees all four hands, and plain inputs. Other keys are at their defaults.
advantages: critic
rules: basic
total_steps: 20e6
threads: auto
