"""Passes on a real Spark. The tests share one application, which the last of them ends."""

import json
import shlex
import subprocess
from pathlib import Path

import pytest

from prompt import MASTER, Prompt, eventually, in_place_of_workers, is_alive, worker_of

FIT = "ols(Balance ~ poly(Income, 2) + Rating + Student, cluster=Age).coef"
STATEMENTS = [
    FIT,
    "ols(Balance ~ Rating + Limit, weights=Cards, se=hc3).coef",
    "cv(Balance ~ Rating + Student, folds=Married).mse",
    "summarize(m=mean(Balance), q=median(Age), by=Ethnicity)",
]
# A task gives no answer until it is killed. It first leaves a note of its cores.
STALL = """#!/bin/sh
echo "$RAYON_NUM_THREADS" >{note}
exec cat 3>&1 >/dev/null
"""
# Spark looks for tasks to kill every two seconds, and gives them two more.
SECONDS_TO_KILL_A_TASK = 30


def values_in(output: str) -> list[object]:
    """JSON spells a number so that it reads back to the last bit."""
    assert "error:" not in output, output
    values = [json.loads(line) for line in output.splitlines() if line.startswith(("{", "[")) or line[:1].isdigit()]
    assert values, output
    return values


def without_spark(folder: Path, script: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run(["rgs", "--json", "-e", script], cwd=folder, capture_output=True, text=True, check=False)


def local_answer(folder: Path, statement: str) -> list[object]:
    return values_in(without_spark(folder, f'scan "parts"\n{statement}').stdout)


def stalling(note: Path) -> str:
    return STALL.format(note=shlex.quote(str(note)))


@pytest.fixture(autouse=True)
def scanning(prompt: Prompt) -> None:
    """Every test starts from the whole table, and from the application that the test before it had."""
    application = prompt.application()
    assert "on Spark" in prompt.run(f'scan "parts", spark="{MASTER}"')
    assert prompt.application() == application


@pytest.mark.parametrize("statement", STATEMENTS)
def test_the_answer_is_the_local_one_to_the_last_bit(prompt: Prompt, statement: str) -> None:
    assert values_in(prompt.run(statement)) == local_answer(prompt.folder, statement)


def test_the_users_configuration_holds(prompt: Prompt) -> None:
    for executor in prompt.executors():
        assert worker_of(executor).with_name("own.txt").read_text() == "the user's own file"


def test_a_bad_cell_gets_the_error_that_it_gets_here(prompt: Prompt) -> None:
    statement = "Balance ~ log(Income - 10.4)"
    expected = without_spark(prompt.folder, f'scan "parts"\n{statement}').stderr
    message = " ".join(expected.split("error: ")[1].split("-->")[0].split())
    assert ".parquet" in message
    assert message in " ".join(prompt.run(statement).split())


def test_a_binary_that_cannot_run_is_named(prompt: Prompt) -> None:
    with in_place_of_workers(prompt.executors(), "for another kind of machine"):
        output = prompt.run(FIT)
    assert "rgs cannot run on the executor" in output
    assert "Exec format error" in output


def test_ctrl_c_kills_the_tasks_and_spares_the_application(prompt: Prompt, tmp_path: Path) -> None:
    application = prompt.application()
    note = tmp_path / "note"
    with in_place_of_workers(prompt.executors(), stalling(note)):
        prompt.type(FIT)
        assert eventually(lambda: note.exists() and note.read_text()) == "1\n"
        stalled = eventually(lambda: [it for it in prompt.descendants("cat") if it.name() == "cat"])
        prompt.terminal.sendintr()
        assert "interrupted" in prompt.output()
        eventually(lambda: not any(map(is_alive, stalled)), SECONDS_TO_KILL_A_TASK)
    assert values_in(prompt.run(FIT)) == local_answer(prompt.folder, FIT)
    assert prompt.application() == application


def test_an_executor_that_is_killed_in_mid_fit_changes_nothing(prompt: Prompt, tmp_path: Path) -> None:
    executor = prompt.executors()[0]
    note = tmp_path / "note"
    with in_place_of_workers([executor], stalling(note)):
        prompt.type(FIT)
        eventually(note.exists)
        executor.kill()
        assert values_in(prompt.output()) == local_answer(prompt.folder, FIT)


def test_a_dead_application_is_replaced_and_none_outlives_rgs(prompt: Prompt) -> None:
    started = prompt.descendants()
    prompt.application().kill()
    output = prompt.run(FIT)
    assert f"the Spark application on {MASTER} has ended" in output
    assert "SIGKILL" in output

    assert values_in(prompt.run(FIT)) == local_answer(prompt.folder, FIT)
    assert prompt.executors()
    started += prompt.descendants()
    private_folder = Path(prompt.application().cmdline()[-1])
    assert (private_folder / "rgs-worker").exists()
    prompt.process.kill()
    eventually(lambda: not any(map(is_alive, started)))
    assert not private_folder.exists()
