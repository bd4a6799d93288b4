"""A run's settings: their keys, and the files that hold them. Imports neither torch nor numba."""
