"""Self-play with a plain policy gradient on BatchEnv, then a match in the arena."""

import argparse

import torch
from torch import nn

from euchre_agents import load_bot
from euchre_agents.arena.match import MatchResult, play_match
from euchre_agents.bots.observing import ObservationBot
from euchre_env import OBSERVATION_SIZE, BatchEnv

TABLES, MOVES = 256, 48


def main(updates: int, games: int, opponent: str) -> MatchResult:
    torch.manual_seed(0)
    network = nn.Sequential(nn.Linear(OBSERVATION_SIZE, 128), nn.ReLU(), nn.Linear(128, 33))
    optimizer = torch.optim.Adam(network.parameters(), lr=5e-3)

    def logits(observations, masks):
        illegal = torch.from_numpy(masks) == 0
        return network(torch.from_numpy(observations)).masked_fill(illegal, -1e9)

    env = BatchEnv(TABLES, rules="basic", seed=0)
    step = env.reset()
    for _ in range(updates):
        history = []
        for _ in range(MOVES):
            choice = torch.distributions.Categorical(logits=logits(*step[:2]))
            actions, movers = choice.sample(), step.seats
            step = env.step(actions.numpy())
            history.append((choice.log_prob(actions), choice.entropy(), movers, step))

        # Backwards, so that each move is credited with what its seat scored in that hand. Moves
        # in hands that are still unfinished get nothing.
        points, loss = torch.zeros(TABLES, 4), 0
        for log_prob, entropy, movers, after in reversed(history):
            points[after.hand_over] = torch.from_numpy(after.rewards[after.hand_over])
            loss -= (log_prob * points[torch.arange(TABLES), movers] + 0.02 * entropy).mean()
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()

    bot = ObservationBot(lambda seen, masks: logits(seen, masks).argmax(dim=1), batched=True)
    return play_match(bot, load_bot(opponent), games)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--updates", type=int, default=300)
    parser.add_argument("--games", type=int, default=2000)
    parser.add_argument("--opponent", default="random")
    print(main(**vars(parser.parse_args())).verdict)
