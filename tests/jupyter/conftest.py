"""Installs the kernel of the `rgs` on PATH under a temporary prefix, and starts it for the tests that ask."""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pytest
from jupyter_client import KernelManager

from driver import TIMEOUT, Json, Kernel, Start


@pytest.fixture(scope="session", autouse=True)
def kernelspec(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Makes the name `rgs` known to every client in this process."""
    prefix = tmp_path_factory.mktemp("a prefix")
    subprocess.run(["rgs", "kernel", "install", "--prefix", prefix], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(prefix / "share" / "jupyter"))
        patch.setenv("JUPYTER_RUNTIME_DIR", str(prefix / "runtime"))
        patch.setenv("RGS_OFFLINE", "1")
        yield


@pytest.fixture
def start(tmp_path: Path) -> Start:
    """Starts a kernel in the test's own folder, with settings for its manager."""

    @contextmanager
    def started(launch: Json | None = None, **settings: Any) -> Iterator[Kernel]:
        manager = KernelManager(kernel_name="rgs", **settings)
        manager.start_kernel(cwd=str(tmp_path), **(launch or {}))
        client = manager.client()
        try:
            client.start_channels()
            client.wait_for_ready(timeout=TIMEOUT)
            yield Kernel(manager, client)
        finally:
            client.stop_channels()
            manager.shutdown_kernel(now=True)

    return started


@pytest.fixture
def kernel(start: Start) -> Iterator[Kernel]:
    with start() as kernel:
        yield kernel
