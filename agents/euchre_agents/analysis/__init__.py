"""What can be worked out about a hand: its outcome, how it plays on, and the chance of winning."""
