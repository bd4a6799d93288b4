"""The names of a run's curves, and the line that TensorBoard shows for each."""

WIN_RATE = "eval/win_rate_vs_"
# TensorBoard orders its plots and its HParams columns by name, so each win rate is written again
# under a name that sorts first.
HEADLINE = "_win_rate/vs_"

# A key that ends in _ stands for every tag that begins with it. {} is the rest of the tag.
_DESCRIPTIONS = {
    HEADLINE: f"Share of games won against `{{0}}`. A copy of `{WIN_RATE}{{0}}`, to come first.",
    WIN_RATE: "Share of games won against `{}` by the most likely moves, on fixed deals.",
    "eval/points_per_hand_vs_": "Net points a hand against `{}`, in the games of the win rate.",
    "reward/mean": "The mean training reward of a hand.",
    "loss/policy": "PPO's clipped objective. It stays near zero, and does not measure strength.",
    "loss/value": "The critic's squared error.",
    "loss/beliefs": "The belief network's cross-entropy about the hidden cards, in nats a fact.",
    "entropy/round_1": "The policy's entropy in the first round of bidding, in nats.",
    "entropy/round_2": "The policy's entropy in the second round of bidding, in nats.",
    "entropy/discard": "The policy's entropy at the dealer's discard, in nats.",
    "entropy/play": "The policy's entropy in the play of the cards, in nats.",
    "ppo/kl": "How far an update moved the policy: the KL divergence from the one that played.",
    "ppo/clip_fraction": "Share of decisions whose probability ratio was clipped.",
    "ppo/explained_variance": "Share of the variance of a hand's result that the critic predicts.",
    "ppo/learning_rate": "The policy's learning rate, as scheduled.",
    "ppo/entropy_weight": "The weight of the entropy bonus, as scheduled.",
    "play/call_rate": "Calls as a share of all bids, at the training tables.",
    "play/round_1_call_rate": "Share of hands called in the first round of bidding.",
    "play/thrown_in_rate": "Share of hands that nobody called.",
    "play/euchre_rate": "Share of called hands in which the makers were euchred.",
    "play/march_rate": "Share of called hands in which the makers took all five tricks.",
    "play/loner_rate": "Share of called hands played alone.",
    "speed/decisions_per_second": "Decisions learned from in a second, over all ranks.",
}


def description(tag: str) -> str:
    for start, line in _DESCRIPTIONS.items():
        if tag == start or (start.endswith("_") and tag.startswith(start)):
            return line.format(tag.removeprefix(start))
    return ""
