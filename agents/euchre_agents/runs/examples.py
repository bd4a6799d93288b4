"""A dataset's decisions, as examples for a network to learn from."""

import numpy as np
from torch import Tensor

from euchre_agents.arena.dataset_file import read_dataset
from euchre_agents.network.trainable.inputs import Inputs
from euchre_agents.runs.run import Run
from euchre_agents.support.outputs import say
from euchre_env.engine.batch import copied, legal_masks, mover_views


def read_examples(run: Run, path: str) -> tuple[Inputs, Tensor]:
    """The unforced decisions of a dataset, and the probabilities that their moves were drawn by.

    Both are in the network's suits, whichever the file is in.
    """
    run.read(path)
    rows, rules = read_dataset(path, run.context.suits)
    if rules not in run.config.rule_sets:
        say(
            f"warning: {path} was played under {rules.name!r}, which the config's `rules` lack. "
            "The policy will be measured under the config's."
        )
    tables = copied(rows["tables"])
    legal = legal_masks(tables)
    unforced = np.flatnonzero(legal & legal - 1)
    targets = run.context.tensor(rows["probabilities"][unforced])
    return run.inputs(mover_views(tables, unforced)), targets
