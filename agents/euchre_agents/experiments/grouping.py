"""Finding runs, and sorting them into settings by what differs in their configs."""

import hashlib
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
    POLICY,
    is_run,
    kept_files,
    read_policy,
    value_text,
)
from euchre_agents.ppo.config import Config
from euchre_agents.ppo.run_folder import stored_config
from euchre_agents.support.outputs import Name
from euchre_env.errors import EuchreError

BASE = "base"  # the setting that the others each change a little

# Keys and sections that make no difference to what a setting learns.
_IGNORED = ("version", "seed", "device", "threads", "checkpoints", "evaluation")
_KEYS_IN_A_NAME = 3
_LISTED = 5  # folders, in a note
_MAX_FOLDERS = 100_000  # looked into, in the search for runs


@dataclass(frozen=True)
class FinishedRun:
    folder: Path
    config: Config
    weights: str  # their hash

    @cached_property
    def keys(self) -> dict[str, Any]:
        """What it was told to learn, spelt alike however the config put it."""
        flat = self.config.meaning()
        return {key: flat[key] for key in flat if key.partition(".")[0] not in _IGNORED}

    @cached_property
    def files(self) -> list[str]:
        """The hashes of the code and the pool's bots that it learned with."""
        kept, names = kept_files(self.folder), (*self.config.code_names, *self.config.pool.named)
        return sorted(digest for name in names for digest in kept.get(name, {}).values())


@dataclass(frozen=True)
class Group:
    """The runs of one setting, each with its own seed."""

    name: str
    changes: dict[str, Any]  # its values of the keys on which the settings differ
    runs: list[FinishedRun]


def find_groups(folders: Sequence[Name], note: Callable[[str], None]) -> list[Group]:
    """The settings among the runs in and under `folders`. What is left out is told to `note`."""
    runs = list(_finished(_run_folders(folders), note))
    alike = _grouped(runs, lambda run: value_text([run.keys, run.files]))
    groups = _without_copies([part for group in alike for part in _consistent(group)], note)

    keys = [group[0].keys for group in groups]
    if len(set(map(value_text, keys))) < len(groups):
        note(
            "Some runs share a config but not their code or their pool's files. They count as "
            "separate settings, named by their folders."
        )
    differing = [key for key in keys[0] if any(each[key] != keys[0][key] for each in keys)]
    changes = [{key: each[key] for key in differing} for each in keys]
    return list(map(Group, _names(groups, changes), changes, groups))


def _run_folders(folders: Sequence[Name]) -> list[Path]:
    found: dict[str, Path] = {}
    for name in folders:
        if not os.path.isdir(root := Path(os.path.expanduser(name))):
            raise EuchreError(f"There is no folder {root}. Name a sweep's folder, or a run's.")
        waiting, seen, has_runs = [root], set(), False
        while waiting:
            if (real := os.path.realpath(folder := waiting.pop())) in seen:
                continue
            seen.add(real)
            if is_run(folder):
                found.setdefault(real, folder)
                has_runs = True
            else:
                inner = next(os.walk(folder), ("", [], []))[1]
                waiting += [folder / each for each in sorted(inner, key=_natural, reverse=True)]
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
        arrays, facts = read_policy(folder) if (folder / POLICY).exists() else ({}, {})
        if (steps := facts.get("steps", 0)) < config.total_steps:
            unfinished.append(f"{folder} ({steps:,} of {config.total_steps:,} decisions)")
        else:
            weights = b"".join(arrays[name].tobytes() for name in sorted(arrays))
            yield FinishedRun(folder, config, hashlib.sha256(weights).hexdigest())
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


def _without_copies(
    groups: list[list[FinishedRun]], note: Callable[[str], None]
) -> list[list[FinishedRun]]:
    by_seed = [_grouped(group, lambda run: run.config.seed) for group in groups]
    if copies := [str(run.folder) for group in by_seed for same in group for run in same[1:]]:
        note(f"Left out as the same training as another run: {_some(copies)}.")
    return [[same[0] for same in group] for group in by_seed]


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


def _names(groups: list[list[FinishedRun]], changes: list[dict[str, Any]]) -> list[str]:
    """Each setting's own keys and values, or its folder where those are too many or too few."""
    words = [[f"{key}={value_text(value)}" for key, value in each.items()] for each in changes]
    if len(changes[0]) >= _KEYS_IN_A_NAME:  # leave out what most settings have in common
        uses = Counter(word for each in words for word in each)
        words = [[word for word in each if 2 * uses[word] <= len(groups)] for each in words]
    choices = []  # for each setting, the names that it could have, the best first
    for group, each in zip(groups, words, strict=True):
        home = Path(os.path.commonpath([os.path.abspath(run.folder) for run in group]))
        home = home.parent if re.fullmatch(r"seed\d+", home.name) else home
        is_short = changes[0] and len(each) <= _KEYS_IN_A_NAME
        by_folder = [home.name, f"{home.parent.name}/{home.name}", os.fspath(group[0].folder)]
        choices.append([", ".join(each) or BASE] * bool(is_short) + by_folder)
    uses = Counter(name for names in choices for name in set(names))
    return [next((name for name in names if uses[name] == 1), names[-1]) for names in choices]
