"""Matches on duplicate deals, and what can honestly be concluded from them."""
