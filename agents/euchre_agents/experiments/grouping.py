"""Finding runs, and sorting them into settings by what differs in their configs."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from euchre_agents.experiments.runs import (
    MAX_RUNS,
    inputs_of,
    is_run,
    read_policy,
    steps_done,
    value_text,
)
from euchre_agents.runs.folder import stored_config
from euchre_agents.runs.snapshot import by_content, identities
from euchre_agents.settings.config import INCIDENTAL, Config, dotted_arguments
from euchre_agents.settings.unused_keys import unused_keys
from euchre_agents.support.outputs import Name
from euchre_agents.support.tensor_file import checksum
from euchre_agents.support.weights_files import LATEST_POLICY
from euchre_env.errors import EuchreError

_KEYS_IN_A_NAME = 3
_LISTED = 5  # folders, in a note
_MAX_FOLDERS = 100_000  # looked into, in the search for runs


@dataclass(frozen=True)
class FinishedRun:
    folder: Path
    config: Config
    weights: str  # their hash
    earlier_lengths: list[list[int]]  # as in `Progress`

    @cached_property
    def keys(self) -> dict[str, Any]:
        """What it was told to learn, with code and weights known by their content."""
        return self._that_matter(by_content(self.config, self._identities))

    @cached_property
    def words(self) -> dict[str, Any]:
        """The same as its config spells it."""
        return self._that_matter(self.config.flat())

    @property
    def setting(self) -> str:
        """Equal for two runs that differ only by chance."""
        keyed = (*self.config.code_names, *self.config.bot_names)
        others = sorted(each for name, each in self._identities.items() if name not in keyed)
        # Extended runs stopped at slightly different steps, so only their lengths are compared.
        return value_text([self.keys, others, [length for _, length in self.earlier_lengths]])

    @cached_property
    def _identities(self) -> dict[str, str]:
        return identities(inputs_of(self.folder))

    def _that_matter(self, flat: dict[str, Any]) -> dict[str, Any]:
        unused = unused_keys(self.config).items()
        of_ppo = {key for key, reason in unused if "algorithm.name" in reason.deciders}
        return {
            key: value
            for key, value in dotted_arguments(flat).items()
            if key.partition(".")[0] not in INCIDENTAL or key == "evaluation.temperature"
            if key not in of_ppo
        }


@dataclass(frozen=True)
class Group:
    """The runs of one setting, each with its own seed."""

    name: str
    changes: dict[str, Any]  # its values of the keys on which the settings differ
    runs: list[FinishedRun]


def find_groups(folders: Sequence[Name], note: Callable[[str], None]) -> list[Group]:
    """The settings among the runs in and under `folders`. What is left out is told to `note`."""
    runs = list(_finished(_run_folders(folders), note))
    alike = _grouped(runs, lambda run: run.setting)
    parts = [part for group in alike for part in _consistent(group)]
    by_seed = [_grouped(part, lambda run: run.config.seed) for part in parts]
    groups = [[same[0] for same in part] for part in by_seed]
    if copies := [str(run.folder) for part in by_seed for same in part for run in same[1:]]:
        note(f"Left out as the same training as another run: {_some(copies)}.")

    firsts = [group[0] for group in groups]
    if len({value_text(run.words) for run in firsts}) < len(groups):
        note(
            "Some runs share a config, but not their code, the weights that they started from or "
            "played against, or a change of length on the way. They count as separate settings, "
            "named by their folders."
        )
    return list(map(Group, _names(groups), _changes(firsts), groups))


def _changes(runs: list[FinishedRun]) -> list[dict[str, Any]]:
    """Each run's values of the keys on which they differ."""
    keys = dict.fromkeys(key for run in runs for key in run.keys)
    differing = [key for key in keys if len({value_text(run.keys.get(key)) for run in runs}) > 1]
    return [{key: run.words.get(key) for key in differing} for run in runs]


def _run_folders(folders: Sequence[Name]) -> list[Path]:
    found: dict[str, Path] = {}
    for name in folders:
        if not os.path.isdir(root := Path(os.path.expanduser(name))):
            raise EuchreError(f"There is no folder {root}. Name a sweep's folder, or a run's.")
        seen, has_runs = set(), False
        for folder, inner, _ in os.walk(root, followlinks=True):
            real = os.path.realpath(folder)
            if holds_run := is_run(Path(folder)):
                found.setdefault(real, Path(folder))
            inner[:] = [] if holds_run or real in seen else sorted(inner, key=_natural)
            seen.add(real)
            has_runs |= holds_run
            if len(found) > MAX_RUNS or len(seen) > _MAX_FOLDERS:
                raise EuchreError(
                    f"{root} holds too much: a comparison takes at most {MAX_RUNS:,} runs, from "
                    f"among {_MAX_FOLDERS:,} folders. Name the sweeps themselves."
                )
        if not has_runs:
            raise EuchreError(f"{root} holds no training run. Name a sweep's folder, or a run's.")
    if not found:
        raise EuchreError("Name a sweep's folder, or some run folders.")
    return list(found.values())


