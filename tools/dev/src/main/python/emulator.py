"""Runs MiniStack until standard input closes, so it never outlives the JVM that started it.

With a folder as its argument, it loads the state that was last saved there and saves a new one
at the end. MiniStack writes one file a service, so it works on a copy that one rename publishes:
however it is killed, and whatever cannot be written, the folder holds a state that is whole.
"""

import fcntl
import functools
import importlib
import logging
import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import like_aws


def stop_when_input_closes() -> None:
    while os.read(0, 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def serve() -> None:
    like_aws.patch()
    # It reads a condition again for each row of a query, and each statement twice.
    for module, reader in (
        ("dynamodb", "_condition_syntax_error"),
        ("_dynamodb_keywords", "_tokenize"),
    ):
        names = vars(importlib.import_module(f"ministack.services.{module}"))
        names[reader] = functools.lru_cache(names[reader])
    threading.Thread(target=stop_when_input_closes, daemon=True).start()
    importlib.import_module("ministack.app").main()


def sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    os.fsync(descriptor)
    os.close(descriptor)


class Saves:
    """The states in one folder, which the caller has locked."""

    def __init__(self, folder: Path, terminal: int) -> None:
        self.folder = folder
        self.terminal = terminal
        self.work = folder / "running"
        self.saved = sorted(folder.glob("state-*"))

    def load(self) -> None:
        if self.work.exists():
            self.say(f"The last run ended without saving. {self.what_is_kept()}")
            shutil.rmtree(self.work)
        self.work.mkdir()
        for file in self.saved[-1].glob("*.json") if self.saved else []:
            shutil.copy(file, self.work)

    def publish(self) -> None:
        for path in [*self.work.iterdir(), self.work]:
            sync(path)
        number = int(self.saved[-1].name.removeprefix("state-")) + 1 if self.saved else 1
        self.work.rename(self.folder / f"state-{number:09}")
        sync(self.folder)
        for old in self.saved:
            shutil.rmtree(old, ignore_errors=True)

    def filter(self, record: logging.LogRecord) -> bool:
        """MiniStack only logs what it could not load or save, and goes on without it."""
        if record.levelno >= logging.ERROR:
            if record.funcName in ("load_state", "_load_persisted_state"):
                self.give_up("load", record.getMessage())
            if record.funcName in ("save_state", "save_all"):
                self.give_up("save", record.getMessage())
        return True

    def give_up(self, action: str, cause: object) -> NoReturn:
        self.say(f"Could not {action} the data in {self.folder} ({cause}). {self.what_is_kept()}")
        os._exit(1)

    def what_is_kept(self) -> str:
        if not self.saved:
            return "There is no earlier save."
        when = time.strftime("%F %T %z", time.localtime(self.saved[-1].stat().st_mtime))
        return f"The save of {when} is kept."

    def say(self, line: str) -> None:
        with suppress(OSError):
            os.write(self.terminal, os.fsencode(line + "\n"))


def serve_from(folder: Path) -> None:
    # Standard error is the user's, since the log is on the disk that may be full.
    terminal = os.dup(2)
    os.dup2(1, 2)
    with (folder / "lock").open("w") as lock:
        # The emulator of a run that was just killed may still be saving.
        fcntl.flock(lock, fcntl.LOCK_EX)
        saves = Saves(folder, terminal)
        for name in ("persistence", "ministack"):
            logging.getLogger(name).addFilter(saves)
        os.environ.update(PERSIST_STATE="1", STATE_DIR=str(saves.work))
        try:
            saves.load()
            serve()
        except OSError as error:
            saves.give_up("load", error)
        try:
            saves.publish()
        except OSError as error:
            saves.give_up("save", error)


if __name__ == "__main__":
    # Ctrl-C must reach the JVM alone, which drains the stream before it stops us.
    os.setsid()
    arguments, sys.argv = sys.argv[1:], sys.argv[:1]
    if arguments:
        serve_from(Path(arguments[0]))
    else:
        serve()
