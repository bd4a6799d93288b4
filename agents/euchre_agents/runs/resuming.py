"""Finding what a stored run goes on from, whatever has become of its folder."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from euchre_agents.network.policy_file import StoredPolicy
from euchre_agents.runs.checkpoints import Checkpoint, newest_first
from euchre_agents.runs.curves import METRICS, read_points
from euchre_agents.runs.folder import INPUTS, RunFolderError, starts, stored_config
from euchre_agents.runs.snapshot import (
    Index,
    Input,
    Snapshot,
    by_content,
    identities,
    identity,
    stored_index,
    stored_input,
)
from euchre_agents.settings.config import Config, nested
from euchre_agents.support.outputs import say
from euchre_agents.support.tensor_file import DamagedFileError, read_bytes
from euchre_agents.support.weights_files import (
    BEST_POLICY,
    LATEST_POLICY,
    NAMED_POLICIES,
    PAST_POLICIES,
)
from euchre_env.errors import EuchreError
from euchre_env.files import write_atomically

# Keys that a resumed run may change. None of them but the first alters what is learned.
FREE_KEYS = ("total_steps", "device", "precision", "threads", "checkpoints")
_BY_LENGTH = ("ppo.tables", "ppo.minibatch_hands")  # their defaults depend on `total_steps`


def has_begun(folder: Path) -> bool:
    """Whether `folder` holds anything that starting its run again would destroy."""
    if not folder.is_dir():
        return False
    has_points = any(step for _, step, _ in read_points(folder))
    return bool(newest_first(folder) or _weights_files(folder)) or has_points


def last_checkpoint(folder: Path) -> tuple[Checkpoint, bytes]:
    """The newest checkpoint that is whole, and its file's content."""
    damaged: list[Path] = []
    for path in newest_first(folder):
        try:
            checkpoint = Checkpoint.read(content := read_bytes(path, "checkpoint"), path)
        except DamagedFileError:
            damaged.append(path)
            continue
        for skipped in damaged:
            say(f"warning: {skipped} is damaged. Going on from {path.name}.")
            skipped.replace(skipped.with_suffix(".damaged"))  # so that pruning won't count it
        if checkpoint.version < 3:
            _find_best(folder, checkpoint)
        return checkpoint, content
    names = f"damaged: {', '.join(path.name for path in damaged)}" if damaged else "missing"
    raise RunFolderError(
        f"The checkpoints of {folder} are all {names}. Begin a new run from its weights "
        "with --set start_from=FOLDER."
    )


def resumed_inputs(
    folder: Path, checkpoint: Checkpoint, given: Config, originals: Snapshot
) -> tuple[Config, Snapshot]:
    """The run's own config with the free keys of `given`, and the inputs that it began with.

    `given` must describe the run. `originals` reads files as they are now.
    """
    stored = stored_config(folder)
    index = checkpoint.inputs if checkpoint.inputs is not None else stored_index(folder / INPUTS)
    if index is None:
        index = _index_of_originals(folder, stored, checkpoint.version, originals)
    named = _identities_now(given, originals) if not given.is_stored else {}
    config = _config_to_resume(folder, stored, given, identities(index), named)
    if checkpoint.progress.steps > config.total_steps < stored.total_steps:
        raise RunFolderError(
            f"Cannot resume {folder} with total_steps {config.total_steps:,}: it has already done "
            f"{checkpoint.progress.steps:,}. Give only --run-dir and --resume to keep its length."
        )
    snapshot = Snapshot({}, originals.trust_code, given.is_stored)
    for number, entry in enumerate(index):
        name = entry["name"]
        copy = stored_input(folder / INPUTS, number, entry)
        snapshot.inputs[name] = copy or _original(folder, entry, originals)
        is_key = name in (*config.code_names, *config.bot_names)
        if entry["meaning"]["kind"] in ("python", "program") and not (
            identity(entry) in named.values() if is_key else originals.is_unchanged(entry)
        ):
            snapshot.unnamed.append(name)
    if missing := {*config.code_names, *config.bot_names} - {*snapshot.inputs, config.start_from}:
        raise RunFolderError(f"{folder} did not begin with {min(missing)}, which its config names.")
    return config, snapshot


