"""Playing the matches behind a run's curves, on the same deals each time."""

import re
from threading import Event

from euchre_agents.arena.match import MatchStopped, play_match
from euchre_agents.bots.policy import PolicyBot
from euchre_agents.exact.tree import is_solvable
from euchre_agents.exploiting import exploitability
from euchre_agents.network.policy import AnyPolicy
from euchre_agents.runs.curve_tags import EXPLOITABILITY, POINTS_PER_HAND, WIN_RATE
from euchre_agents.runs.run import Run
from euchre_env.engine.chance import mix

_EVALUATION_STREAM = 4  # so that the deals that pick the best policy are not a user's test deals


class Evaluator:
    def __init__(self, run: Run, stop: Event) -> None:
        self.run, self.stop, evaluation = run, stop, run.config.evaluation
        self.opponents = {name: run.bot(name) for name in evaluation.opponents}
        self.partner = run.bot(evaluation.partner) if evaluation.partner else None
        self.labels = {name: re.sub(r"[^\w.+=-]+", "_", name) for name in self.opponents}

    def metrics(self, policy: AnyPolicy) -> dict[str, float]:
        """Raises `MatchStopped` if the run is told to stop meanwhile."""
        config, bot, metrics = self.run.config, PolicyBot(policy), {}
        terms = config.evaluation.games, config.rule_sets[0], mix(config.seed, _EVALUATION_STREAM)
        for name, opponent in self.opponents.items():
            team, threads = (bot, self.partner or bot), self.run.workers.count
            match = play_match(team, opponent, *terms, threads, stop=self.stop)
            metrics[WIN_RATE + self.labels[name]] = match.win_rate
            metrics[POINTS_PER_HAND + self.labels[name]] = match.points_per_hand
        if is_solvable(rules := config.rule_sets[0]):
            metrics[EXPLOITABILITY] = exploitability(bot, rules, progress=self._heed_stop)
            # The other way for it to play: sampling if it does not, and the reverse.
            way, other = ("likeliest", 0) if bot.temperature else ("sampled", 1)
            figure = exploitability(PolicyBot(policy, other), rules, progress=self._heed_stop)
            metrics[f"{EXPLOITABILITY}_{way}"] = figure
        return {tag: float(value) for tag, value in metrics.items()}

    def _heed_stop(self, done: int, total: int) -> None:
        if self.stop.is_set():
            raise MatchStopped
