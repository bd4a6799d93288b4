"""Masked self-play PPO in one file, on the public environment. Read it from the top, and change it.

    python examples/ppo.py
    tensorboard --logdir runs
    euchre evaluate runs/ppo-DATE-TIME club --trust-code

One network plays all four seats of many tables. An episode is a hand, and its reward is the
points that the seat's team nets. Three things differ from single-agent PPO:

- Illegal actions are masked, both when acting and in the loss.
- The critic sees only the mover's own cards, so a decision's successor is the same seat's next
  decision. Bootstrapping from the next mover, who holds other cards, ruins learning.
- Suits are counted from trump, so a lesson about one trump suit serves all four.

With the defaults it wins 66.4% of 10,000 games against `rules` (95% interval 65.6% to 67.2%), on
fresh deals, after 110 processor-seconds on one core of an AMD EPYC. That is one training seed.
"""

import argparse
import time
from dataclasses import dataclass, fields
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.utils.tensorboard import SummaryWriter

from euchre_agents import ObservationBot, load_bot, save_policy
from euchre_agents.arena.match import play_match
from euchre_env import NUM_ACTIONS, OBSERVATION_SIZE, BatchEnv


@dataclass
class Args:
    run_dir: str = ""  # where the curves and the weights go; by default runs/ppo-DATE-TIME
    seed: int = 0
    rules: str = "basic"
    threads: int = 1  # torch's
    updates: int = 100
    tables: int = 512
    steps: int = 64  # moves at each table between updates; a hand takes about 24
    hidden: int = 128
    learning_rate: float = 3e-3  # falls in a straight line to 0
    epochs: int = 2
    minibatch: int = 512
    gae_lambda: float = 0.6  # there is no discount: a hand is short
    clip: float = 0.2
    entropy_coef: float = 0.03
    value_coef: float = 0.5
    max_grad_norm: float = 0.5
    measure_every: int = 10  # updates between points of the win rate's curve
    curve_games: int = 500
    games: int = 10_000  # in the final match


class Agent(nn.Module):
    """An actor and a critic on one trunk."""

    def __init__(self, hidden: int) -> None:
        super().__init__()
        self.trunk = nn.Sequential(
            nn.Linear(OBSERVATION_SIZE, hidden), nn.ReLU(), nn.Linear(hidden, hidden), nn.ReLU()
        )
        self.actor = nn.Linear(hidden, NUM_ACTIONS)
        self.critic = nn.Linear(hidden, 1)

    def forward(self, observations: Tensor, masks: Tensor) -> tuple[Tensor, Tensor]:
        """The log-probability of each action, and the points that the mover expects."""
        features = self.trunk(observations)
        # Not -inf, which would make the entropy NaN.
        logits = self.actor(features).masked_fill(masks == 0, -1e9)
        return logits.log_softmax(-1), self.critic(features).squeeze(-1)

    def playing_part(self) -> nn.Module:
        return nn.Sequential(self.trunk, self.actor)


def make_actor(hidden: int) -> nn.Module:
    """What plays once training is over: from observations to logits, with no mask and no critic."""
    return Agent(hidden).playing_part()


class Rollout(NamedTuple):
    """Each field is [steps, tables, ...]."""

    observations: Tensor
    masks: Tensor
    seats: Tensor  # who moved
    actions: Tensor
    log_probs: Tensor
    values: Tensor
    rewards: Tensor  # for all four seats, where the move ended a hand
    hand_over: Tensor


@torch.no_grad()
def collect(agent: Agent, env: BatchEnv, step, length: int):
    """Play on from `step`. Returns the rollout, and the step to go on from."""
    moves = []
    for _ in range(length):
        observations, masks, seats = map(
            torch.from_numpy, (step.observations, step.action_masks, step.seats)
        )
        log_probs, values = agent(observations, masks)
        actions = torch.multinomial(log_probs.exp(), 1).squeeze(1)
        chosen = log_probs.gather(1, actions[:, None]).squeeze(1)
        step = env.step(actions.numpy())
        results = torch.from_numpy(step.rewards), torch.from_numpy(step.hand_over)
        moves.append((observations, masks, seats, actions, chosen, values, *results))
    return Rollout(*map(torch.stack, zip(*moves, strict=True))), step


def estimate_returns(rollout: Rollout, gae_lambda: float) -> tuple[Tensor, Tensor]:
    """The λ-return of each move, and whether to learn from the move.

    Forced moves teach nothing. Nor does a seat's last decision in a hand that the rollout cuts
    off, since nothing is known of what follows it.
    """
    steps, tables = rollout.seats.shape
    returns, usable = torch.zeros(steps, tables), torch.zeros(steps, tables, dtype=torch.bool)
    ahead = torch.full((tables, 4), torch.nan)  # by seat: the return of its decision before here
    for t in reversed(range(steps)):
        ended = rollout.hand_over[t]
        ahead[ended] = rollout.rewards[t, ended]

        rows = torch.nonzero(rollout.masks[t].sum(1) > 1).squeeze(1)
        seats, values = rollout.seats[t, rows], rollout.values[t, rows]
        known = ~ahead[rows, seats].isnan()
        returns[t, rows], usable[t, rows] = ahead[rows, seats].where(known, values), known
        ahead[rows, seats] = (1 - gae_lambda) * values + gae_lambda * returns[t, rows]
    return returns, usable


