"""An algorithm at work in a run: building it, updating it, and reading its policy and state."""

from __future__ import annotations

import inspect
import re
import time
import zlib
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import replace
from importlib import import_module
from typing import Annotated, Any, get_origin

import numpy as np
import torch
from pydantic import TypeAdapter, ValidationError

from euchre_agents.network.policy import AnyPolicy, MixedPolicy
from euchre_agents.network.policy_file import StoredPolicy, runs_users_code
from euchre_agents.network.trainable.inputs import Context, Inputs
from euchre_agents.network.trainable.module_check import check_module
from euchre_agents.network.trainable.network import Network
from euchre_agents.runs.blueprint import Blueprint, plan_network, starting_point
from euchre_agents.runs.checkpoints import FORMAT_VERSION, Checkpoint
from euchre_agents.runs.machine import device_of, using_machine
from euchre_agents.runs.run import Run, same_code
from euchre_agents.runs.snapshot import Snapshot
from euchre_agents.selfplay.batch import Batch, Decisions
from euchre_agents.selfplay.buffer import Buffer
from euchre_agents.selfplay.players import Mixture, Player
from euchre_agents.settings.config import Config
from euchre_agents.settings.values import SNAPSHOT, Section
from euchre_agents.support.attributes import Keeper
from euchre_agents.support.outputs import say
from euchre_agents.support.ranks import Ranks, find_device, uses_bfloat16
from euchre_agents.support.training_errors import TrainingStopped
from euchre_agents.support.user_code import UserCodeError, blamed, defined_at, require_trust
from euchre_env.errors import EuchreError, nearest_hint

_RECORDS = {each.__name__: each for each in (Batch, Decisions, Inputs, Buffer, Player, Mixture)}
_MOST_IDLE_UPDATES = 1000  # in a row that count no step, before we take the run to be stuck
_CHECK_EVERY = 10  # updates, between comparisons of the ranks' weights


@contextmanager
def started(
    config: Config, snapshot: Snapshot, ranks: Ranks, checkpoint: Checkpoint | None = None
) -> Iterator[Trainer]:
    """The run at its checkpoint or its start. All that a typing error can break is loaded here."""
    start = None
    if config.start_from in snapshot.inputs:  # a run of checkpoint format 1 or 2 kept no copy
        start = starting_point(config, snapshot)
    blueprint = _blueprint(config, snapshot, start, checkpoint)
    ranks = replace(ranks, bfloat16=uses_bfloat16(config.precision, ranks))
    with using_machine(config, ranks.device, "module" in blueprint.design) as workers:
        if "module" in blueprint.design and not checkpoint and ranks.rank == 0:
            check_module(blueprint.design)
        context = Context(blueprint.design.get("suits", "relative"), ranks, workers)
        with closing(Run(config, snapshot, blueprint, start and start.weights, context)) as run:
            trainer = Trainer(run, snapshot, blueprint, checkpoint)
            for name in (*config.evaluation.opponents, config.evaluation.partner):
                if name and ranks.rank == 0:  # the only rank that measures the policy
                    run.bot(name)
            yield trainer


def trial(config: Config, originals: Snapshot) -> AbstractContextManager[Trainer]:
    """A new run of which nothing is kept. It raises whatever `train` would refuse the run for."""
    return started(config, originals.of(config), Ranks(find_device(device_of(config))))


