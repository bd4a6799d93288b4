"""The arena on one core: against the same match through the AEC environment, and as it grows."""

import argparse
import subprocess
import sys

from timing import median_rates

from euchre_agents import load_bot
from euchre_agents.arena.match import play_match
from euchre_agents.arena.playing import pair_seed
from euchre_env import euchre_v0

# A process of its own, so that the peak is that of the command alone.
PEAK_MEMORY = """
import resource, sys
from euchre_agents import evaluate
evaluate("club", "rules", games=int(sys.argv[1]))
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(peak if sys.platform == "darwin" else 1024 * peak)
"""

BOTS = load_bot("club"), load_bot("rules")


def in_the_arena(games: int) -> int:
    return play_match(*BOTS, games, threads=1).games


def points_through_aec(games: int) -> tuple[int, int]:
    """Each bot's points from the arena's first `games` games, in PettingZoo's usual loop."""
    env, points = euchre_v0.env(), [0, 0]
    for number in range(games):
        env.reset(seed=pair_seed(0, number // 2))
        game = env.unwrapped.game
        for _ in env.agent_iter():
            _, _, terminated, truncated, _ = env.last(observe=False)  # the bots read views
            if terminated or truncated:
                env.step(None)
            else:
                env.step(BOTS[(game.to_act + number) % 2].act(game.view(game.to_act)))
        for side in range(2):
            points[side] += game.score[(side + number) % 2]
    return points[0], points[1]


def through_aec(games: int) -> int:
    points_through_aec(games)
    return games


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a rough run of a second or two")
    quick = parser.parse_args().quick
    few, games, repeats = (4, 1024, 1) if quick else (60, 10_000, 5)

    match = play_match(*BOTS, few)
    if points_through_aec(few) != (match.a_points, match.b_points):
        sys.exit("The arena and the environment played different games.")
    jobs = {
        "aec": lambda: through_aec(few),
        "arena": lambda: in_the_arena(games),
        "tenfold": lambda: in_the_arena(10 * games),
    }
    rates = median_rates(jobs, repeats)
    print("club against rules, basic, games a second on one core")
    print(f"  AEC environment  {rates['aec']:10,.0f}")
    print(f"  arena            {rates['arena']:10,.0f}  {rates['arena'] / rates['aec']:.0f}x")
    longer = 10 * rates["arena"] / rates["tenfold"]
    print(f"{10 * games:,} games take {longer:.1f} times as long as {games:,}")
    if not quick and sys.platform != "win32":  # Windows has no `resource` module
        for count in (10_000, 1_000_000):
            peak = subprocess.check_output([sys.executable, "-c", PEAK_MEMORY, str(count)])
            print(f"peak memory for {count:,} games, on every core: {int(peak) / 1e6:.0f} MB")


if __name__ == "__main__":
    main()
