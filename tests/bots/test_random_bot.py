import numpy as np
from scipy.stats import chisquare

from bot_tools import new_tables
from euchre_agents.bots.sampling import RandomBot
from euchre_env.engine.batch import mover_views, try_actions
from euchre_env.engine.cards import PASS


def test_it_picks_evenly_among_the_legal_moves_and_by_its_seed():
    tables, rows = new_tables(4000, ["basic"]), np.arange(4000)
    for _ in range(4):
        try_actions(tables, rows, np.full(4000, PASS))
    views = mover_views(tables, rows[tables["upcard"] < 6])  # clubs were turned down
    actions = RandomBot(1).act_batch(views)
    moves, counts = np.unique(actions, return_counts=True)
    assert moves.tolist() == [24, 26, 27, 28]
    assert chisquare(counts).pvalue > 0.001
    assert np.array_equal(RandomBot(1).act_batch(views[::-1].copy()), actions[::-1])
    assert not np.array_equal(RandomBot(2).act_batch(views), actions)