class Trainer:
    def __init__(
        self, run: Run, snapshot: Snapshot, blueprint: Blueprint, checkpoint: Checkpoint | None
    ) -> None:
        self.run, self.snapshot, self.blueprint = run, snapshot, blueprint
        self._idle_updates, self._has_drifted = 0, False
        config = run.config
        make = _algorithm_class(run)
        self.who = f"The algorithm {config.algorithm.name} ({defined_at(make)})"
        if run.ranks.size > 1 and not getattr(make, "distributed", False):
            raise EuchreError(
                f"{self.who} does not share its gradients among ranks, so it cannot run under "
                "torchrun. Start it without, or see `distributed` in docs/algorithms.md."
            )
        arguments = _checked_arguments(make, config.algorithm.arguments, self.who)
        with self._blamed():
            self.algorithm = make(run, **arguments)
        if not callable(getattr(self.algorithm, "update", None)):
            raise UserCodeError(f"{self.who} has no method update().")
        sections = {name: each for name, each in config if isinstance(each, Section)}
        given = {"run": run, "config": config, "context": run.context, "ranks": run.ranks}
        given |= {"device": run.device, "workers": run.workers, **sections}
        records = getattr(self.algorithm.update, "__globals__", {}) | _RECORDS
        self._keeper = Keeper(self.algorithm, given, records)
        if checkpoint:
            self._restore(checkpoint)
        self.named_policies()
        self._remember(is_due=not run.tables.pool.snapshots)

    def update(self) -> dict[str, float]:
        """One update of the algorithm, and the metrics that it returns."""
        run, state, every = self.run, self.run.state, self.run.config.pool.snapshot_every
        before, clock = state.steps, time.process_time()
        run.begin_update()
        with self._blamed():
            metrics = self.algorithm.update() or {}
        state.processor_seconds += time.process_time() - clock
        state.moves_simulated += int(run.ranks.total(np.array([sum(run.tables.moves_made)]))[0])
        run.tables.moves_made.clear()
        state.updates += 1
        self._check_update(has_counted=state.steps > before)
        if run.ranks.size > 1:
            self._match_ranks()
        self._remember(is_due=state.steps // every > before // every)
        return self._as_numbers(metrics)

    def decisions_a_second(self, seconds: float) -> float:
        """The speed of about `seconds` of updates, in a trial."""
        run, midway = self.run, self.run.config.total_steps // 2  # which is past any warm-up
        run.count(midway)
        self.update()  # loads the kernels
        start, decisions = time.perf_counter(), 0
        while not decisions or time.perf_counter() - start < seconds:
            run.state.steps = midway
            self.update()
            decisions += run.steps - midway
        return decisions / (time.perf_counter() - start)

    def policy(self) -> AnyPolicy:
        """How the algorithm says that it plays, good until the next update."""
        if not isinstance(getattr(self.algorithm, "network", None), Network):
            raise UserCodeError(f"{self.who} must set self.network to run.make_network().")
        with self._blamed():
            player = getattr(self.algorithm, "plays_as", self.algorithm.network)
        return self._policy(player, "plays_as")

    def named_policies(self) -> dict[str, AnyPolicy]:
        """The algorithm's `networks`, which play as `RUN@key`."""
        networks = getattr(self.algorithm, "networks", {})
        networks = networks if isinstance(networks, Mapping) else {}
        for key in networks:
            if not re.fullmatch(r"(?!best$)[a-z]\w{0,29}", str(key), re.ASCII | re.IGNORECASE):
                raise UserCodeError(
                    f"{self.who} has the key {key!r} in self.networks. RUN@key needs a letter and "
                    "then up to 29 letters, digits or _, other than 'best'."
                )
        return {key: self._policy(each, f"networks[{key!r}]") for key, each in networks.items()}

    def checkpoint(self, best: bytes) -> Checkpoint:
        tables, inputs, state = self.run.tables, self.snapshot.index(), self._keeper.state()
        tally, snapshots = tables.reward.tally, tables.pool.snapshots
        return Checkpoint(self.run.state, self.blueprint, inputs, state, tally, snapshots, best)

    def _restore(self, checkpoint: Checkpoint) -> None:
        run, state, total = self.run, checkpoint.progress, self.run.config.total_steps
        if state.steps and state.total_steps not in (0, total):
            state.earlier_lengths.append([state.steps, state.total_steps])
        run.state = replace(state, total_steps=total)
        run.tables.pool.snapshots = checkpoint.snapshots
        run.tables.moves_made.clear()
        if checkpoint.tally is not None:
            run.tables.reward.tally[: len(checkpoint.tally)] = checkpoint.tally
        with self._blamed():
            if checkpoint.version < FORMAT_VERSION:  # all such runs are PPO's
                self.algorithm.load_format_2(checkpoint.algorithm)
            else:
                self._keeper.restore(checkpoint.algorithm)

    def _policy(self, player: Any, attribute: str) -> AnyPolicy:
        config, is_mixture = self.run.config, isinstance(player, Mixture)
        pairs = zip(player.players, player.shares, strict=True) if is_mixture else [(player, 1.0)]
        drawn = [
            (p if isinstance(p, Player) else Player(p, 0), share) for p, share in pairs if share
        ]
        temperatures = {each.temperature for each, _ in drawn}
        networks = [each.network for each, _ in drawn if isinstance(each.network, Network)]
        if len(networks) < len(drawn) or len(temperatures) > 1 or any(p.epsilon for p, _ in drawn):
            raise UserCodeError(
                f"{self.who}: self.{attribute} cannot be saved. It must be a network from "
                "run.make_network(), a Player of one with no epsilon, or a Mixture of these at one "
                "temperature."
            )
        members = [network.policy() for network in networks]
        policy = MixedPolicy(members, [share for _, share in drawn]) if members[1:] else members[0]
        temperature = config.evaluation.temperature
        policy.info = {
            "steps": self.run.steps,
            "seed": config.seed,
            "rules": config.flat()["rules"],
            "random_rules": config.random_rules,
            "temperature": float(min(temperatures) if temperature is None else temperature),
        }
        return policy

    def _remember(self, is_due: bool) -> None:
        policy = self.policy() if is_due else None  # at the start, this also checks it
        if policy and SNAPSHOT in self.run.config.pool.members:
            self.run.tables.pool.remember(StoredPolicy.of(policy).content())

    def _check_update(self, has_counted: bool) -> None:
        pool, network = self.run.tables.pool, self.algorithm.network
        sums = [each.detach().sum(dtype=torch.float32) for each in network.parameters()]
        if not torch.stack(sums).isfinite().all():
            raise TrainingStopped(
                f"{network.who}: a weight is no longer finite. Begin a new run with lower "
                "learning rates."
            )
        if has_counted and pool.config.members and not pool.has_sat:
            raise EuchreError(
                f"{self.who} fills every seat itself, so the pool has no effect. Leave it out."
            )
        self._idle_updates = 0 if has_counted else self._idle_updates + 1
        if self._idle_updates >= _MOST_IDLE_UPDATES:
            raise UserCodeError(
                f"{self.who} has counted no step in {self._idle_updates:,} updates, so it would "
                "never end. Call run.play with a player that is not frozen, or run.count."
            )

    def _match_ranks(self) -> None:
        """Unlike processors round differently, so equal gradients need not keep weights equal."""
        run, network = self.run, self.algorithm.network
        # Such as a batch norm's statistics, which each rank gathers from its own hands.
        run.ranks.average([each for each in network.buffers() if each.is_floating_point()])
        if run.updates % _CHECK_EVERY and run.progress < 1:
            return
        weights = b"".join(each.tobytes() for each in network.arrays().values())
        if run.ranks.agree(zlib.crc32(weights)):
            return
        self._keeper.restore(run.ranks.share(self._keeper.state(), {})[0])
        if run.ranks.rank == 0 and not self._has_drifted:
            say(
                "warning: The ranks' weights do not match, as happens on unlike processors or "
                f"versions of torch. All take rank 0's every {_CHECK_EVERY} updates; a resume may "
                "not be exact."
            )
        self._has_drifted = True

    def _as_numbers(self, metrics: Any) -> dict[str, float]:
        try:
            return {
                tag: float(value.detach() if torch.is_tensor(value) else value)
                for tag, value in metrics.items()
            }
        except (AttributeError, TypeError, ValueError, RuntimeError):
            raise UserCodeError(
                f"{self.who} returned {metrics!r:.80} from update(). Return a dict of numbers."
            ) from None

    def _blamed(self) -> AbstractContextManager[None]:
        is_users = self.run.config.algorithm.name in self.run.config.code_names
        return blamed(self.who, (EuchreError, TrainingStopped)) if is_users else nullcontext()


def _blueprint(
    config: Config, snapshot: Snapshot, start: StoredPolicy | None, checkpoint: Checkpoint | None
) -> Blueprint:
    if checkpoint is None:
        return plan_network(config, snapshot, start)
    design = checkpoint.blueprint.design
    if runs_users_code(design) and not (
        config.network.module and same_code(design, plan_network(config, snapshot, start).design)
    ):
        require_trust("Resuming with the checkpoint's copy of the network", snapshot.trust_code)
    return checkpoint.blueprint


def _algorithm_class(run: Run) -> Any:
    name = run.config.algorithm.name
    if name in run.config.code_names:
        return run.function(name)
    module = "ppo.algorithm" if name == "ppo" else f"learners.{name}"
    return import_module(f"euchre_agents.{module}").ALGORITHM


def _checked_arguments(make: Any, arguments: Mapping[str, Any], who: str) -> dict[str, Any]:
    """`2e5` becomes a whole number where the default is one, and annotated bounds are kept."""
    parameters = dict(list(inspect.signature(make).parameters.items())[1:])
    takes_any = any(each.kind == each.VAR_KEYWORD for each in parameters.values())
    checked = dict(arguments)
    for name, value in arguments.items():
        if name not in parameters and not takes_any:
            hint = nearest_hint(name, parameters) if parameters else "Leave it out."
            raise EuchreError(f"{who} has no argument {name!r}. {hint}")
        default = getattr(parameters.get(name), "default", None)
        if type(default) in (int, float) and not isinstance(value, int | float | None):
            raise EuchreError(f"algorithm.arguments.{name} must be a number, not {value!r:.80}.")
        if type(default) is int and isinstance(value, float) and value.is_integer():
            checked[name] = int(value)
        kind: Any = getattr(parameters.get(name), "annotation", None)
        try:
            if get_origin(kind) is Annotated:
                TypeAdapter(kind).validate_python(checked[name], strict=True)
        except ValidationError as error:
            cause = error.errors()[0]["msg"].replace("Input should", "must")
            raise EuchreError(f"algorithm.arguments.{name} {cause}, not {value!r:.80}.") from None
    return checked
