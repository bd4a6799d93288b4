"""How far a run has got."""

from dataclasses import dataclass, field


@dataclass
class Progress:
    steps: int = 0  # decisions learned from
    updates: int = 0
    win_rates: dict[str, float] = field(default_factory=dict)  # the latest, by opponent
    best_win_rate: float = -1.0  # the highest mean of those so far
    best_steps: int = 0  # when that was
    metrics: dict[str, float] = field(default_factory=dict)  # the latest point of each curve
    total_steps: int = 0
    owes_point: bool = True  # the win rates at this step are yet to be measured
    keeps_policy: bool = False  # this step's policy is one of those that `policies/` keeps
    moves_simulated: int = 0  # by every seat, forced moves and replays included
    processor_seconds: float = 0.0  # in the algorithm's updates, on rank 0
    # For each change of `total_steps`: the steps done by then, and its value until then.
    earlier_lengths: list[list[int]] = field(default_factory=list)
