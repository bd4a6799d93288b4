"""The networks that can be trained: the built-in one, and a user's module."""
