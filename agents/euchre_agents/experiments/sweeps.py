"""Training a grid of settings over seeds, on all cores."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from euchre_agents.experiments.grid import Run, Vary, plan
from euchre_agents.experiments.runs import kept_files, steps_done
from euchre_agents.ppo.run_folder import CONFIG, conflicts, stored_config
from euchre_agents.support.cores import usable_cores
from euchre_agents.support.kept_code import KeptCode
from euchre_agents.support.outputs import Name
from euchre_agents.support.pool import Caller, Pool, WorkerEnded
from euchre_agents.support.yaml_file.validation import tidy_key
from euchre_env.errors import EuchreError
from euchre_env.options import checked_count


@dataclass
class RunState:
    """How far one run of a sweep has got. `skipped` means that it was finished beforehand."""

    folder: Path
    total_steps: int
    steps: int
    status: Literal["waiting", "training", "finished", "skipped", "failed"]
    error: str | None = None


class Job(NamedTuple):
    config: Any
    folder: Path | None  # None: only check that the config could be trained
    trust_code: bool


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
    states = [_state(run) for run in runs]
    to_train = [index for index, state in enumerate(states) if state.status == "waiting"]
    cores = usable_cores()
    jobs = min(cores if jobs is None else checked_count("jobs", jobs), len(to_train))
    watch(states)
    if not to_train:
        return states

    threads = max(cores // jobs, 1)
    limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
    with closing(Pool(jobs, lambda slot: limits)) as pool:  # which waits for the runs to save
        samples = _one_of_each_setting(runs[index] for index in to_train)
        checks = [Job(run.config, None, trust_code) for run in samples]
        for number, _, outcome in pool.run(_work, checks):
            if outcome and (error := _error_of(outcome)):
                raise _refusal(samples[number], error)

        trainings = [_job(runs[index], threads, trust_code) for index in to_train]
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
    from euchre_agents.ppo.training import check

    for run in runs:
        _state(run)
    for run in _one_of_each_setting(runs):
        try:
            check(run.config.model_copy(update={"device": "cpu"}), trust_code)  # a GPU is elsewhere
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


def _state(run: Run) -> RunState:
    """What is on disk already, which must be the same run."""
    if (run.folder / CONFIG).is_file() and (changes := list(_changes(run))):
        raise EuchreError(
            f"{run.folder} holds another run: {'; '.join(changes)}. Choose another --out."
        )
    steps, total = steps_done(run.folder), run.config.total_steps
    return RunState(run.folder, total, steps, "skipped" if steps >= total else "waiting")


def _changes(run: Run) -> Iterator[str]:
    yield from conflicts(run.folder, run.config)
    # `train` lets a resume change these, but the result would differ from a new run's.
    stored, wanted = stored_config(run.folder).flat(), run.config.flat()
    for key in ("total_steps", "precision"):
        if stored[key] != wanted[key]:
            yield f"{key} is {stored[key]} in the run, not {wanted[key]}"
    for name, kept in kept_files(run.folder).items():
        if name in run.config.code_names:
            files = KeptCode.of(name).files
            if kept != {path: hashlib.sha256(files[path]).hexdigest() for path in files}:
                yield f"{name} has been edited since the run began"


def _job(run: Run, threads: int, trust_code: bool) -> Job:
    """A run gets its share of the cores, unless the sweep itself sets `threads`."""
    is_set = any(tidy_key(setting.partition("=")[0]) == "threads" for setting in run.settings)
    config = run.config if is_set else run.config.model_copy(update={"threads": threads})
    return Job(config, run.folder, trust_code)


def _work(caller: Caller, job: Job) -> None:
    """Runs in a worker, which trains one run after another, since starting one takes seconds."""
    from euchre_agents.ppo.errors import TrainingStopped
    from euchre_agents.ppo.training import check, train

    def watch(progress: Any) -> None:
        caller.tell(progress.steps)

    try:
        if job.folder is None:
            check(job.config, job.trust_code)
        else:
            train(job.config, job.folder, True, watch, caller.stop, job.trust_code)
    except TrainingStopped as error:
        raise EuchreError(str(error)) from None


def _error_of(outcome: Future[Any]) -> str | None:
    error = outcome.exception()
    if isinstance(error, WorkerEnded):
        return f"Its process {error}."
    return str(error) if error else None
