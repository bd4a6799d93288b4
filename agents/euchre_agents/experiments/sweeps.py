"""Training a grid of settings over seeds, on all cores."""

import json
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from euchre_agents.experiments.grid import Run, Vary, plan
from euchre_agents.experiments.runs import inputs_of, read_policy, steps_done
from euchre_agents.runs.folder import CONFIG, stored_config
from euchre_agents.runs.snapshot import Snapshot, by_content, identities
from euchre_agents.settings.config import Config
from euchre_agents.support.cores import usable_cores
from euchre_agents.support.outputs import Name
from euchre_agents.support.pool import Caller, Pool, WorkerEnded
from euchre_agents.support.training_errors import TrainingStopped
from euchre_agents.support.yaml_file.validation import tidy_key
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count

# `train` lets a resume change `total_steps` and `precision` too, but the result would differ.
_FREE_KEYS = ("device", "threads", "checkpoints")
_EDITED = "has been edited since the run began"


@dataclass
class RunState:
    """How far one run of a sweep has got. `skipped` means that it was finished beforehand."""

    folder: Path
    total_steps: int
    steps: int
    status: Literal["waiting", "training", "finished", "skipped", "failed"]
    error: str | None = None


class Job(NamedTuple):
    config: Config
    folder: Path | None  # None: only check that the config could be trained
    snapshot: Snapshot


def sweep(
    config: Name | Sequence[Name],
    vary: Vary = (),
    seeds: int = 5,
    *,
    out: Name,
    settings: Sequence[str] = (),
    one_at_a_time: bool = False,
    jobs: int | None = None,
    trust_code: bool = False,
    watch: Callable[[list[RunState]], object] = lambda states: None,
) -> list[RunState]:
    """Train each setting of each `config` on `seeds` seeds, in `out/SETTING/seedN`.

    `vary` maps keys to their values. The settings are every combination of those or, with
    `one_at_a_time`, the config itself and each single change to it. Finished runs are skipped and
    the rest resumed. A run that fails has its `error` set, and stops no other. `watch` is given
    every run's state whenever one changes. Any exception, Ctrl-C included, saves the runs first.
    """
    runs = plan(config, vary, seeds, out, settings, one_at_a_time)
    return train_all(runs, jobs, trust_code, watch)


