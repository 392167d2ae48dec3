"""The `lanekit` command of a wheel. It does not import the package, so that it starts at once."""

import os
import signal
import sys
from pathlib import Path


def main() -> None:
    os.environ.setdefault("LANEKIT_PYTHON", sys.executable)
    # Python ignores these, and a program that replaces it would go on ignoring them.
    for number in signal.SIGPIPE, signal.SIGXFSZ:
        signal.signal(number, signal.SIG_DFL)
    os.execv(Path(__file__).parent / "lanekit/bin/lanekit", sys.argv)
