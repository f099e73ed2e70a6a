"""Prints the name and best time of a workload's fastest peer: peers.py WORKLOAD FILE

It needs scikit-learn, polars, pyarrow and pyfixest, and gretlcli and Rscript (with leaps) on the PATH.
"""
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import polars as pl
from sklearn import feature_selection, linear_model, model_selection, neighbors, preprocessing, svm, tree


def best_time(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 10:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def gretl(file: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "fit.inp")
        script.write_text(f'open "{file}" --quiet\nboth = TV * Radio\nbend = Newspaper^2\n'
                          "ols Sales const TV Radio both Newspaper bend\n")
        return best_time(lambda: run("gretlcli", "--batch", str(script)))


def read_and_solve(file: str) -> float:
    code = ("import sys, numpy, polars; table = polars.read_csv(sys.argv[1]); y = table.drop_in_place('y');"
            "numpy.linalg.lstsq(table.with_columns(constant=1.0).to_numpy(), y.to_numpy())")
    return best_time(lambda: run(sys.executable, "-c", code, file))


def absorb_factor(file: str) -> float:
    import pyfixest

    table = pl.read_csv(file).to_pandas()
    return best_time(lambda: pyfixest.feols("y ~ x1 + x2 + x3 + x4 + x5 | g", table, vcov="iid"))


def leaps(file: str) -> float:
    code = ("library(leaps); table = as.matrix(read.csv(commandArgs(TRUE))); x = table[, -31]; y = table[, 31];"
            "cat(min(replicate(3, system.time(summary(regsubsets(x, y, nvmax=30)))[['elapsed']])))")
    return float(run("Rscript", "-e", code, file))


def scikit_learn(workload: str, file: str) -> float:
    table = pl.read_csv(file)
    y = table.drop_in_place("y").to_numpy()
    x = table.to_numpy(order="c")
    scaled = preprocessing.scale(x)
    folds = model_selection.PredefinedSplit(np.arange(1, len(y) + 1) % 10)
    line = linear_model.LinearRegression()
    forward = feature_selection.SequentialFeatureSelector(line, tol=1e-3, cv=folds, scoring="neg_mean_squared_error")
    work: dict[str, Callable[[], object]] = {
        "tall": lambda: line.fit(x, y),
        "wide": lambda: line.fit(x, y),
        "lasso": lambda: linear_model.LassoCV(cv=folds, n_jobs=-1).fit(scaled, y),
        "select": lambda: forward.fit(x, y),
        "svr": lambda: svm.SVR(gamma="auto", cache_size=1000).fit(scaled, y).score(scaled, y),
        "knn": lambda: neighbors.KNeighborsRegressor(10, n_jobs=-1).fit(scaled, y).score(scaled, y),
        "tree": lambda: tree.DecisionTreeRegressor(max_depth=12, min_samples_leaf=5).fit(x, y).score(x, y),
    }
    return best_time(work[workload])


def main(workload: str, file: str) -> None:
    others: dict[str, tuple[str, Callable[[str], float]]] = {
        "start": ("gretl", gretl),
        "csv": ("polars with numpy", read_and_solve),
        "factor": ("pyfixest", absorb_factor),
        "subsets": ("leaps", leaps),
    }
    if workload in others:
        name, measure = others[workload]
        print(name, measure(file), sep="\t")
    elif workload in ("tall", "wide", "lasso", "select", "svr", "knn", "tree"):
        print("scikit-learn", scikit_learn(workload, file), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
