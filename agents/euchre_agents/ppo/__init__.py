"""Self-play PPO. Start reading at `training`."""
