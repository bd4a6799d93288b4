"""The field's learners, written on the public names alone.

Each module is one that `algorithm.name` can name, and sets `ALGORITHM` to its class.
"""
