"""Jobs for the tests of the pool, in a module that a worker can import."""

import atexit
import os
import time

from euchre_env.errors import EuchreError


def act(caller, what):
    if what == "die":
        os._exit(9)
    if what == "refuse":
        raise EuchreError("no")
    if what == "complain":
        os.write(2, "café closed\n".encode("cp1252"))
    if what == "hang":
        caller.tell("hanging")
        time.sleep(999)
    return 1 / 0 if what == "fail" else os.environ.get("GPU")


def wait_for_stop(caller, litter):
    litter.touch()
    atexit.register(litter.unlink)
    caller.tell(os.getpid())
    while not caller.stop.is_set():
        time.sleep(0.01)
