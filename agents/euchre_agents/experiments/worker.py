"""A process that trains one run after another, since starting one takes seconds.

Jobs come on its standard input and reports leave on its standard output, both pickled. It ends as
soon as its input closes, so that even a sweep that is killed leaves no process behind.
"""

import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any, Literal, NamedTuple

_STOP = b""


class Job(NamedTuple):
    config: Any
    folder: Path | None  # None: only check that the config could be trained
    trust_code: bool


class Report(NamedTuple):
    worker: "Worker"
    kind: Literal["steps", "done", "ended"]
    detail: Any  # the steps so far; the job's error, if any; or the process's exit status


class Worker:
    """The sweep's end of one process. Its reports arrive in `inbox`."""

    def __init__(self, inbox: SimpleQueue[Report], threads: int) -> None:
        # Not multiprocessing, which would run the user's script again in each process.
        code = f"from {__name__} import serve; serve()"
        limits = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), str(threads))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", code],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=os.environ | limits | {"PYTHONPATH": os.pathsep.join(sys.path)},
        )
        self._listener = threading.Thread(target=self._listen, args=[inbox], daemon=True)
        self._listener.start()

    def start(self, job: Job) -> None:
        self._send(pickle.dumps(job))

    def stop(self) -> None:
        """Ask the process to save the run that it is training, and to end."""
        self._send(_STOP)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        with suppress(OSError):
            assert self._process.stdin
            self._process.stdin.close()

    def _send(self, message: bytes) -> None:
        assert self._process.stdin
        with suppress(OSError, ValueError):  # it has ended, and the listener will say so
            _put(self._process.stdin, message)

    def _listen(self, inbox: SimpleQueue[Report]) -> None:
        assert self._process.stdout
        with self._process.stdout as reports, suppress(EOFError, pickle.UnpicklingError):
            while True:
                inbox.put(Report(self, *pickle.load(reports)))
        inbox.put(Report(self, "ended", self._process.wait()))


def serve() -> None:
    """The process's own end."""
    stop, jobs = threading.Event(), SimpleQueue[bytes]()

    def finish(*signal_arguments: object) -> None:
        stop.set()
        jobs.put(_STOP)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the sweep too, which decides
    signal.signal(signal.SIGTERM, finish)
    # Users' code may print, or read: keep it away from the two pipes.
    orders, reports = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)

    def listen() -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while True:
                jobs.put(order) if (order := pickle.load(orders)) else finish()
        os._exit(1)  # every file of a run is written atomically

    threading.Thread(target=listen, daemon=True).start()
    from euchre_agents.support.outputs import outliving_pipes

    with outliving_pipes(), suppress(BrokenPipeError):
        while order := jobs.get():
            error = _work(pickle.loads(order), stop, reports)
            sys.stdout.flush()
            if stop.is_set():
                break
            _put(reports, ("done", error))
    os._exit(0)  # unloading torch takes a second, and would wait for the listener


def _work(job: Job, stop: threading.Event, reports: IO[bytes]) -> str | None:
    from euchre_agents.ppo.errors import TrainingStopped
    from euchre_agents.ppo.training import check, train
    from euchre_env.errors import EuchreError

    def watch(progress: Any) -> None:
        _put(reports, ("steps", progress.steps))

    try:
        if job.folder is None:
            check(job.config, job.trust_code)
        else:
            train(job.config, job.folder, True, watch, stop, job.trust_code)
    except (EuchreError, TrainingStopped) as error:
        return str(error)
    except Exception:
        return traceback.format_exc().strip()
    return None


def _put(pipe: IO[bytes], message: object) -> None:
    pickle.dump(message, pipe)
    pipe.flush()
