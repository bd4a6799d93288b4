"""What each ingredient of the trainer is worth: short runs that differ in one setting."""

import argparse
import tempfile
import time

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.bots.base import Bot
from euchre_agents.ppo.config_file import load_config
from euchre_agents.ppo.training import train

# `strong` in miniature.
BASE = [
    "rules=tournament",
    "network={actor: [128, 64], critic: [128, 64], detailed: yes}",
    "replays={enabled: yes, sharpness: 3}",
    "ppo={minibatch_hands: 256, entropy_start: 0.1, entropy_end: 0.02, bid_floor: 0.01}",
    "evaluation={games: 2, points: 1}",
]
# The critic is tried with the settings that `quick` gives it.
CRITIC = [
    "replays.enabled=no",
    "ppo={minibatch_hands: 170, entropy_start: 0.06, entropy_end: 0.004, bid_floor: 0.02}",
]
CHANGES = {
    "None": [],
    "None, another seed": ["seed=1"],
    "Plain inputs": ["network.detailed=no"],
    "Moves drawn with sharpness 1": ["replays.sharpness=1"],
    "A critic in place of replays": CRITIC,
    "A critic and plain inputs, as in `quick`": [*CRITIC, "network.detailed=no"],
    "A critic that sees only the view": [*CRITIC, "network.critic_sees_hands=no"],
    "AdamW in place of Muon": ["ppo.muon=no"],
    "No loner bonus": ["ppo.loner_bonus=0"],
    "Rewarded in points": ["reward=points"],
    "`club` at a quarter of the tables": ["pool={bots: club, opponent_share: 0.25}"],
}


def timed_training(settings: list[str], steps: int) -> tuple[Bot, float]:
    config, times = load_config("quick", [*BASE, f"total_steps={steps}", *settings]), []
    with tempfile.TemporaryDirectory() as folder:
        train(config, folder, watch=lambda progress: times.append(time.perf_counter()))
        return load_bot(folder), times[-1] - times[0]


def main(steps: int, games: int) -> None:
    for settings in ([], CRITIC):  # compile the kernels before anything is timed
        timed_training(settings, 1)
    print("| Change | Games won against `club` | Points a hand | Time |\n|---|---|---|---:|")
    base_seconds = 0.0
    for name, settings in CHANGES.items():
        bot, seconds = timed_training(settings, steps)
        base_seconds = base_seconds or seconds
        match = play_match(bot, load_bot("club"), games, "tournament", seed=2026)
        (low, high), (least, most) = match.win_rate_ci, match.points_per_hand_ci
        print(
            f"| {name} | {match.win_rate:.1%} ({100 * low:.1f}–{100 * high:.1f}) "
            f"| {match.points_per_hand:+.3f} ± {(most - least) / 2:.3f} "
            f"| {seconds / base_seconds:.1f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_500_000)
    parser.add_argument("--games", type=int, default=20_000)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    if options.quick:
        BASE.append("ppo.tables=32")
    main(*((1, 2) if options.quick else (options.steps, options.games)))
