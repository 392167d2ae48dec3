import os
from pathlib import Path

from lanekit_perf.problems import Refusal

PACKAGE = Path(__file__).resolve().parent
ROOT = PACKAGE.parents[1]
IS_INSTALLED = (PACKAGE / "data").is_dir()


def project_file(name: str) -> Path:
    """An install keeps its copy beside the tools."""
    return PACKAGE / "data" / Path(name).name if IS_INSTALLED else ROOT / name


def cache_folder(name: str) -> Path:
    usual = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "lanekit")
    folder = Path(os.environ.get("LANEKIT_CACHE") or usual, name)
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"{folder}: {error.strerror}; LANEKIT_CACHE can name another") from None
    return folder


def read_text(path: Path) -> str:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise Refusal(f"{path}: byte {error.start} is not UTF-8; save the file as UTF-8") from None
    if "\0" in text:
        raise Refusal(f"{path}: has a zero byte; save the file as UTF-8")
    return text


def write_whole(path: Path, text: str) -> None:
    """The file appears whole or not at all."""
    if path.exists() and not path.is_file():  # a pipe or a terminal
        path.write_text(text, encoding="utf-8")
        return
    target = path.resolve()
    draft = target.with_name(f".{target.name}.{os.getpid()}.draft")
    try:
        draft.write_text(text, encoding="utf-8", errors="replace")
        draft.replace(target)
    except OSError as error:
        raise Refusal(f"{path}: {error.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
