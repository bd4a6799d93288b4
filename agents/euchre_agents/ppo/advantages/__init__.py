"""The ways to estimate how much better each move was than the policy's average.

Each module here is a method that the config key `advantages` can name. It sets `ESTIMATOR` to its
subclass of `ppo.estimator.Estimator`.
"""
