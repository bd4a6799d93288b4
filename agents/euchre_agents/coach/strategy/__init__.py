"""What a bot has learned: its calls, its use of the seven strategies, and its signals."""
