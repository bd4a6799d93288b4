"""Hands played for a learner: the tables, who sits there, and what comes back."""
