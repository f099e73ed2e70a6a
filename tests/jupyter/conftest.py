"""Installs the kernel of the `rgs` on PATH under a temporary prefix, and starts it for the tests that ask."""

import subprocess
from contextlib import contextmanager

import pytest
from jupyter_client import KernelManager

TIMEOUT = 30


@pytest.fixture(scope="session", autouse=True)
def kernelspec(tmp_path_factory):
    """Makes the name `rgs` known to every client in this process."""
    prefix = tmp_path_factory.mktemp("a prefix")
    subprocess.run(["rgs", "kernel", "install", "--prefix", prefix], check=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(prefix / "share" / "jupyter"))
        patch.setenv("JUPYTER_RUNTIME_DIR", str(prefix / "runtime"))
        patch.setenv("RGS_OFFLINE", "1")
        yield


class Kernel:
    def __init__(self, manager, client):
        self.manager = manager
        self.client = client

    def run(self, code, **options):
        return self.finish(self.client.execute(code, **options))

    def finish(self, request):
        """The content of a request's reply, and the messages that were shown for it."""
        shown = []
        while (message := self.published(request))["content"].get("execution_state") != "idle":
            if message["msg_type"] not in ("status", "execute_input"):
                shown.append(message)
        while (reply := self.client.get_shell_msg(timeout=TIMEOUT))["parent_header"]["msg_id"] != request:
            pass
        return reply["content"], shown

    def published(self, request, kind=None):
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"]["msg_id"] == request and kind in (None, message["msg_type"]):
                return message

    def text(self, code):
        """All that a cell shows, as plain text. It must succeed."""
        reply, shown = self.run(code)
        assert reply["status"] == "ok", reply
        contents = [message["content"] for message in shown]
        return "\n".join(content.get("text") or content["data"]["text/plain"] for content in contents)


@pytest.fixture
def start(tmp_path):
    """Starts a kernel in the test's own folder, with settings for its manager."""

    @contextmanager
    def started(launch=None, **settings):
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
def kernel(start):
    with start() as kernel:
        yield kernel
