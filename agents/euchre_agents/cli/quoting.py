"""Commands printed for the user to run again."""

import os
import shlex
import subprocess


def quoted(*words: object) -> str:
    return (subprocess.list2cmdline if os.name == "nt" else shlex.join)([str(w) for w in words])
