"""The Spark driver of rgs, which `spark-submit` runs with a private folder as its argument.

The folder has the binary that executors are to run, and a socket on which rgs asks for passes. Jobs, tasks and answers
are bytes that only rgs reads. `message.rs` says how they are framed, and `link.rs` what the replies mean.
"""

from __future__ import annotations

import math
import os
import re
import signal
import socket
import struct
import subprocess
import sys
import time
from collections import deque
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread
from typing import IO

from py4j.protocol import Py4JError
from pyspark import Broadcast, SparkContext, SparkFiles, TaskContext

DRIVER_FILE = "rgs-driver.py"
WORKER_FILE = "rgs-worker"
SOCKET_FILE = "socket"
WORKER_SUBCOMMAND = "spark-task"

# A number of a message. Workers use it too, and a struct.Struct could not be sent to them.
NUMBER = "<Q"

# Answers wait for those before them, so only this many tasks for each core are given to Spark at a time. The rest of
# them keep the cores busy while the oldest is slow, or is tried again.
TASKS_PER_CORE = 4
# Those tasks are split among this many Spark jobs, since a job gives its answers only when it has them all.
JOBS_AT_ONCE = 16

SECONDS_BETWEEN_LOOKS = 0.05
SECONDS_BETWEEN_SIGNS_OF_LIFE = 0.5
# Less than rgs waits before it kills the application.
SECONDS_TO_STOP = 10


def read_exactly(stream: IO[bytes], length: int) -> bytes:
    data = stream.read(length)
    if len(data) < length:
        raise EOFError
    return data


def read_number(stream: IO[bytes]) -> int:
    return struct.unpack(NUMBER, read_exactly(stream, struct.calcsize(NUMBER)))[0]


def read_message(stream: IO[bytes]) -> list[bytes]:
    return [read_exactly(stream, read_number(stream)) for _ in range(read_number(stream))]


def write_message(stream: IO[bytes], *fields: bytes) -> None:
    stream.write(struct.pack(NUMBER, len(fields)))
    for data in fields:
        stream.write(struct.pack(NUMBER, len(data)))
        stream.write(data)
    stream.flush()


class WorkerFailed(Exception):
    """The binary gave no answer. Spark tries the task again, and hands the driver only the text of the last failure."""


