"""Why a run can stop early through no fault in its settings."""


class StopTraining(Exception):
    """Raised by a `watch` function, to save the run and end it."""


class TrainingStopped(RuntimeError):
    """A full disk, a non-finite loss or a lost rank. The last good checkpoint is intact."""