def learn(agent: Agent, optimizer, rollout: Rollout, args: Args) -> dict[str, float]:
    """PPO's epochs over one rollout. Returns the mean of each figure worth a curve."""
    returns, usable = estimate_returns(rollout, args.gae_lambda)
    samples, returns = Rollout(*(field[usable] for field in rollout)), returns[usable]
    advantages = returns - samples.values
    advantages = (advantages - advantages.mean()) / (advantages.std() + 1e-8)

    figures = []
    for _ in range(args.epochs):
        for rows in torch.randperm(len(returns)).split(args.minibatch):
            log_probs, values = agent(samples.observations[rows], samples.masks[rows])
            chosen = log_probs.gather(1, samples.actions[rows, None]).squeeze(1)
            ratio = (chosen - samples.log_probs[rows]).exp()
            clipped = ratio.clamp(1 - args.clip, 1 + args.clip)
            policy_loss = -torch.min(ratio * advantages[rows], clipped * advantages[rows]).mean()
            value_loss = 0.5 * (values - returns[rows]).square().mean()
            entropy = -(log_probs.exp() * log_probs).sum(1).mean()
            loss = policy_loss + args.value_coef * value_loss - args.entropy_coef * entropy

            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), args.max_grad_norm)
            optimizer.step()

            approx_kl = (ratio - 1 - ratio.log()).mean()
            figures.append(torch.stack([policy_loss, value_loss, entropy, approx_kl]).detach())
    names = "policy_loss", "value_loss", "entropy", "approx_kl"
    return dict(zip(names, torch.stack(figures).mean(0).tolist(), strict=True))


def match_against_rules(agent: Agent, args: Args, games: int, seed: int):
    """Duplicate games against the rule-based bot, making the likeliest move each time."""

    @torch.no_grad()
    def policy(observations, masks):
        return agent(torch.from_numpy(observations), torch.from_numpy(masks))[0].argmax(1).numpy()

    bot = ObservationBot(policy, batched=True, suits="relative")
    return play_match(bot, load_bot("rules"), games, rules=args.rules, seed=seed)


def main(args: Args):
    torch.manual_seed(args.seed)
    torch.set_num_threads(args.threads)
    run_dir = args.run_dir or time.strftime("runs/ppo-%Y%m%d-%H%M%S")
    env = BatchEnv(args.tables, rules=args.rules, seed=args.seed, suits="relative")
    agent = Agent(args.hidden)
    optimizer = torch.optim.Adam(agent.parameters(), args.learning_rate, eps=1e-5)

    step, start = env.reset(), time.monotonic()
    with SummaryWriter(run_dir) as curves:
        for update in range(1, args.updates + 1):
            optimizer.param_groups[0]["lr"] = args.learning_rate * (1 - (update - 1) / args.updates)
            rollout, step = collect(agent, env, step, args.steps)
            figures = learn(agent, optimizer, rollout, args)

            moves = update * args.tables * args.steps
            for name, figure in figures.items():
                curves.add_scalar(f"losses/{name}", figure, moves)
            if update % args.measure_every == 0:
                won = match_against_rules(agent, args, args.curve_games, seed=0).win_rate
                curves.add_scalar("charts/win_rate_vs_rules", won, moves)
                print(f"{time.monotonic() - start:4.0f} s {moves:10,} moves  wins {won:.1%}")

    torch.save(agent.state_dict(), f"{run_dir}/agent.pt")
    # A bot like any other. The file keeps a copy of this script, to build the actor again.
    policy, module = Path(run_dir, "policy.safetensors"), f"{__file__}:make_actor"
    sizes = {"hidden": args.hidden}
    save_policy(agent.playing_part(), policy, module, sizes, suits="relative", rules=args.rules)
    result = match_against_rules(agent, args, args.games, seed=1)  # deals that the curve never saw
    low, high = result.win_rate_ci
    print(
        f"Against rules: {result.win_rate:.1%} ({low:.1%} to {high:.1%}) of {result.games:,} games."
    )
    print(f"The curves and the weights are in {run_dir}")
    return result


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    for field in fields(Args):
        flag = f"--{field.name.replace('_', '-')}"
        parser.add_argument(flag, type=field.type, default=field.default, help="%(default)s")
    main(Args(**vars(parser.parse_args())))
