"""Exact answers for games that are small enough to solve."""
