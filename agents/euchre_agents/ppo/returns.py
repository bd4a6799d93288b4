"""What the two critics share: the returns that they are fitted to."""

import numpy as np
from numpy.typing import NDArray

from euchre_agents.ppo.losses import Metrics
from euchre_agents.selfplay.rollout import Rollout
from euchre_env.engine.jit import kernel
from euchre_env.engine.table import NUM_SEATS, Floats


def lambda_returns(
    rollout: Rollout,
    values: Floats,
    expected: Floats,
    gae_lambda: float,
    discount: float = 1.0,
    by_seat: bool = True,
) -> Floats:
    """What each move turned out to be worth to its mover's team.

    That is the value of the next decision, plus `gae_lambda` of the error in what was `expected`
    of the move made there. The next decision is the same seat's, or without `by_seat`, anyone's.
    The latter is sound only for a critic that sees every hand: another seat's own view does not
    know the last mover's cards, and its value would be a biased target.
    """
    chains = rollout.positions["to_act"] * np.int8(by_seat)
    columns = rollout.sides, rollout.rewards, rollout.is_last
    return _returns(values, expected, *columns, chains, gae_lambda, discount)


def explained_variance(rollout: Rollout, values: Floats) -> Metrics:
    outcomes = rollout.sides * rollout.rewards
    unexplained = np.var(outcomes - values) / max(np.var(outcomes), 1e-8)
    return {"ppo/explained_variance": 1 - float(unexplained)}


@kernel
def _returns(
    values: Floats,
    expected: Floats,
    sides: Floats,
    rewards: Floats,
    is_last: NDArray[np.bool_],
    chains: NDArray[np.int8],
    gae_lambda: float,
    discount: float,
) -> Floats:
    returns = np.empty_like(values)
    ahead = np.zeros(NUM_SEATS)  # in each chain of decisions, from team 0's side
    for step in range(len(values) - 1, -1, -1):
        if is_last[step]:
            for chain in range(NUM_SEATS):
                ahead[chain] = rewards[step]
        returns[step] = sides[step] * ahead[chains[step]]
        later = values[step] + gae_lambda * (returns[step] - expected[step])
        ahead[chains[step]] = discount * sides[step] * later
    return returns
