import signal
import subprocess
import sys

import pytest

from euchre_agents.support.signals import stop_on_signals

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")

# Presses Ctrl-C as the first library is imported: plainly, or where Python would drop it.
PRESS = """
import signal, sys, time
signal.signal(signal.SIGINT, signal.default_int_handler)
class Dropped:
    def __del__(self):
        signal.raise_signal(signal.SIGINT)
def press(event, arguments):
    if event == "import" and arguments[0] in ("typer", "numpy", "euchre_env"):
        {}
sys.addaudithook(press)
from euchre_agents.cli.main import main
main()
"""


@pytest.mark.parametrize("how", ["signal.raise_signal(2)", "Dropped(); time.sleep(1)"])
def test_an_early_ctrl_c_prints_nothing(how):
    done = subprocess.run([sys.executable, "-c", PRESS.format(how), "sweep"], capture_output=True)

    assert (done.returncode, done.stderr) == (130, b"")


def test_only_a_ctrl_c_cuts_a_save_short():
    with stop_on_signals() as stop:
        for name in ("SIGTERM", "SIGTERM"):
            signal.raise_signal(getattr(signal, name))
        assert stop.is_set() and stop.status == 143
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)


def test_nohup_is_respected():
    previous = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    with stop_on_signals() as stop:
        signal.raise_signal(signal.SIGHUP)
    signal.signal(signal.SIGHUP, previous)

    assert not stop.is_set()
