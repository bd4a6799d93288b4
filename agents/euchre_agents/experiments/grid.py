"""The runs that a sweep stands for, each with its config and its folder."""

import hashlib
import itertools
import json
import math
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from euchre_agents.experiments.runs import MAX_RUNS, is_run, value_text
from euchre_agents.settings.config import Config, dotted_arguments
from euchre_agents.settings.files import load_config
from euchre_agents.settings.unused_keys import UnusedKeyError
from euchre_agents.support.outputs import Name, Outputs
from euchre_agents.support.yaml_file.validation import tidy_key
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count

Vary: TypeAlias = Mapping[str, Iterable[object]] | Sequence[str]

_MAX_FOLDER_NAME = 100
# A comma parts two values unless it is within quotes or brackets.
_TOKEN = re.compile(r"""(?<![\w.])(?:"(?:\\.|[^"\\])*"|'[^']*')|.""", re.DOTALL)


@dataclass(frozen=True)
class Run:
    """`config` is `source` with `settings`, and trains in `folder`."""

    folder: Path
    source: Name
    settings: tuple[str, ...]
    config: Config


def plan(
    config: Name | Sequence[Name],
    vary: Vary,
    seeds: int,
    out: Name,
    settings: Sequence[str] = (),
    one_at_a_time: bool = False,
) -> list[Run]:
    """Every run of a sweep, seed by seed, so that a sweep cut short has all its settings."""
    sources = [config] if isinstance(config, str | os.PathLike) else list(config)
    axes = _axes(vary)
    sizes = [len(values) for values in axes.values()]
    count = len(sources) * (1 + sum(sizes) if one_at_a_time else math.prod(sizes))
    if not 0 < count * checked_count("seeds", seeds) <= MAX_RUNS:
        raise EuchreError(
            f"A sweep has from 1 to {MAX_RUNS:,} runs, and {count:,} settings by {seeds:,} seeds "
            f"make {count * seeds:,}. Vary fewer values, or split it."
        )
    folder = Outputs().folder("--out", out)
    if folder is None or is_run(folder):
        raise EuchreError(f"--out {out} is a single run's folder. Name one for the whole sweep.")

    changes = [[(key, value) for value in values] for key, values in axes.items()]
    if one_at_a_time:
        points = [(), *((change,) for change in itertools.chain(*changes))]
    else:
        points = list(itertools.product(*changes))
    found: dict[Config, tuple[str, Run]] = {}
    for source, point in itertools.product(sources, points):
        varied = [f"{key}={value}" for key, value in point]
        run = _run(folder, source, settings, varied)
        flat = dotted_arguments(run.config.flat())
        words = sorted(f"{key}={value_text(flat.get(key, value))}" for key, value in point)
        stem = Path(os.fspath(source).strip()).stem
        name = "+".join([stem] * (len(sources) > 1 or not words) + words)
        twin = found.setdefault(run.config, (name, run))
        if twin[1] is not run and not one_at_a_time:  # where a value may equal the base's
            raise EuchreError(f"{twin[0]} and {name} are the same setting. Leave one out.")
    names, runs = zip(*found.values(), strict=True)
    for setting in settings:
        if not any(setting in run.settings for run in runs):
            load_config(runs[0].source, [*runs[0].settings, setting])  # which says why not

    named = list(zip(_folder_names(list(names), list(runs)), runs, strict=True))
    return [_seeded(run, name, run.config.seed + i) for i in range(seeds) for name, run in named]


def _run(folder: Path, source: Name, shared: Sequence[str], varied: list[str]) -> Run:
    """A `shared` setting is left out where it has no effect. It must have one in some run."""
    try:
        config = load_config(source, [*shared, *varied])
    except UnusedKeyError as error:
        shared = [each for each in shared if _key(each.partition("=")[0]) not in error.keys]
        config = load_config(source, [*shared, *varied])
    return Run(folder, source, (*shared, *varied), config)


def _key(typed: str) -> str:
    """A dotted key in the config's own spelling. A user's argument keeps its own."""
    parts = [part.strip() for part in typed.split(".")]
    own = 2 if [*map(tidy_key, parts[1:2])] == ["arguments"] else len(parts)
    return ".".join([*map(tidy_key, parts[:own]), *parts[own:]])


def _axes(vary: Vary) -> dict[str, list[str]]:
    """The values of each key, as typed."""
    if isinstance(vary, Mapping):
        pairs = [(key, _python_values(key, values)) for key, values in vary.items()]
    else:
        pairs = [_typed_values(text) for text in ([vary] if isinstance(vary, str) else vary)]
    axes: dict[str, list[str]] = {}
    for typed, values in pairs:
        key = _key(typed)
        if key == "seed":
            raise EuchreError("Seeds are varied by --seeds N. They count up from the key `seed`.")
        if key in axes:
            raise EuchreError(f"{key} is varied twice. Give all its values at once: {key}=A,B.")
        axes[key] = values
    return axes


def _python_values(key: str, values: Iterable[object]) -> list[str]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise EuchreError(f"vary[{key!r}] must be a list of values, not {values!r}.")

    def plain(value: object) -> object:  # numpy's numbers, and paths
        return value.tolist() if hasattr(value, "tolist") else str(value)

    some = itertools.islice(values, MAX_RUNS + 1)
    return [json.dumps(value, ensure_ascii=False, default=plain) for value in some]


def _typed_values(text: str) -> tuple[str, list[str]]:
    key, _, rest = text.partition("=")
    values, depth = [""], 0
    for token in _TOKEN.findall(rest):
        depth += (token in ("[", "{")) - (token in ("]", "}"))
        if token == "," and not depth:
            values.append("")
        else:
            values[-1] += token
    if not key.strip() or not all(value.strip() for value in values):
        raise EuchreError(f"--vary {text:.80}: write KEY=A,B, as in --vary ppo.clip=0.1,0.2.")
    return key, [value.strip() for value in values]


def _folder_names(names: list[str], runs: list[Run]) -> list[str]:
    """`names` in characters that any system and shell take, with a hash where they would clash."""
    safe = [re.sub(r"[^\w.=+-]+", "_", re.sub(r"[][{}]", "", name)).strip("._") for name in names]
    uses = Counter(name.casefold() for name in safe)

    def unique(name: str, run: Run) -> str:
        if uses[name.casefold()] == 1 and 0 < len(name.encode()) <= _MAX_FOLDER_NAME:
            return name
        digest = hashlib.sha256(ascii((os.fspath(run.source), run.settings)).encode()).hexdigest()
        return f"{name.encode()[:_MAX_FOLDER_NAME].decode(errors='ignore')}_{digest[:8]}"

    return list(map(unique, safe, runs))


def _seeded(run: Run, name: str, seed: int) -> Run:
    if seed >= 2**63:
        raise EuchreError(f"Seeds count up from {run.config.seed}, and must stay below 2**63.")
    folder, config = run.folder / name / f"seed{seed}", run.config.model_copy(update={"seed": seed})
    return Run(folder, run.source, (*run.settings, f"seed={seed}"), config)
