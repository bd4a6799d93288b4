"""The chance of winning a game of any length between evenly matched teams. A draw counts half.

The bots' own table stops 32 points or hands from the end, and beyond that overstates a lead.
"""

import numpy as np

from euchre_agents.analysis.outcome import MOST_POINTS
from euchre_agents.analysis.win_chance import TYPICAL_HANDS, Chances
from euchre_env.engine.jit import kernel
from euchre_env.view import View

NETS = np.arange(-MOST_POINTS, MOST_POINTS + 1)
_NET_SHARES = np.array([TYPICAL_HANDS[::-1], TYPICAL_HANDS])  # when they deal, and when we do


def chances_after(view: View) -> Chances:
    """The viewer's chance of winning the game if its team nets each of `NETS` in this hand."""
    ours = view.score[view.seat % 2] + np.maximum(NETS, 0)
    theirs = view.score[1 - view.seat % 2] + np.maximum(-NETS, 0)
    we_deal_next = (view.seat - view.dealer) % 2
    if not view.rules.hands:
        return np.asarray(
            _to_target(view.rules.target_score, _NET_SHARES)[ours, theirs, we_deal_next]
        )
    shares = np.ones(1)  # of each net total in the hands that are left
    for hand in range(view.rules.hands - view.hands_played - 1):
        shares = np.convolve(shares, _NET_SHARES[(we_deal_next + hand) % 2])
    final_leads = (ours - theirs)[:, None] + np.arange(len(shares)) - len(shares) // 2
    return np.asarray((1 + np.sign(final_leads)) / 2 @ shares)


@kernel
def _to_target(target: int, net_shares: Chances) -> Chances:
    """The chances by our score, their score, and whether we deal."""
    chances = np.zeros((target + MOST_POINTS, target + MOST_POINTS, 2))
    chances[target:] = 1
    # Every typical hand scores, so each chance rests only on those of higher scores.
    for ours in range(target - 1, -1, -1):
        for theirs in range(target - 1, -1, -1):
            for we_deal in range(2):
                for net in range(-MOST_POINTS, MOST_POINTS + 1):
                    after = chances[ours + max(net, 0), theirs + max(-net, 0), 1 - we_deal]
                    chances[ours, theirs, we_deal] += net_shares[we_deal, net + MOST_POINTS] * after
    return chances
