"""The prompt of rgs in a terminal, and the processes that it has started."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import pexpect
import psutil

MASTER = "local-cluster[2,1,1024]"
# Three JVMs start slowly on a busy machine.
TIMEOUT = 300

T = TypeVar("T")


def eventually(find: Callable[[], T], seconds: float = TIMEOUT) -> T:
    deadline = time.monotonic() + seconds
    while not (found := find()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return found


def is_alive(process: psutil.Process) -> bool:
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


class Prompt:
    def __init__(self, binary: Path, folder: Path, environment: dict[str, str]) -> None:
        self.folder = folder
        # A dumb terminal gets neither colours nor a redrawn line, and a wide one no wrapping.
        self.terminal = pexpect.spawn(
            "/usr/bin/env",
            [str(binary), "--json"],
            cwd=folder,
            env={**environment, "TERM": "dumb"},
            dimensions=(50, 1000),
            echo=False,
            encoding="utf-8",
            timeout=TIMEOUT,
        )
        self.process = psutil.Process(self.terminal.pid)
        self.work_folders: set[Path] = set()
        self.output()

    def type(self, statement: str) -> None:
        self.terminal.sendline(statement)

    def output(self) -> str:
        """All that is printed up to the next prompt."""
        self.terminal.expect_exact("rgs> ")
        return self.terminal.before.replace("\r", "")

    def run(self, statement: str) -> str:
        self.type(statement)
        return self.output()

    def descendants(self, word: str = "") -> list[psutil.Process]:
        """Those with this word in their command."""
        found = []
        for process in self.process.children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if word in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def application(self) -> psutil.Process:
        (jvm,) = self.process.children()
        return jvm

    def executors(self) -> list[psutil.Process]:
        """Those that have fetched the binary."""
        executors = [it for it in self.descendants("CoarseGrainedExecutorBackend") if worker_of(it).exists()]
        self.work_folders.update(Path(it.cwd()).parent for it in executors)
        return executors

    def remove_work_folders(self) -> None:
        """A local cluster leaves one under SPARK_HOME for each application, with copies of the binary."""
        for folder in self.work_folders:
            assert folder.name.startswith("app-")
            shutil.rmtree(folder)


def worker_of(executor: psutil.Process) -> Path:
    return Path(executor.cwd(), "rgs-worker")


@contextmanager
def in_place_of_workers(executors: list[psutil.Process], contents: str) -> Iterator[None]:
    """Has these executors run another file for a while."""
    workers = [worker_of(executor) for executor in executors]
    for worker in workers:
        worker.rename(worker.with_suffix(".real"))
        worker.write_text(contents)
        worker.chmod(0o755)
    try:
        yield
    finally:
        for worker in workers:
            worker.with_suffix(".real").replace(worker)
