"""Installing, interrupting and ending the kernel."""

import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
import zmq

from driver import TIMEOUT, Json, Kernel, Start

ENDLESS = "for i in seq(1, 100000) { for j in seq(1, 100000) { n = j } }"


def test_it_is_installed_where_jupyter_looks(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    for name in ("JUPYTER_PATH", "JUPYTER_DATA_DIR", "XDG_DATA_HOME", "JUPYTER_PLATFORM_DIRS"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "APPDATA"):
        monkeypatch.setenv(name, str(tmp_path))
    for name in ("HOME", "XDG_DATA_HOME", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(name, str(tmp_path / f"my {name}"))
        said = subprocess.check_output(["rgs", "kernel", "install"], text=True)
        data = subprocess.check_output([sys.executable, "-m", "jupyter", "--data-dir"], text=True).strip()
        spec = json.loads(Path(data, "kernels", "rgs", "kernel.json").read_text())
        program = Path(spec["argv"][0])
        assert program.is_absolute() and program.samefile(shutil.which("rgs") or "")
        assert f"my {name}" in said or sys.platform != "linux"


def begin_endless_cell(kernel: Kernel) -> tuple[str, Json]:
    """Gives the request, and its first display of progress."""
    request = kernel.client.execute(f"n = -1\n{ENDLESS}")
    return request, kernel.published(request, "display_data")["content"]


@pytest.mark.parametrize("way", ["message", "signal"])
def test_an_interrupt_stops_the_statement_and_its_progress_and_keeps_the_session(kernel: Kernel, way: str) -> None:
    if way == "signal" and sys.platform == "win32":
        pytest.skip("Windows has no SIGINT")
    request, progress = begin_endless_cell(kernel)
    assert "looping" in progress["data"]["text/plain"]
    if way == "signal":
        os.kill(kernel.process.pid, signal.SIGINT)
    else:
        kernel.manager.interrupt_kernel()
    reply, (*_, cleared, _) = kernel.finish(request)
    assert reply["ename"] == "interrupted"
    assert cleared["content"]["transient"] == progress["transient"]
    assert cleared["content"]["data"] == {"text/plain": ""}
    assert kernel.text("n") == "-1"


def test_an_interrupt_while_idle_does_not_reach_the_next_cell(kernel: Kernel) -> None:
    kernel.client.control_channel.send(kernel.client.session.msg("interrupt_request", {}))
    assert kernel.client.get_control_msg(timeout=TIMEOUT)["content"] == {"status": "ok"}
    assert kernel.text("1 + 1") == "2"


def test_the_heartbeat_control_and_shutdown_answer_while_a_cell_runs(kernel: Kernel) -> None:
    begin_endless_cell(kernel)
    with kernel.socket(zmq.REQ, "hb") as heart:
        for beat in ([b"ping"], [b""], [b"\xff\x00", b"two frames"]):
            heart.send_multipart(beat)
            assert heart.recv_multipart() == beat
    kernel.client.control_channel.send(kernel.client.session.msg("kernel_info_request"))
    assert kernel.client.get_control_msg(timeout=TIMEOUT)["content"]["implementation"] == "rgs"
    kernel.client.shutdown(restart=True)
    assert kernel.client.get_control_msg(timeout=TIMEOUT)["content"] == {"status": "ok", "restart": True}
    assert kernel.process.wait(TIMEOUT) == 0


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
@pytest.mark.parametrize("now", [False, True])
def test_a_restart_gives_a_fresh_session(
    start: Start, transport: str, now: bool, tmp_path: Path, monkeypatch: pytest.MonkeyPatch
) -> None:
    if transport == "ipc" and sys.platform == "win32":
        pytest.skip("Jupyter has no ipc on Windows")
    # The sockets' paths are then short.
    monkeypatch.chdir(tmp_path)
    with start(transport=transport) as kernel:
        kernel.run("n = 1")
        kernel.manager.restart_kernel(now=now)
        kernel.client.wait_for_ready(timeout=TIMEOUT)
        reply, _ = kernel.run("n")
        assert (reply["status"], reply["execution_count"]) == ("error", 1)


def test_it_ends_when_its_parent_has_gone(tmp_path: Path) -> None:
    script = """
from jupyter_client.manager import start_new_kernel
manager, _ = start_new_kernel(kernel_name="rgs")
print(manager.provisioner.pid, flush=True)
input()
"""
    command = [sys.executable, "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        assert parent.stdout
        kernel = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    _, alive = psutil.wait_procs([kernel], timeout=5)
    # Not every container reaps an orphan.
    orphans = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    for process in orphans:
        process.kill()
    assert not orphans
