"""The built-in bots' names, apart from `loading` so that reading a config needs no numba."""

BUILT_IN = ("random", "rules", "club", "search", "champion", "champion+search")