def set_aside_later_weights(folder: Path, steps: int) -> None:
    """Keep the weights that are ahead of the checkpoint, which means that a later one was lost."""
    later = {}
    for path in _weights_files(folder):
        with suppress(EuchreError, KeyError):
            if (its := StoredPolicy.read(read_bytes(path, "policy"), path).info["steps"]) > steps:
                later[path] = its
    if not later:
        return
    stem = f"before-resume-{max(later.values())}"
    places = (folder / (f"{stem}-{number}" if number else stem) for number in range(10**6))
    aside = next(place for place in places if not place.exists())
    say(
        f"warning: {folder} has weights from after its last whole checkpoint, which is at "
        f"{steps:,} decisions. They are kept in {aside.name}, with a copy of the curves."
    )
    aside.mkdir()
    if (folder / METRICS).exists():
        write_atomically(aside / METRICS, (folder / METRICS).read_bytes())
    for path in later:
        (target := aside / path.relative_to(folder)).parent.mkdir(exist_ok=True)
        path.replace(target)


def _weights_files(folder: Path) -> list[Path]:
    patterns = LATEST_POLICY, BEST_POLICY, f"{PAST_POLICIES}/step-*", f"{NAMED_POLICIES}/*"
    return [path for pattern in patterns for path in folder.glob(pattern)]


def _find_best(folder: Path, checkpoint: Checkpoint) -> None:
    """A checkpoint of format 1 lacks the best weights, and one of format 2 lacks their `info`."""
    progress = checkpoint.progress
    with suppress(EuchreError):
        content = read_bytes(folder / BEST_POLICY, "policy")
        steps = StoredPolicy.read(content, BEST_POLICY).info["steps"]
        if steps == progress.best_steps if checkpoint.best else steps <= progress.steps:
            checkpoint.best, progress.best_steps = content, steps
    if not checkpoint.best:
        progress.best_win_rate = -1.0


def _index_of_originals(folder: Path, config: Config, version: int, originals: Snapshot) -> Index:
    """For a run whose checkpoint lists no inputs, and whose `inputs/` is gone or never was."""
    champion = f"champion-{version}"  # the newest, at the release of that checkpoint format
    index = originals.of(config.model_copy(update={"start_from": None})).index()
    for entry in index:
        if entry["name"].partition("+")[0].partition(":")[0] == "champion":
            entry["meaning"]["target"] = champion
    if version > 1:
        say(
            f"warning: {folder / INPUTS} is missing or damaged, so the run goes on with the files "
            f"that its config names as they are now, and with {champion} as champion."
        )
    return index


def _original(folder: Path, entry: Mapping[str, Any], originals: Snapshot) -> Input:
    now, place = originals.read_again(entry), folder / INPUTS
    if now is None or not originals.is_unchanged(entry):
        raise RunFolderError(
            f"The copy of {entry['name']} in {place} is missing or has changed, and so has the "
            "original. Restore one, or begin a new run with --set start_from=FOLDER."
        )
    say(f"warning: {place} has no whole copy of {entry['name']}. The original is still the same.")
    return now


def _identities_now(config: Config, originals: Snapshot) -> dict[str, str]:
    """Of each input that `config` names and that can still be read."""
    kinds = dict.fromkeys(config.bot_names, "") | dict.fromkeys(config.code_names, "python")
    found = {n: originals.read_again({"name": n, "meaning": {"kind": k}}) for n, k in kinds.items()}
    return {name: identity(each.entry(name)) for name, each in found.items() if each}


def _config_to_resume(
    folder: Path, stored: Config, given: Config, then: Mapping[str, str], now: Mapping[str, str]
) -> Config:
    """A key agrees if it is spelt as in the run, or names the same content."""
    kept, wanted = stored.flat(), given.flat()
    kept_content, wanted_content = by_content(stored, then), by_content(given, now)
    # The defaults and the packaged configs have changed since a run of config format 1 began.
    is_older = any("config_format" not in start for start in starts(folder)[:1])
    values, conflicts = dict(kept), []
    for key, value in wanted.items():
        if (is_older or key in _BY_LENGTH) and not given.was_typed(key):
            continue
        if key.partition(".")[0] in FREE_KEYS:
            values[key] = value
        elif value != kept[key] and wanted_content[key] != kept_content[key]:
            conflicts.append(
                f"{key} is {json.dumps(kept[key])} in the run, not {json.dumps(value)}"
            )
    if conflicts:
        raise RunFolderError(
            f"Cannot resume {folder} with this config: {'; '.join(conflicts)}. Give only "
            "--run-dir and --resume to keep the run's own config, or begin a new run from its "
            "weights with --set start_from=FOLDER."
        )
    return Config.model_validate(nested(values))
