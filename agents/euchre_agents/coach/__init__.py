"""Advice for people: what each move is worth, and what a recorded game's moves cost."""
