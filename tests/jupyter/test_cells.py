"""What cells show."""

import subprocess
from pathlib import Path

from driver import Kernel, Start


def test_a_summary_has_a_receipt_html_and_the_text_of_the_prompt(kernel: Kernel) -> None:
    code = "load credit\nBalance ~ Rating + Student"
    _, (receipt, summary) = kernel.run(code)
    assert "400 rows" in receipt["content"]["text"] and receipt["content"]["name"] == "stdout"
    forms = summary["content"]["data"]
    assert "<table" in forms["text/html"]
    printed = subprocess.run(["rgs", "-e", code], capture_output=True, encoding="utf-8", check=True)
    assert forms["text/plain"].split() == printed.stdout.split()


def test_a_receipt_with_a_caution_stands_out(kernel: Kernel) -> None:
    _, shown = kernel.run("load credit\nderive root = sqrt(Age - 30)")
    assert [message["content"]["name"] for message in shown] == ["stdout", "stderr"]


def test_an_error_keeps_its_underline_its_hint_and_the_statements_before_it(kernel: Kernel) -> None:
    reply, shown = kernel.run("load credit\nn = 1\nBalance ~ Ratign\nn = 2")
    assert reply["status"] == "error"
    traceback = "\n".join(shown[-1]["content"]["traceback"])
    assert "^^^^^^" in traceback and "did you mean Rating?" in traceback
    assert kernel.text("n") == "1"


def test_a_failure_aborts_the_queued_cells_unless_asked_not_to(kernel: Kernel) -> None:
    for stop_on_error, status in [(True, "aborted"), (False, "ok")]:
        failing = kernel.client.execute("nonesuch", stop_on_error=stop_on_error)
        queued = kernel.client.execute("1")
        assert kernel.finish(failing)[0]["status"] == "error"
        assert kernel.finish(queued)[0]["status"] == status


def test_only_stored_cells_are_numbered_and_remembered(kernel: Kernel) -> None:
    counts = [kernel.run(f"{n}", store_history=n != 2)[0]["execution_count"] for n in (1, 2, 3)]
    assert counts == [1, 1, 2]
    reply, _ = kernel.finish(kernel.client.history(hist_access_type="tail", n=9))
    assert reply["history"] == [[1, 1, "1"], [1, 2, "3"]]


def test_a_request_may_leave_out_the_fields_that_have_defaults(kernel: Kernel) -> None:
    kernel.run("1")
    for asked in ({"hist_access_type": "range", "start": 1}, {"hist_access_type": "search", "pattern": "1*"}):
        request = kernel.client.session.msg("history_request", asked)
        kernel.client.shell_channel.send(request)
        assert kernel.finish(request["msg_id"])[0]["history"] == [[1, 1, "1"]]


def test_an_exercise_is_posed_helped_and_judged(kernel: Kernel) -> None:
    posed = 'exercise "A dozen?" { hint "Eggs."; solution { n = 12 }; assert n == 12, "count again" }'
    _, shown = kernel.run(posed + '\nexercise "A score?" { assert k == 20 }')
    assert "<code>done</code>" in shown[0]["content"]["data"]["text/html"]
    assert "Eggs." in kernel.text("hint")
    assert "count again" in kernel.text("n = 11\ndone")
    assert "n = 12" in kernel.text("solution")
    assert "right" in kernel.text("n = 12\ndone")
    assert "A score?" in kernel.text("next")


def test_quit_ends_only_the_cell(kernel: Kernel) -> None:
    reply, _ = kernel.run("n = 1\nquit\nn = 2")
    assert reply["payload"] == [{"source": "ask_exit", "keepkernel": False}]
    assert kernel.text("n") == "1"


def test_the_standard_streams_never_hang(start: Start) -> None:
    with start(launch={"stdin": subprocess.PIPE}) as kernel:
        assert "no standard input" in kernel.run('load "-"')[0]["evalue"]
        assert "x\n1\n2\n" in kernel.text('T = table(x = seq(1, 2))\nsave T, "-"')


def test_many_lines_come_whole_in_few_messages(kernel: Kernel) -> None:
    _, shown = kernel.run("for i in seq(1, 5000) { print i }")
    assert "".join(message["content"]["text"] for message in shown).split() == [str(i) for i in range(1, 5001)]
    assert len(shown) < 500


def test_a_files_name_is_completed(kernel: Kernel, tmp_path: Path) -> None:
    (tmp_path / "my data.csv").write_text("x\n1\n")
    reply, _ = kernel.finish(kernel.client.complete('"😀"\nload "my d'))
    assert (reply["matches"], reply["cursor_start"], reply["cursor_end"]) == (["my data.csv"], 10, 14)


def test_there_are_no_comms(kernel: Kernel) -> None:
    assert kernel.finish(kernel.client.comm_info())[0] == {"status": "ok", "comms": {}}
    opening = kernel.client.session.msg("comm_open", {"comm_id": "c", "target_name": "widget", "data": {}})
    kernel.client.shell_channel.send(opening)
    assert kernel.published(opening["msg_id"], "comm_close")["content"]["comm_id"] == "c"
