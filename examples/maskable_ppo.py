"""Train stock MaskablePPO in one seat beside three bots, then enter it in the arena.

Needs the `sb3` extra.
"""

import argparse

import gymnasium
from sb3_contrib import MaskablePPO

import euchre_env  # noqa: F401  (registers the environment)
from euchre_agents import load_bot
from euchre_agents.arena.match import MatchResult, play_match
from euchre_agents.bots.observing import ObservationBot


def main(steps: int, games: int, opponent: str) -> MatchResult:
    env = gymnasium.make("euchre_env/Euchre-v0", suits="relative")  # counted from trump
    model = MaskablePPO("MlpPolicy", env, learning_rate=1e-3, gamma=0.9, seed=0, verbose=1)
    model.learn(steps)

    def policy(observations, masks):
        return model.predict(observations, action_masks=masks, deterministic=True)[0]

    bot = ObservationBot(policy, batched=True, suits="relative")
    return play_match(bot, load_bot(opponent), games)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--opponent", default="random")
    print(main(**vars(parser.parse_args())).verdict)
