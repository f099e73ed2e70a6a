"""The lessons as notebooks, run by nbclient as "Restart and run all" would."""

import json
import re
import subprocess
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

LESSONS = sorted(path.stem for path in (Path(__file__).parents[2] / "scripts").glob("*.rgs"))
# After a right answer: other data, other random numbers, another last model, and then an error.
MISCHIEF = "\nload portfolio\nseed 99\ndigits 2\nY ~ X\nno_such_name"


def rgs(*arguments, folder=None):
    command = ["rgs", *arguments]
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, encoding="utf-8").stdout


def written(lesson, folder=None):
    text = rgs("lesson", lesson, "--notebook", "-o", "-", folder=folder)
    # Before nbformat reads it, which would mend a missing or repeated id.
    stored = json.loads(text)
    ids = [cell["id"] for cell in stored["cells"]]
    assert len(set(ids)) == len(ids)
    nbformat.validate(stored, version=4, version_minor=5)
    return nbformat.reads(text, as_version=4)


def run_all(notebook, folder):
    return NotebookClient(notebook, timeout=300, resources={"metadata": {"path": str(folder)}}).execute()


def cells(notebook, id_pattern):
    return [cell for cell in notebook.cells if cell.cell_type == "code" and re.fullmatch(id_pattern, cell.id)]


def shown(cell):
    """As one line of plain text, without the empty display that a progress bar leaves."""
    texts = (output.get("text") or output["data"]["text/plain"] for output in cell.outputs)
    return " ".join(" ".join(texts).split())


def solutions(lesson, count):
    script = "".join(f'solution {number + 1}, of="{lesson}"\n' for number in range(count))
    return [json.loads(line) for line in rgs("--json", "-e", script).splitlines()]


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_runs_alike_with_and_without_answers(lesson, tmp_path):
    blank = run_all(written(lesson), tmp_path)
    assert all(": not yet" in shown(cell) for cell in cells(blank, ".*-done"))

    answered = written(lesson)
    assert not any(re.search(r"^\s*(assert|solution|hint) ", cell.source, re.MULTILINE) for cell in answered.cells)
    answers = cells(answered, ".*-answer")
    for cell, solution in zip(answers, solutions(lesson, len(answers)), strict=True):
        cell.source = solution + MISCHIEF
    run_all(answered, tmp_path)
    assert all(": right" in shown(cell) for cell in cells(answered, ".*-done"))
    assert list(map(shown, cells(answered, "part-.*"))) == list(map(shown, cells(blank, "part-.*")))

    if answers:
        nbformat.write(answered, tmp_path / "ann.ipynb")
        marks = rgs("mark", lesson, "ann.ipynb", "--timeout", "300", folder=tmp_path)
        assert marks.split()[-1] == f"ann.ipynb,{'1,' * len(answers)}{len(answers)}"


def test_prose_quotes_the_data_that_the_student_has(tmp_path):
    (tmp_path / "sheet.rgs").write_text('load "d.csv"\n#\' The total is {sum(x)}.\n')
    (tmp_path / "d.csv").write_text("x\n1\n2\n")
    notebook = written("sheet.rgs", tmp_path)
    (tmp_path / "d.csv").write_text("x\n30\n40\n")
    assert shown(run_all(notebook, tmp_path).cells[-1]) == "The total is 70."


def test_a_fresh_kernel_can_start_at_any_exercise(kernel):
    notebook = written("basics")
    starts, dones = cells(notebook, ".*-start"), cells(notebook, ".*-done")
    for index, solution in reversed(list(enumerate(solutions("basics", len(starts))))):
        assert f"hint {index + 1}" in kernel.text(starts[index].source)
        assert f"for exercise {index + 1}" in kernel.text("hint")
        kernel.text(solution)
        assert f"Exercise {index + 1}: right" in kernel.text("done")
    assert all(": right" in kernel.text(cell.source) for cell in dones)
