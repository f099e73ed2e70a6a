"""One prompt for all the tests, with the `rgs` and the `spark-submit` on PATH. Spark stays on loopback."""

import os
import shutil
import subprocess
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from prompt import MASTER, TIMEOUT, Prompt, eventually

# The binary, the data and the temporary files are all in a folder of this name.
AWKWARD = """it's "odd", #1 $HOME 100%"""
CONFIGURATION = """
spark.ui.enabled false
spark.driver.host 127.0.0.1
spark.files {own_file}
"""
PARTS = 5
ROWS_IN_A_PART = 80


@pytest.fixture(scope="session")
def folder(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """With the credit data in `parts`."""
    folder = tmp_path_factory.mktemp("spark") / AWKWARD
    (folder / "parts").mkdir(parents=True)
    script = ["load credit"]
    for part in range(PARTS):
        rows = f"row() > {part * ROWS_IN_A_PART} and row() <= {(part + 1) * ROWS_IN_A_PART}"
        script.append(f'save filter({rows}), "parts/{part}, #{part}.parquet"')
    subprocess.run(["rgs", "-e", "\n".join(script)], cwd=folder, check=True)
    return folder


@pytest.fixture(scope="session")
def prompt(folder: Path, tmp_path_factory: pytest.TempPathFactory) -> Iterator[Prompt]:
    """With both executors at work."""
    settings = tmp_path_factory.mktemp("settings")
    (settings / "own.txt").write_text("the user's own file")
    (settings / "spark-defaults.conf").write_text(CONFIGURATION.format(own_file=settings / "own.txt"))
    environment = {
        **os.environ,
        "RGS_HOME": str(settings),
        "RGS_OFFLINE": "1",
        "RGS_SPARK_WAIT": str(TIMEOUT),
        "SPARK_CONF_DIR": str(settings),
        "SPARK_LOCAL_IP": "127.0.0.1",
        "TMPDIR": str(folder),
    }
    prompt = Prompt(Path(shutil.copy(str(shutil.which("rgs")), folder)), folder, environment)

    def uses_both_executors() -> bool:
        assert "error" not in (output := prompt.run("mean(Balance)")), output
        return len(prompt.executors()) == 2

    try:
        assert f"on Spark at {MASTER}" in (output := prompt.run(f'scan "parts", spark="{MASTER}"')), output
        eventually(uses_both_executors)
        yield prompt
    finally:
        with suppress(psutil.NoSuchProcess):
            started = prompt.descendants()
            prompt.process.terminate()
            psutil.wait_procs(started, timeout=TIMEOUT)
        prompt.remove_work_folders()
