"""Self-play PPO, the default algorithm. Start reading at `algorithm`."""