def answer(job: Broadcast[bytes], task: bytes) -> bytes:
    """Runs on an executor."""
    context = TaskContext.get()
    cores = str(context.cpus() if context else 1)
    host = socket.gethostname()
    try:
        worker = subprocess.Popen(
            [SparkFiles.get(WORKER_FILE), WORKER_SUBCOMMAND],
            env={**os.environ, "RAYON_NUM_THREADS": cores, "POLARS_MAX_THREADS": cores},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
    except OSError as error:
        raise WorkerFailed(f"rgs cannot run on the executor at {host}: {error.strerror}") from None

    assert worker.stdin and worker.stdout
    try:
        # Its input stays open, since it takes the end of that to mean that Spark has killed this task.
        write_message(worker.stdin, job.value, task)
        return read_message(worker.stdout)[0]
    except (BrokenPipeError, EOFError):
        pass
    finally:
        _, complaint = worker.communicate()
    raise WorkerFailed(f"rgs failed on the executor at {host}: {last_words(worker.returncode, complaint)}")


def last_words(status: int, complaint: bytes) -> str:
    ending = f"exit status {status}" if status >= 0 else f"signal {-status}, {signal.strsignal(-status)}"
    return " ".join([*complaint.decode(errors="replace").split(), f"({ending})"])


@dataclass
class Pass:
    job: bytes
    tasks: list[bytes]
    cancelled: Event = field(default_factory=Event)


class Driver:
    """Runs passes, one at a time."""

    def __init__(self, spark: SparkContext, replies: IO[bytes]) -> None:
        self.spark = spark
        self.replies = replies
        self.threads = ThreadPoolExecutor(JOBS_AT_ONCE)
        # The Spark jobs whose answers have not been sent, in the order of their tasks.
        self.jobs: deque[Future[list[bytes]]] = deque()
        self.last_look = time.monotonic()

    def serve(self, request: Pass) -> None:
        """Raises an exception only if the application or rgs has gone."""
        try:
            self.run(request)
        except Exception as error:
            if self.has_stopped():
                raise
            own_words = re.search(rf"{WorkerFailed.__name__}: (.*)", str(error))
            if own_words:
                self.reply(b"worker failed", own_words[1].encode())
            else:
                self.reply(b"job failed", describe(error))
        else:
            self.reply(b"done")

    def run(self, request: Pass) -> None:
        job = self.spark.broadcast(request.job)
        try:
            submitted = 0
            while not request.cancelled.is_set():
                if submitted < len(request.tasks) and len(self.jobs) < JOBS_AT_ONCE:
                    tasks = request.tasks[submitted : submitted + self.tasks_per_job(len(request.tasks))]
                    self.submit(job, tasks)
                    submitted += len(tasks)
                elif self.jobs:
                    self.attend_to_oldest()
                else:
                    break
        finally:
            self.cancel_jobs()
            job.destroy()

    def tasks_per_job(self, task_count: int) -> int:
        """Asked for each job, since executors come and go."""
        at_once = min(task_count, TASKS_PER_CORE * self.spark.defaultParallelism)
        return math.ceil(at_once / JOBS_AT_ONCE)

    def submit(self, job: Broadcast[bytes], tasks: list[bytes]) -> None:
        answers = self.spark.parallelize(tasks, len(tasks)).map(partial(answer, job))
        self.jobs.append(self.threads.submit(answers.collect))

    def attend_to_oldest(self) -> None:
        if wait([self.jobs[0]], SECONDS_BETWEEN_LOOKS).done:
            for data in self.jobs.popleft().result():
                self.reply(b"answer", data)
        elif time.monotonic() - self.last_look > SECONDS_BETWEEN_SIGNS_OF_LIFE:
            self.last_look = time.monotonic()
            if self.is_running_a_task():
                self.reply(b"busy")

    def is_running_a_task(self) -> bool:
        tracker = self.spark.statusTracker()
        stages = map(tracker.getStageInfo, tracker.getActiveStageIds())
        return any(stage and stage.numActiveTasks > 0 for stage in stages)

    def cancel_jobs(self) -> None:
        # A job that its thread has yet to hand to Spark escapes, until the next time round.
        while not all(job.done() for job in self.jobs):
            self.spark.cancelAllJobs()
            wait(self.jobs, SECONDS_BETWEEN_LOOKS)
        self.jobs.clear()

    def has_stopped(self) -> bool:
        try:
            # A context that has been stopped refuses even this.
            _ = self.spark.defaultParallelism
        except (Py4JError, OSError):
            return True
        return False

    def reply(self, word: bytes, body: bytes = b"") -> None:
        write_message(self.replies, word, body)


def describe(error: Exception) -> bytes:
    """Without the line with which Py4J says what it was calling."""
    text = re.sub(r"\AAn error occurred while calling .*\n: ", "", str(error))
    return (text or repr(error)).encode(errors="replace")


def listen(requests: IO[bytes], passes: SimpleQueue[Pass | None], has_started: Event, folder: Path) -> None:
    """Hands on what rgs asks for, and sees to it that this process ends once rgs has hung up."""
    latest = Pass(b"", [])
    with suppress(EOFError, OSError):
        while True:
            word, *fields = read_message(requests)
            if word == b"cancel":
                latest.cancelled.set()
            else:
                latest = Pass(fields[0], fields[1:])
                passes.put(latest)
    latest.cancelled.set()
    passes.put(None)
    if has_started.is_set():
        time.sleep(SECONDS_TO_STOP)
    # The main thread is waiting for Spark. A driver that fails takes the JVM with it.
    clear_up(folder)
    os._exit(1)


def clear_up(folder: Path) -> None:
    """rgs does this too, unless it was killed."""
    with suppress(OSError):
        for name in (DRIVER_FILE, WORKER_FILE, SOCKET_FILE):
            (folder / name).unlink()
        folder.rmdir()


def serve(connection: socket.socket, folder: Path) -> None:
    passes: SimpleQueue[Pass | None] = SimpleQueue()
    has_started = Event()
    Thread(target=listen, args=(connection.makefile("rb"), passes, has_started, folder), daemon=True).start()
    replies = connection.makefile("wb")
    try:
        with SparkContext() as spark:
            has_started.set()
            # Unlike --files, this leaves the user's own spark.files in place.
            spark.addFile(str(folder / WORKER_FILE))
            driver = Driver(spark, replies)
            for request in iter(passes.get, None):
                driver.serve(request)
    except BrokenPipeError:
        pass
    except Exception as error:
        with suppress(OSError):
            write_message(replies, b"ended", describe(error))
        raise


def main() -> None:
    folder = Path(sys.argv[1])
    try:
        with socket.socket(socket.AF_UNIX) as connection:
            connection.connect(str(folder / SOCKET_FILE))
            serve(connection, folder)
    finally:
        clear_up(folder)


if __name__ == "__main__":
    main()
