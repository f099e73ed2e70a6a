"""A client's side of a running kernel."""

import subprocess
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

import zmq
from jupyter_client import BlockingKernelClient, KernelManager, LocalProvisioner

TIMEOUT = 30
Json = dict[str, Any]


class Kernel:
    def __init__(self, manager: KernelManager, client: BlockingKernelClient) -> None:
        self.manager = manager
        self.client = client

    @property
    def process(self) -> subprocess.Popen:
        provisioner = self.manager.provisioner
        assert isinstance(provisioner, LocalProvisioner) and provisioner.process
        return provisioner.process

    @contextmanager
    def socket(self, kind: int, channel: str) -> Iterator[zmq.Socket]:
        """For frames that a client would not send."""
        port = getattr(self.manager, f"{channel}_port")
        with zmq.Context() as context, context.socket(kind) as socket:
            socket.linger = 0
            socket.rcvtimeo = TIMEOUT * 1000
            socket.connect(f"tcp://{self.manager.ip}:{port}")
            yield socket

    def run(self, code: str, **options: Any) -> tuple[Json, list[Json]]:
        return self.finish(self.client.execute(code, **options))

    def finish(self, request: str) -> tuple[Json, list[Json]]:
        """The content of a request's reply, and the messages that were shown for it."""
        shown = []
        while (message := self.published(request))["content"].get("execution_state") != "idle":
            if message["msg_type"] not in ("status", "execute_input"):
                shown.append(message)
        while (reply := self.client.get_shell_msg(timeout=TIMEOUT))["parent_header"]["msg_id"] != request:
            pass
        return reply["content"], shown

    def published(self, request: str, kind: str | None = None) -> Json:
        while True:
            message = self.client.get_iopub_msg(timeout=TIMEOUT)
            if message["parent_header"]["msg_id"] == request and kind in (None, message["msg_type"]):
                return message

    def text(self, code: str) -> str:
        """All that a cell shows, as plain text. It must succeed."""
        reply, shown = self.run(code)
        assert reply["status"] == "ok", reply
        contents = [message["content"] for message in shown]
        return "\n".join(content.get("text") or content["data"]["text/plain"] for content in contents)


Start = Callable[..., AbstractContextManager[Kernel]]
