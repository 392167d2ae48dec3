import importlib
import signal
import sys

from lanekit_perf.problems import Refusal, say

# Imported on demand, since matplotlib alone takes a second.
COMMANDS = {
    "sweep": "sweep",
    "tune": "tune",
    "report": "report.command",
    "isa-report": "isa.command",
}


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        command = importlib.import_module(f"lanekit_perf.{COMMANDS[sys.argv[1]]}")
        return int(command.main(sys.argv[2:]))
    except ModuleNotFoundError as error:
        say(
            f"{sys.argv[1]} needs {error.name}: install matplotlib, PyYAML and tqdm for "
            f"{sys.executable}, or name a Python that has them in LANEKIT_PYTHON"
        )
    except Refusal as refusal:
        say(str(refusal))
    except OSError as error:
        say(f"{error.filename}: {error.strerror}" if error.filename else str(error))
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    return 2


sys.exit(main())
