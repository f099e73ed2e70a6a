"""Signatures, malformed messages, and where the kernel listens."""

import subprocess

import psutil
import zmq
from jupyter_client.connect import write_connection_file
from jupyter_client.session import Session

DELIMITER = b"<IDS|MSG>"


def execution(session, code):
    content = {"code": code, "silent": False, "store_history": True, "user_expressions": {}}
    return session.serialize(session.msg("execute_request", content))


def test_bad_messages_are_dropped_and_the_kernel_goes_on(kernel):
    kernel.run("n = 1")
    session = kernel.client.session
    _, signature, *parts = execution(session, "n = 2")
    garbled = [b"{", b"{}", b"{}", b"{}"]
    bad = [
        execution(Session(key=b"another key"), "n = 2"),
        Session(key=b"another key").serialize(session.msg("shutdown_request", {"restart": False})),
        [DELIMITER, b"", *parts],
        [DELIMITER, signature[:32], *parts],
        [DELIMITER, b"not hexadecimal", *parts],
        [DELIMITER, signature, *parts[:3], parts[3].replace(b"n = 2", b"n = 3")],
        [DELIMITER, session.sign(garbled), *garbled],
        [DELIMITER, signature, *parts[:2]],
        [DELIMITER],
        [b""],
        parts,
    ]
    for port in (kernel.manager.shell_port, kernel.manager.control_port):
        with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
            socket.linger = 0
            socket.connect(f"tcp://{kernel.manager.ip}:{port}")
            for frames in bad:
                socket.send_multipart(frames)
            session.send(socket, "kernel_info_request", {})
            assert socket.poll(30_000)
            _, first_reply = session.recv(socket)
            assert first_reply["msg_type"] == "kernel_info_reply"
    assert kernel.text("n") == "1"


def test_an_empty_key_turns_signing_off_as_the_protocol_says(start):
    with start(session=Session(key=b"")) as kernel:
        assert kernel.text("1 + 1") == "2"


def test_another_scheme_is_refused(tmp_path):
    path, _ = write_connection_file(str(tmp_path / "c.json"), ip="127.0.0.1", key=b"k", signature_scheme="hmac-sha512")
    ended = subprocess.run(["rgs", "kernel", "run", path], capture_output=True, text=True, timeout=30, check=False)
    assert ended.returncode == 1 and "hmac-sha512" in ended.stderr


def test_it_listens_only_where_the_connection_file_says(kernel):
    info = kernel.manager.get_connection_info()
    sockets = psutil.Process(kernel.manager.provisioner.pid).net_connections("inet")
    listening = {tuple(socket.laddr) for socket in sockets if socket.status != psutil.CONN_ESTABLISHED}
    assert listening == {("127.0.0.1", port) for name, port in info.items() if name.endswith("_port")}
