"""The lessons as notebooks, run by nbclient as "Restart and run all" would."""

import json
import re
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from nbformat import NotebookNode

from driver import Kernel

SCRIPTS = Path(__file__).parents[2] / "scripts"
LESSONS = sorted(path.stem for path in SCRIPTS.glob("*.rgs"))
# After a right answer: other data, other random numbers, another last model, and then an error.
MISCHIEF = "\nload portfolio\nseed 99\ndigits 2\nY ~ X\nno_such_name"


def rgs(*arguments: str, folder: Path | None = None) -> str:
    command = ["rgs", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout


def written(lesson: str, folder: Path | None = None) -> NotebookNode:
    text = rgs("lesson", lesson, "--notebook", "-o", "-", folder=folder)
    # Before nbformat reads it, which would mend a missing or repeated id.
    stored = json.loads(text)
    ids = [cell["id"] for cell in stored["cells"]]
    assert len(set(ids)) == len(ids)
    nbformat.validate(stored, version=4, version_minor=5)
    return nbformat.reads(text, as_version=4)


def run_all(notebook: NotebookNode, folder: Path) -> NotebookNode:
    return NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()


def cells(notebook: NotebookNode, id_pattern: str) -> list[NotebookNode]:
    return [cell for cell in notebook.cells if cell.cell_type == "code" and re.fullmatch(id_pattern, cell.id)]


def shown(cell: NotebookNode) -> str:
    """As one line of plain text, without the empty display that a progress bar leaves or the receipt of `resume`."""
    texts = (output.get("text") or output["data"]["text/plain"] for output in cell.outputs)
    return " ".join(re.sub(r"put back the lesson's .*", "", "\n".join(texts)).split())


def solutions(lesson: str, count: int) -> list[str]:
    script = "".join(f'solution {number + 1}, of="{lesson}"\n' for number in range(count))
    return [json.loads(line) for line in rgs("--json", "-e", script).splitlines()]


def exercises_in(lesson: str) -> int:
    return (SCRIPTS / f"{lesson}.rgs").read_text(encoding="utf-8").count("\nexercise ")


def verdicts(notebook: NotebookNode, verdict: str) -> int:
    return sum(f": {verdict}" in shown(cell) for cell in cells(notebook, ".*-done"))


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_alike_with_and_without_answers(lesson: str, tmp_path: Path) -> None:
    blank = run_all(written(lesson), tmp_path)
    assert verdicts(blank, "not yet") == exercises_in(lesson)

    answered = written(lesson)
    assert not any(re.search(r"^\s*(assert|solution|hint) ", cell.source, re.MULTILINE) for cell in answered.cells)
    answers = cells(answered, ".*-answer")
    for cell, solution in zip(answers, solutions(lesson, len(answers)), strict=True):
        cell.source = solution + MISCHIEF
    run_all(answered, tmp_path)
    assert verdicts(answered, "right") == exercises_in(lesson)
    results = [shown(cell) for cell in cells(blank, "part-.*")]
    assert any(results)
    assert [shown(cell) for cell in cells(answered, "part-.*")] == results

    if answers:
        nbformat.write(answered, tmp_path / "ann.ipynb")
        marks = rgs("mark", lesson, "ann.ipynb", "--timeout", "300", folder=tmp_path)
        assert marks.split()[-1] == f"ann.ipynb,{'1,' * len(answers)}{len(answers)}"


def test_prose_quotes_the_data_that_the_student_has(tmp_path: Path) -> None:
    (tmp_path / "sheet.rgs").write_text('load "d.csv"\n#\' The total is {sum(x)}.\n')
    (tmp_path / "d.csv").write_text("x\n1\n2\n")
    notebook = written("sheet.rgs", tmp_path)
    (tmp_path / "d.csv").write_text("x\n30\n40\n")
    assert shown(run_all(notebook, tmp_path).cells[-1]) == "The total is 70."


def test_a_fresh_kernel_can_start_at_any_exercise(kernel: Kernel) -> None:
    notebook = written("basics")
    starts, dones = cells(notebook, ".*-start"), cells(notebook, ".*-done")
    assert len(starts) == len(dones) == exercises_in("basics") > 0
    for index, solution in reversed(list(enumerate(solutions("basics", len(starts))))):
        assert f"hint {index + 1}" in kernel.text(starts[index].source)
        assert f"for exercise {index + 1}" in kernel.text("hint")
        kernel.text(solution)
        assert f"Exercise {index + 1}: right" in kernel.text("done")
    assert all(": right" in kernel.text(cell.source) for cell in dones)
