"""What each ingredient of the trainer is worth: short runs that differ in one setting."""

import argparse
import tempfile

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.ppo.config_file import load_config
from euchre_agents.ppo.training import train

BASE = [
    "rules=tournament",
    "network={actor: [128, 64], critic: [128, 64]}",
    "evaluation={games: 2, points: 1}",
]
CHANGES = {
    "None": [],
    "None, another seed": ["seed=1"],
    "The critic sees only the view": ["network.critic_sees_hands=no"],
    "AdamW in place of Muon": ["ppo.muon=no"],
    "The critic values only the position": ["ppo.action_values=no", "ppo.surprise_weight=1"],
    "No loner bonus": ["ppo.loner_bonus=0"],
    "Rewarded in points": ["reward=points"],
    "`club` at a quarter of the tables": ["pool={bots: club, opponent_share: 0.25}"],
}


def main(steps: int, games: int) -> None:
    print("| Change | Games won against `club` | Points a hand |\n|---|---|---|")
    for name, settings in CHANGES.items():
        config = load_config("quick", [*BASE, f"total_steps={steps}", *settings])
        with tempfile.TemporaryDirectory() as folder:
            train(config, folder)
            match = play_match(load_bot(folder), load_bot("club"), games, "tournament", seed=2026)
        (low, high), (least, most) = match.win_rate_ci, match.points_per_hand_ci
        print(
            f"| {name} | {match.win_rate:.1%} ({100 * low:.1f}–{100 * high:.1f}) "
            f"| {match.points_per_hand:+.3f} ± {(most - least) / 2:.3f} |",
            flush=True,
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=2_500_000)
    parser.add_argument("--games", type=int, default=10_000)
    parser.add_argument("--quick", action="store_true", help="only check that this runs")
    options = parser.parse_args()
    if options.quick:
        BASE.append("ppo.tables=32")
    main(*((1, 2) if options.quick else (options.steps, options.games)))