def _natural(name: str) -> list[str | float]:
    """An order in which seed2 comes before seed10."""
    parts = re.split(r"(\d+(?:\.\d+)?(?:e-\d+)?)", name)
    return [float(part) if index % 2 else part for index, part in enumerate(parts)]


def _finished(folders: list[Path], note: Callable[[str], None]) -> Iterator[FinishedRun]:
    unfinished = []
    for folder in folders:
        config = stored_config(folder)
        policy = read_policy(folder) if (folder / LATEST_POLICY).exists() else None
        steps = steps_done(folder, config.total_steps)
        if not policy or steps < config.total_steps:
            unfinished.append(f"{folder} ({steps:,} of {config.total_steps:,} decisions)")
        else:
            weights, lengths = checksum(policy.arrays, {}), policy.info.get("earlier_lengths", [])
            yield FinishedRun(folder, config, weights, lengths)
    listed = _some(unfinished)
    if len(unfinished) == len(folders):
        raise EuchreError(f"No run has finished: {listed}. Resume them first.")
    if unfinished:
        note(f"Left out as unfinished: {listed}. If they failed, the rest flatter their setting.")


def _consistent(runs: list[FinishedRun]) -> list[list[FinishedRun]]:
    """Runs of one config, parted by folder if one seed gave two results: the trainer changed."""

    def agree(group: list[FinishedRun]) -> bool:
        outcomes = {(run.config.seed, run.weights) for run in group}
        return len(outcomes) == len({seed for seed, _ in outcomes})

    if agree(runs):
        return [runs]
    groups = []
    for group in _grouped(runs, lambda run: os.path.realpath(run.folder.parent)):
        groups += [group] if agree(group) else [[run] for run in group]
    return groups


def _some(items: list[str]) -> str:
    shown, more = items[:_LISTED], items[_LISTED:]
    return ", ".join(shown) + f", and {len(more)} more" * bool(more)


def _grouped(
    runs: Iterable[FinishedRun], key: Callable[[FinishedRun], Hashable]
) -> list[list[FinishedRun]]:
    groups = defaultdict(list)
    for run in runs:
        groups[key(run)].append(run)
    return list(groups.values())


def _names_by_keys(runs: list[FinishedRun]) -> Iterator[tuple[Path, str]]:
    """Each run's algorithm, if they differ, and what sets it apart from that algorithm's others.

    A run is left out if that takes too many keys, or if no key differs.
    """
    families = _grouped(runs, lambda run: run.keys["algorithm.name"])
    for family in families:
        changes = _changes(family)
        words = [[f"{key}={value_text(value)}" for key, value in each.items()] for each in changes]
        if len(changes[0]) >= _KEYS_IN_A_NAME:  # leave out what most settings have in common
            uses = Counter(word for each in words for word in each)
            words = [[word for word in each if 2 * uses[word] <= len(family)] for each in words]
        algorithm = [family[0].config.algorithm.name.rpartition(":")[2]] * (len(families) > 1)
        for run, each in zip(family, words, strict=True):
            if (algorithm or changes[0]) and len(each) <= _KEYS_IN_A_NAME:
                yield run.folder, ", ".join(algorithm + each) or "base"


def _names(groups: list[list[FinishedRun]]) -> list[str]:
    """Each setting's own keys and values, or its folder where those are too many or too few."""
    by_keys = dict(_names_by_keys([group[0] for group in groups]))
    choices = []  # for each setting, the names that it could have, the best first
    for group in groups:
        home = Path(os.path.commonpath([os.path.abspath(run.folder) for run in group]))
        home = home.parent if re.fullmatch(r"seed\d+", home.name) else home
        by_folder = [home.name, f"{home.parent.name}/{home.name}", os.fspath(group[0].folder)]
        choices.append([*filter(None, [by_keys.get(group[0].folder)]), *by_folder])
    uses = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if uses[name] == 1), names[-1]) for names in choices]
