"""A training run, whatever its algorithm. Start reading at `training`."""
