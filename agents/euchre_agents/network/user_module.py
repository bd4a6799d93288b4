"""A user's torch module as a policy."""