def train_all(
    runs: list[Run], jobs: int | None, trust_code: bool, watch: Callable[[list[RunState]], object]
) -> list[RunState]:
    originals = Snapshot(trust_code=trust_code)  # so that every run trains on the same files
    states = [_state(run, originals) for run in runs]
    to_train = [index for index, state in enumerate(states) if state.status == "waiting"]
    cores = usable_cores()
    jobs = min(cores if jobs is None else checked_count("jobs", jobs), len(to_train))
    watch(states)
    if not to_train:
        return states

    threads = max(cores // jobs, 1)
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    gpus = _gpus() if {runs[index].config.device for index in to_train} & {"cuda", "auto"} else []

    def environment(slot: int) -> dict[str, str]:
        return limits | ({"CUDA_VISIBLE_DEVICES": gpus[slot % len(gpus)]} if gpus else {})

    with closing(Pool(jobs, environment)) as pool:  # which waits for the runs to save
        samples = _one_of_each_setting(runs[index] for index in to_train)
        checks = [Job(run.config, None, originals.of(run.config)) for run in samples]
        snapshots = {}  # by setting, with whatever else its algorithm has read
        for number, _, outcome in pool.run(_work, checks):
            if outcome and (error := _error_of(outcome)):
                raise _refusal(samples[number], error)
            if outcome:
                snapshots[samples[number].folder.parent] = outcome.result()

        trainings = [_job(runs[i], threads, snapshots[runs[i].folder.parent]) for i in to_train]
        for number, steps, outcome in pool.run(_work, trainings):
            state = states[to_train[number]]
            if outcome:
                state.error = _error_of(outcome)
                state.status = "failed" if state.error else "finished"
            else:
                state.status, state.steps = "training", steps
            watch(states)
    return states


def commands_to_run(runs: Sequence[Run], trust_code: bool) -> Iterator[list[object]]:
    """The words of a `euchre train` command for each run, once all have been checked."""
    from euchre_agents.runs.trainer import trial

    originals = Snapshot(trust_code=trust_code)
    for run in runs:
        _state(run, originals)
    for run in _one_of_each_setting(runs):
        try:
            with trial(run.config.model_copy(update={"device": "cpu"}), originals):
                pass  # on a CPU, since the commands may be meant for other machines
        except EuchreError as error:
            raise _refusal(run, error) from None
    for run in runs:
        words = ["euchre", "train", "--config", run.source, "--run-dir", run.folder, "--resume"]
        changes = (word for setting in run.settings for word in ("--set", setting))
        yield [*words, *changes, *["--trust-code"] * (trust_code or run.config.runs_code)]


def _one_of_each_setting(runs: Iterable[Run]) -> list[Run]:
    return list({run.folder.parent: run for run in runs}.values())


def _refusal(run: Run, error: object) -> EuchreError:
    return EuchreError(f"Cannot train {run.folder.parent.name}, so no run was started. {error}")


def _state(run: Run, originals: Snapshot) -> RunState:
    """What is on disk already, which must be the same run."""
    try:
        snapshot = originals.of(run.config)
    except EuchreError as error:
        raise _refusal(run, error) from None
    if (run.folder / CONFIG).is_file() and (changes := list(_changes(run, snapshot, originals))):
        raise EuchreError(
            f"{run.folder} holds another run: {'; '.join(changes)}. Choose another --out."
        )
    total = run.config.total_steps
    steps = steps_done(run.folder, total)
    return RunState(run.folder, total, steps, "skipped" if steps >= total else "waiting")


def _changes(run: Run, snapshot: Snapshot, originals: Snapshot) -> Iterator[str]:
    stored, index = stored_config(run.folder), inputs_of(run.folder)
    keyed = (*stored.code_names, *stored.bot_names)
    then, now = identities(e for e in index if e["name"] in keyed), identities(snapshot.index())
    # What an old run kept no record of can only be compared by its name.
    now = {name: each for name, each in now.items() if name in then or name not in keyed}
    kept, wanted = by_content(stored, then), by_content(run.config, now)
    kept_words, wanted_words = stored.flat(), run.config.flat()
    for key in wanted:
        if kept[key] != wanted[key] and key.partition(".")[0] not in _FREE_KEYS:
            old, new = json.dumps(kept_words[key]), json.dumps(wanted_words[key])
            is_edited = old == new
            yield f"{key} {old} {_EDITED}" if is_edited else f"{key} is {old} in the run, not {new}"
    for entry in index:
        if entry["name"] not in keyed and not originals.is_unchanged(entry):
            yield f"{entry['name']} {_EDITED}"
    if steps_done(run.folder, 1) and "earlier_lengths" in read_policy(run.folder).info:
        yield "its length was changed on the way"


def _job(run: Run, threads: int, snapshot: Snapshot) -> Job:
    """A run gets at most its share of the cores, unless the sweep itself sets `threads`."""
    if run.config.threads != "auto":
        threads = min(threads, run.config.threads)
    is_set = any(tidy_key(setting.partition("=")[0]) == "threads" for setting in run.settings)
    config = run.config if is_set else run.config.model_copy(update={"threads": threads})
    return Job(config, run.folder, snapshot)


def _gpus() -> list[str]:
    """The ids of the GPUs that this process may use."""
    from euchre_agents.support.ranks import gpu_count

    visible = os.environ.get("CUDA_VISIBLE_DEVICES")
    return visible.split(",") if visible else [str(number) for number in range(gpu_count())]


def _work(caller: Caller, job: Job) -> Snapshot | None:
    """Runs in a worker, which trains one run after another, since starting one takes seconds."""
    from euchre_agents.runs.trainer import trial
    from euchre_agents.runs.training import train

    def watch(progress: Any) -> None:
        caller.tell(progress.steps)

    try:
        if job.folder is None:
            with trial(job.config, job.snapshot) as trainer:
                return trainer.snapshot
        trust_code = job.snapshot.trust_code
        train(job.config, job.folder, True, watch, caller.stop, trust_code, snapshot=job.snapshot)
    except TrainingStopped as error:
        raise EuchreError(str(error)) from None
    return None


def _error_of(outcome: Future[Any]) -> str | None:
    error = outcome.exception()
    if isinstance(error, WorkerEnded):
        return f"Its process {error}."
    return str(error) if error else None
