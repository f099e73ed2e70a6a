"""Signatures, malformed messages, and where the kernel listens."""

import json
import subprocess
from pathlib import Path

import psutil
import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session

from driver import Kernel, Start

DELIMITER = b"<IDS|MSG>"


def execution(session: Session, code: str) -> list[bytes]:
    content = {"code": code, "silent": False, "store_history": True, "user_expressions": {}}
    return session.serialize(session.msg("execute_request", content))


def test_bad_messages_are_dropped_and_the_kernel_goes_on(kernel: Kernel) -> None:
    kernel.run("n = 1")
    session = kernel.client.session
    _, signature, *parts = execution(session, "n = 2")
    garbled = [b"{", b"{}", b"{}", b"{}"]
    no_object = [*parts[:3], b"[]"]
    bad = [
        execution(Session(key=b"another key"), "n = 2"),
        Session(key=b"another key").serialize(session.msg("shutdown_request", {"restart": False})),
        [DELIMITER, b"", *parts],
        [DELIMITER, signature[:32], *parts],
        [DELIMITER, b"not hexadecimal", *parts],
        [DELIMITER, signature, *parts[:3], parts[3].replace(b"n = 2", b"n = 3")],
        [DELIMITER, session.sign(garbled), *garbled],
        [DELIMITER, session.sign(no_object), *no_object],
        [DELIMITER, signature, *parts[:2]],
        [DELIMITER],
        [b""],
        parts,
    ]
    for channel in ("shell", "control"):
        with kernel.socket(zmq.DEALER, channel) as socket:
            for frames in bad:
                socket.send_multipart(frames)
            session.send(socket, "kernel_info_request", {})
            _, first_reply = session.recv(socket, mode=0)
            assert first_reply["msg_type"] == "kernel_info_reply"
    assert kernel.text("n") == "1"


def test_a_signature_is_of_the_bytes_as_they_were_sent(kernel: Kernel) -> None:
    session = kernel.client.session

    def respelt(code: str) -> tuple[bytes, list[bytes]]:
        """The signature of a request, and the same JSON in other bytes."""
        _, signature, *parts = execution(session, code)
        return signature, [json.dumps(json.loads(part), indent=3, sort_keys=True).encode() for part in parts]

    with kernel.socket(zmq.DEALER, "shell") as socket:
        _, parts = respelt('word = "é"')
        socket.send_multipart([DELIMITER, session.sign(parts), *parts])
        signature_of_other_bytes, parts = respelt('word = "dropped"')
        socket.send_multipart([DELIMITER, signature_of_other_bytes, *parts])
        session.send(socket, "kernel_info_request", {})
        replies = [session.recv(socket, mode=0)[1]["msg_type"] for _ in range(2)]
    assert replies == ["execute_reply", "kernel_info_reply"]
    assert kernel.text("print word") == "é\n"


def test_an_empty_key_turns_signing_off_as_the_protocol_says(start: Start) -> None:
    with start(session=Session(key=b"")) as kernel:
        assert kernel.text("1 + 1") == "2"


def test_another_scheme_is_refused(tmp_path: Path) -> None:
    path, _ = write_connection_file(str(tmp_path / "c.json"), ip="127.0.0.1", key=b"k", signature_scheme="hmac-sha512")
    ended = subprocess.run(["rgs", "kernel", "run", path], capture_output=True, text=True, timeout=30, check=False)
    assert ended.returncode == 1 and "hmac-sha512" in ended.stderr


def test_it_listens_only_where_the_connection_file_says(kernel: Kernel) -> None:
    info = kernel.manager.get_connection_info()
    sockets = psutil.Process(kernel.process.pid).net_connections("inet")
    listening = {tuple(socket.laddr) for socket in sockets if socket.status != psutil.CONN_ESTABLISHED}
    assert listening == {("127.0.0.1", port) for name, port in info.items() if name.endswith("_port")}
