"""Runs MiniStack until standard input closes, so it never outlives the JVM that started it.

With a folder as its argument, it loads the state that was last saved there and saves a new one
at the end. MiniStack writes one file a service, so it works on a copy that one rename publishes:
however it is killed, the folder holds a state that is whole.
"""

import fcntl
import importlib
import os
import shutil
import signal
import sys
import threading
from pathlib import Path


def stop_when_input_closes() -> None:
    while os.read(0, 1024):
        pass
    os.kill(os.getpid(), signal.SIGTERM)


def serve() -> None:
    threading.Thread(target=stop_when_input_closes, daemon=True).start()
    importlib.import_module("ministack.app").main()


def serve_from(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("w") as lock:
        # The emulator of a run that was just killed may still be saving.
        fcntl.flock(lock, fcntl.LOCK_EX)
        saved = sorted(folder.glob("state-*"))
        work = folder / "running"
        shutil.rmtree(work, ignore_errors=True)
        if saved:
            shutil.copytree(saved[-1], work)
        os.environ.update(PERSIST_STATE="1", STATE_DIR=str(work))
        serve()
        number = int(saved[-1].name.removeprefix("state-")) + 1 if saved else 1
        work.rename(folder / f"state-{number:09}")
        for old in saved:
            shutil.rmtree(old)


if __name__ == "__main__":
    # Ctrl-C must reach the JVM alone, which drains the stream before it stops us.
    os.setsid()
    arguments, sys.argv = sys.argv[1:], sys.argv[:1]
    if arguments:
        serve_from(Path(arguments[0]))
    else:
        serve()
