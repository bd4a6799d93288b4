"""The names of a run's curves, and the line that TensorBoard shows for each."""

WIN_RATE = "eval/win_rate_vs_"
POINTS_PER_HAND = "eval/points_per_hand_vs_"
EXPLOITABILITY = "eval/exploitability"
MOVES, SECONDS = "work/moves_simulated", "speed/processor_seconds"

# TensorBoard orders its plots by name, and these would come before the win rates.
_ON_BOARD = {"entropy/": "policy_entropy/", POINTS_PER_HAND: "hand_points/vs_"}
_DOUBLED = "_win_rate/"  # the event files of checkpoint format 2 had the win rates here too

# A key that ends in _ stands for every tag that begins with it. {} is the rest of the tag.
_DESCRIPTIONS = {
    WIN_RATE: "Share of games won against `{}`.",
    POINTS_PER_HAND: "Net points a hand against `{}`.",
    EXPLOITABILITY: "Points a hand that a best response wins.",
    f"{EXPLOITABILITY}_sampled": "The same if the policy sampled its moves.",
    f"{EXPLOITABILITY}_likeliest": "The same if the policy made its likeliest moves.",
    "reward/mean": "The mean training reward of a hand.",
    "loss/policy": "PPO's clipped objective. It stays near zero, and does not measure strength.",
    "loss/value": "The critic's squared error.",
    "loss/beliefs": "The belief network's cross-entropy about the hidden cards, in nats a fact.",
    "loss/anchor": "The KL divergence from the anchor, times its weight.",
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
    SECONDS: "Processor time in the updates so far, on the first rank.",
    MOVES: "Moves simulated so far, by every seat, replays included.",
}


def description(tag: str) -> str:
    for start, line in _DESCRIPTIONS.items():
        if tag == start or (start.endswith("_") and tag.startswith(start)):
            return line.format(tag.removeprefix(start))
    return ""


def on_board(tag: str) -> str:
    """The name under which TensorBoard shows `tag`."""
    return _renamed(tag, _ON_BOARD)


def from_board(name: str) -> str | None:
    if name.startswith(_DOUBLED):
        return None
    return _renamed(name, {shown: start for start, shown in _ON_BOARD.items()})


def _renamed(tag: str, starts: dict[str, str]) -> str:
    start = next((start for start in starts if tag.startswith(start)), None)
    return starts[start] + tag.removeprefix(start) if start else tag
