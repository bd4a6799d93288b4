"""Plumbing that knows nothing of euchre: files, YAML, users' code, threads and processes."""
