import shutil
import subprocess
from pathlib import Path

from lanekit_perf.problems import Refusal


def llvm(name: str) -> str:
    """LLVM 22's tool, else the one on the path."""
    return shutil.which(f"{name}-22") or name


def run_tool(tool: str, *arguments: str | Path, text: str = "") -> str:
    """All that it prints."""
    if not shutil.which(tool):
        raise Refusal(f"this needs {tool}, which is not on the path")
    done = subprocess.run(
        [tool, *arguments], input=text, capture_output=True, text=True, errors="replace"
    )
    if done.returncode:
        raise Refusal(f"{Path(tool).name} failed: {done.stderr.strip()[:500]}")
    return done.stdout + done.stderr
