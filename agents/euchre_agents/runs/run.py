"""What an algorithm is given: networks, hands to learn from, and where the run stands."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from torch import Tensor

from euchre_agents.arena.dataset_file import read_dataset
from euchre_agents.bots.base import Bot, BotError
from euchre_agents.bots.options import factory_options
from euchre_agents.loading import build_bot
from euchre_agents.network.code import choice_actions
from euchre_agents.network.policy import AnyPolicy, Design
from euchre_agents.network.policy_file import StoredPolicy
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.network import Network
from euchre_agents.runs.blueprint import Blueprint
from euchre_agents.runs.machine import seed_shared_generators
from euchre_agents.runs.progress import Progress
from euchre_agents.runs.snapshot import Snapshot
from euchre_agents.selfplay.batch import Batch
from euchre_agents.selfplay.critic import Critic
from euchre_agents.selfplay.pool import Pool
from euchre_agents.selfplay.rewards import Reward, UserReward, WinChance
from euchre_agents.selfplay.rollout import Rollout, Style
from euchre_agents.selfplay.tables import SelfPlay, TableRules
from euchre_agents.settings.config import Config
from euchre_agents.settings.values import SNAPSHOT
from euchre_agents.support.outputs import say
from euchre_agents.support.tensor_file import Arrays
from euchre_agents.support.user_code import UserCodeError
from euchre_env.engine.batch import copied, legal_masks, mover_views
from euchre_env.engine.table import Tables
from euchre_env.options import checked_count
from euchre_env.position import checked_views

_MOST_HANDS = 2**20  # in one call; they take about 5 GB


class Run:
    """An algorithm is a class that takes this and its arguments: see docs/algorithms.md."""

    rng: np.random.Generator  # keyed on the seed, the rank and the update, as torch's generator is

    def __init__(
        self,
        config: Config,
        snapshot: Snapshot,
        blueprint: Blueprint,
        start: Arrays | None,
        context: Context,
    ) -> None:
        self.config, self.context = config, context
        self.device, self.ranks, self.workers = context.ranks.device, context.ranks, context.workers
        self.seats = config.rule_sets[0].players
        self.state = Progress(total_steps=config.total_steps)
        self._snapshot, self._blueprint, self._start = snapshot, blueprint, start
        self._bots: dict[str, Bot] = {}
        self._deals = self.rng = np.random.default_rng(config.seed)

        rules = TableRules(config.rule_sets, config.random_rules)
        reward = Reward() if config.reward == "points" else WinChance(rules.num_groups, self.ranks)
        if config.reward in config.code_names:
            reward = UserReward(config.reward, self.function(config.reward, 1))
        bots = {name: self._seated_bot(name) for name in config.pool.members if name != SNAPSHOT}
        pool = Pool(config.pool, bots, self._past_policy)
        self.tables = SelfPlay(rules, reward, pool, context, self._seated_bot)

    @property
    def steps(self) -> int:
        return self.state.steps

    @property
    def updates(self) -> int:
        return self.state.updates

    @property
    def progress(self) -> float:
        """The share of `total_steps` that is done."""
        return min(self.steps / self.config.total_steps, 1.0)

    def make_network(self) -> Network:
        """The config's network. The first has the weights of `start_from`; later ones are fresh."""
        start, self._start = self._start, None
        return self._blueprint.build(self.context, start)

    def make_critic(self, sizes: Sequence[int] = (128, 64), sees_hands: bool = False) -> Critic:
        """A built-in network that values a batch's positions and moves."""
        return Critic(sizes, sees_hands, self.device)

    def play(self, players: Any, hands: int) -> Batch:
        """Play `hands` hands, and count their decisions as steps.

        `players` is one for all seats, whom the config's pool may join, or a list by seat. Each is
        a network, a function `(inputs, masks) -> logits`, a `Player`, a `Mixture` or a bot's name.
        """
        return Batch.of(self.rollout(players, hands))

    def rollout(self, players: Any, hands: int, style: Style | None = None) -> Rollout:
        """As `play`, in arrays by choice. Its `episodes` can replay any position."""
        hands = checked_count("hands", hands, _MOST_HANDS)
        rollout = self.tables.play(players, hands, style or Style(), self._deals)
        self.count(len(rollout))
        return rollout

    def match(self, one: Any, other: Any, hands: int) -> float:
        """The mean reward of `one` against `other` on duplicate deals. It costs no steps."""
        hands = checked_count("hands", hands, _MOST_HANDS)
        return self.tables.match(one, other, hands, self._deals)

    def count(self, decisions: int) -> None:
        """Count decisions as steps. `play` does so by itself."""
        self.state.steps += int(self.ranks.total(np.array([decisions]))[0])

    def inputs(self, views: Tables) -> Inputs:
        """What a network takes, for movers' views from elsewhere."""
        return Inputs(checked_views(views), self.context)

    def ask(self, bot: str, inputs: Inputs) -> Tensor:
        """A bot's probability for each move. One that gives none is sure of the move it makes."""
        player, actions = self._seated_bot(bot), choice_actions(inputs.views, False)
        if hasattr(player, "probabilities"):
            by_choice = np.take_along_axis(player.probabilities(inputs.views), actions, axis=1)
        else:
            by_choice = actions == player.act_unchecked(inputs.views)[:, None]
        return inputs.by_action(self.context.tensor(by_choice.astype(np.float32)))

    def read(self, path: str) -> bytes:
        """A data file. Sweeps, comparisons and resumes then know if it has changed."""
        return self._snapshot.read_data(path)

    def bot(self, name: str) -> Bot:
        """The bot of that name, as it was when the run first used it."""
        if name not in self._bots:
            found, trust_code = self._snapshot.get(name), self._snapshot.trust_code
            self._bots[name] = build_bot(found.meaning, name, 0, trust_code, files=found.files)
            for rules in self.config.rule_sets:
                self._bots[name].check_rules(rules)
        return self._bots[name]

    def function(self, name: str, num_arguments: int = 0) -> Callable[..., Any]:
        """The user's function or class of a key. Its options follow its first `num_arguments`."""
        code, options = self._snapshot.code(name), self._snapshot.get(name).meaning.options
        function: Callable[..., Any] = code.load(options)
        if not callable(function):
            raise UserCodeError(f"{name} is {function!r:.80}, not a function or a class.")
        if not num_arguments:
            return function
        rest = partial(function, *[None] * num_arguments)
        return partial(function, **factory_options(code.reference, options, rest))

    def begin_update(self) -> None:
        """Key every generator on the seed, the rank and the update, so that none need be saved."""
        key = [self.config.seed, self.ranks.rank, self.updates]
        self._deals, self.rng = np.random.default_rng(key), np.random.default_rng([*key, 1])
        seed_shared_generators(int(np.random.SeedSequence(key).generate_state(1)[0]), self.device)

    def close(self) -> None:
        for bot in self._bots.values():
            bot.close()

    def _seated_bot(self, name: str) -> Bot:
        bot = self.bot(name)
        if bot.remembers and self._snapshot.get(name).meaning.kind != "program":
            raise BotError(
                f"{name} keeps memory of a game, and training plays single hands and branches of "
                "them, so it would get none. Seat a bot without for_game and hand_over."
            )
        return bot

    def _past_policy(self, content: bytes) -> AnyPolicy:
        stored = StoredPolicy.read(content, "A snapshot")
        designs = stored.design.get("members", [stored.design])
        is_ours = all(same_code(design, self._blueprint.design) for design in designs)
        return stored.build("A snapshot in the checkpoint", is_ours or self._snapshot.trust_code)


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


def same_code(one: Design, other: Design) -> bool:
    """Whether building one design runs just the code that building the other does."""
    return all(
        one.get(key) == other.get(key) for key in ("module", "files", "arguments", "members")
    )
