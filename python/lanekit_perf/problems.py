"""How the scripts fail."""

import sys


class Refusal(Exception):
    """Bad usage or input: the message is printed, and the exit status is 2."""


def say(message: str) -> None:
    print(f"lanekit: {message}", file=sys.stderr)
