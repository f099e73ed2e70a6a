"""Prints the name and best time of a workload's fastest peer: peers.py WORKLOAD FILE

It needs scikit-learn, polars, pyarrow, pyfixest and lightgbm, and on the PATH gretlcli and Rscript, with the
packages that R_WORK names and data.table.
"""
from __future__ import annotations

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np
import polars as pl
from sklearn import ensemble, feature_selection, linear_model, model_selection, neighbors, preprocessing, svm, tree


class RWork(NamedTuple):
    package: str
    call: str


SMOOTHS = " + ".join(f"s(x{j}, bs='cr')" for j in range(1, 5))
ABSORB_FACTOR = RWork("fixest", "se(feols(y ~ x1 + x2 + x3 + x4 + x5 | g, d, vcov='iid', nthreads=2))")
R_WORK = {
    "factor": ABSORB_FACTOR,
    "levels": ABSORB_FACTOR,
    "lasso_flat": RWork("glmnet", "cv.glmnet(x, y, foldid=seq_along(y) %% 10 + 1)"),
    "select_flat": RWork("leaps", "regsubsets(x, y, nvmax=5, method='forward')"),
    "subsets": RWork("leaps", "summary(regsubsets(x, y, nvmax=30))"),
    "effects": RWork("marginaleffects", "avg_slopes(glm(y ~ ., binomial, d))"),
    "lasso_logit": RWork("glmnet", "cv.glmnet(x, y, family='binomial', foldid=seq_along(y) %% 10 + 1)"),
    "quantreg": RWork("quantreg", "rq.fit(cbind(1, x), y, 0.75, method='pfn')"),
    "gam": RWork("mgcv", f"bam(y ~ {SMOOTHS}, data=d, discrete=TRUE, nthreads=2)"),
    "mixed": RWork("lme4", "lmer(y ~ x1 + x2 + x3 + (x1 | g) + (1 | h), d, control=lmerControl(calc.derivs=FALSE))"),
}


def best_time(work: Callable[[], object]) -> float:
    times: list[float] = []
    while len(times) < 3 and sum(times) < 10:
        began = time.perf_counter()
        work()
        times.append(time.perf_counter() - began)
    return min(times)


def run(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def read_arrays(file: str) -> tuple[np.ndarray, np.ndarray]:
    table = pl.read_csv(file)
    y = table.drop_in_place("y").to_numpy()
    return table.to_numpy(order="c"), y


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


def within_groups(file: str) -> float:
    table = pl.read_csv(file)
    centred, lagged = pl.col.x1 - pl.col.x1.mean().over("id"), pl.col.x2.shift().over("id")
    return best_time(lambda: table.with_columns(z=centred, l=lagged))


def absorb_movers(file: str) -> float:
    import pyfixest

    table = pl.read_csv(file).to_pandas()
    formula = "y ~ x1 + x2 + x3 | id + firm + year"
    return best_time(lambda: pyfixest.feols(formula, table, vcov={"CRV1": "id"}, demeaner=pyfixest.LsmrDemeaner()))


def lightgbm(file: str) -> float:
    import lightgbm

    x, y = read_arrays(file)
    return best_time(lambda: lightgbm.train({"verbose": -1}, lightgbm.Dataset(x, y), 200))


def in_r(work: RWork, file: str) -> float:
    code = (f"suppressMessages(library({work.package})); d = as.data.frame(data.table::fread(commandArgs(TRUE)));"
            "x = as.matrix(d[grep('^x', names(d))]); y = d$y; times = c();"
            f"while (length(times) < 3 && sum(times) < 10) times = c(times, system.time({work.call})[['elapsed']]);"
            "cat(min(times))")
    # Some packages print as they go.
    return float(run("Rscript", "-e", code, file).split()[-1])


def scikit_learn(workload: str, file: str) -> float:
    x, y = read_arrays(file)
    scaled = preprocessing.scale(x)
    folds = model_selection.PredefinedSplit(np.arange(1, len(y) + 1) % 10)
    line = linear_model.LinearRegression()
    forward = feature_selection.SequentialFeatureSelector(line, tol=1e-3, cv=folds, scoring="neg_mean_squared_error")
    forest = ensemble.RandomForestRegressor(100, max_features=3, min_samples_leaf=5, oob_score=True, n_jobs=-1)
    work: dict[str, Callable[[], object]] = {
        "tall": lambda: line.fit(x, y),
        "wide": lambda: line.fit(x, y),
        "lasso": lambda: linear_model.LassoCV(cv=folds, n_jobs=-1).fit(scaled, y),
        "select": lambda: forward.fit(x, y),
        "svr": lambda: svm.SVR(gamma="auto", cache_size=1000).fit(scaled, y).score(scaled, y),
        "knn": lambda: neighbors.KNeighborsRegressor(10, n_jobs=-1).fit(scaled, y).score(scaled, y),
        "tree": lambda: tree.DecisionTreeRegressor(max_depth=12, min_samples_leaf=5).fit(x, y).score(x, y),
        "logit": lambda: linear_model.LogisticRegression(C=np.inf, solver="newton-cholesky", tol=1e-8).fit(x, y),
        "forest": lambda: forest.fit(x, y),
    }
    return best_time(work[workload])


def main(workload: str, file: str) -> None:
    others: dict[str, tuple[str, Callable[[str], float]]] = {
        "start": ("gretl", gretl),
        "csv": ("polars with numpy", read_and_solve),
        "groups": ("polars", within_groups),
        "absorb": ("pyfixest", absorb_movers),
        "boost": ("LightGBM", lightgbm),
    }
    if workload in others:
        name, measure = others[workload]
        print(name, measure(file), sep="\t")
    elif workload in R_WORK:
        print(R_WORK[workload].package, in_r(R_WORK[workload], file), sep="\t")
    elif workload in ("tall", "wide", "lasso", "select", "svr", "knn", "tree", "logit", "forest"):
        print("scikit-learn", scikit_learn(workload, file), sep="\t")


if __name__ == "__main__":
    main(*sys.argv[1:])
