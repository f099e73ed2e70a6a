"""Writes from_python.tsv: statements for rgs, each with the value that statsmodels or scikit-learn gives."""
import json
from pathlib import Path

import numpy as np
import pandas as pd
import sklearn
import statsmodels.api as sm
import statsmodels.formula.api as smf
from scipy import stats
from sklearn import decomposition, linear_model, model_selection, neighbors, pipeline, preprocessing, svm, tree
from statsmodels.stats import outliers_influence, stattools

HERE = Path(__file__).parent
auto, credit = (pd.read_csv(HERE / f"../../datasets/{name}.csv") for name in ("auto", "credit"))
lines = [f"# From statsmodels {sm.__version__} and scikit-learn {sklearn.__version__}, by from_python.py"]


def case(script: str, value: object, tolerance: float = 1e-8) -> None:
    lines.append(f"{script}\t{tolerance:g}\t{json.dumps([float(f'{number:.13g}') for number in np.ravel(value)])}")


def autocorrelation_t(e):
    """Of the mean product of neighbours, with White's variance, or the classic one if that is larger."""
    products = e[1:] * e[:-1]
    variance = max(np.sum(products**2), len(products) * np.mean(e**2) ** 2)
    return products.sum() / np.sqrt(variance - products.sum() ** 2 / len(e))


def fan_and_bow_tie(x):
    centred = (x - x.mean()) / (2 * np.abs(x - x.mean()).mean())
    bounded = np.asarray(centred / np.hypot(1, centred))
    return bounded, (bounded - bounded.mean()) ** 2


def glejser_t(fit, x):
    """With Im's (2000) term, and Wilson and Hilferty's cube root in the long tail."""
    r = fit.get_influence().resid_studentized_internal
    sizes = np.abs(r) - np.mean(np.sign(r)) * r
    t = sm.OLS(sizes, sm.add_constant(x)).fit().tvalues[1]
    skew = stats.skew(sizes) * stats.skew(x) / np.sqrt(len(x))
    if t * skew <= 0:
        return t
    return np.sign(t) * min(abs(t), abs(6 / skew * (np.cbrt(1 + skew * t / 2) - 1) + skew / 6))


m = smf.ols("mpg ~ weight + year + horsepower", auto).fit()
plain = "load auto; m = mpg ~ weight + year + horsepower;"
case(f"{plain} [m.aic, m.bic, m.cond, m.durbin_watson]", [m.aic, m.bic, m.condition_number, stattools.durbin_watson(m.resid)])
case(f"{plain} [m.jarque_bera, m.jarque_bera_p, m.skew, m.kurtosis, m.omnibus, m.omnibus_p]", [*stattools.jarque_bera(m.resid), *stattools.omni_normtest(m.resid)])
case(f"{plain} vif(m).vif", [outliers_influence.variance_inflation_factor(m.model.exog, j) for j in (1, 2, 3)])
# check finds the interaction, and tests the errors of the model that it advises.
interaction = smf.ols("mpg ~ weight * horsepower + year", auto).fit(cov_type="HC2").tvalues["weight:horsepower"]
advised = smf.ols("np.log(mpg) ~ weight * horsepower + I(year - 76) + I((year - 76)**2) + I((year - 76)**3)", auto).fit()
glejser = [glejser_t(advised, x) for axis in (auto.weight, auto.horsepower, auto.year, advised.fittedvalues) for x in fan_and_bow_tie(axis)]
case(f"{plain} check(m).tests.statistic[[1, 4, 5]]", [interaction**2, autocorrelation_t(advised.resid.to_numpy()), max(glejser, key=abs)], 1e-7)
for formula, own in [("mpg ~ weight + horsepower",) * 2, ("mpg ~ C(year) + weight", "mpg ~ C(year) + weight")]:
    model = smf.wls(formula, auto, weights=1 / auto.displacement)
    robust = {f"se=hc{k}": {"cov_type": f"HC{k}"} for k in range(4)}
    robust["se=hac, lags=5"] = {"cov_type": "HAC", "cov_kwds": {"maxlags": 5}}
    robust["cluster=acceleration"] = {"cov_type": "cluster", "cov_kwds": {"groups": pd.factorize(auto.acceleration)[0]}}
    for option, how in robust.items():
        fit = model.fit(use_t=True, **how)
        case(f'load auto; m = ols {own}, weights=1 / displacement, {option}; c = m.coef["weight"]; [c.se, c.p, c.upper, m.f, test(m, 1000 * weight == -6).f]',
             [fit.bse.weight, fit.pvalues.weight, fit.conf_int().loc["weight", 1], np.squeeze(fit.fvalue), fit.f_test("1000 * weight = -6").fvalue], 1e-7)
fit = smf.ols("Balance ~ Income * Student + Ethnicity", credit).fit()
case("load credit; anova(Balance ~ Income * Student + Ethnicity).ss[[1, 2, 3, 4]]", sm.stats.anova_lm(fit, typ=2).sum_sq[["Income", "Student", "Ethnicity", "Income:Student"]])
fit = smf.rlm("mpg ~ weight + year", auto).fit(tol=1e-13, maxiter=500)
case("load auto; m = huber mpg ~ weight + year; [m.coef.estimate, m.coef.se, m.scale]", [*fit.params, *fit.bse, fit.scale], 1e-6)

columns = ["Income", "Rating", "Age"]
x, y, terms = credit[columns], credit.Balance, "Balance ~ " + " + ".join(columns)
folds = model_selection.PredefinedSplit((np.arange(len(y)) + 1) % 5)
for call, estimator, tolerance in [
    (f"ridge({terms}, lambda=30)", [linear_model.Ridge(30)], 1e-8),
    (f"lasso({terms}, sklearn_alpha=20)", [linear_model.Lasso(20, tol=1e-14, max_iter=10**6)], 1e-8),
    (f"enet({terms}, sklearn_alpha=2, mix=0.8)", [linear_model.ElasticNet(2, l1_ratio=0.8, tol=1e-14, max_iter=10**6)], 1e-8),
    (f"pcr({terms}, components=2)", [decomposition.PCA(2), linear_model.LinearRegression()], 1e-8),
    (f"knn({terms}, k=7)", [neighbors.KNeighborsRegressor(7)], 1e-8),
    (f"svr({terms}, C=300, epsilon=40)", [svm.SVR(C=300, epsilon=40, gamma=1 / 3, tol=1e-8)], 1e-5),
    (f"svr({terms}, kernel=poly, C=20, epsilon=40)", [svm.SVR(kernel="poly", coef0=1, C=20, epsilon=40, gamma=1 / 3, tol=1e-8)], 1e-5),
]:
    steps = pipeline.make_pipeline(preprocessing.StandardScaler(), *estimator)
    held_out = model_selection.cross_val_predict(steps, x, y, cv=folds)
    case(f"load credit; m = {call}; [m.fitted[[1, 2, 3]], cv(m, folds=row() % 5).mse]", [*steps.fit(x, y).predict(x)[:3], np.mean((held_out - y) ** 2)], tolerance)
for cost in (0, 100, 2000):
    fit = tree.DecisionTreeRegressor(min_samples_leaf=8, ccp_alpha=cost, random_state=0).fit(x, y)
    case(f"load credit; m = tree {terms}, min_leaf=8, prune={cost}; [m.leaves, score(m).mse]", [fit.get_n_leaves(), np.mean((fit.predict(x) - y) ** 2)])
weights = credit.Cards / 2
fit = tree.DecisionTreeRegressor(min_samples_leaf=8, ccp_alpha=100, random_state=0).fit(x, y, weights)
case(f"load credit; m = tree {terms}, min_leaf=8, prune=100, weights=Cards / 2; [m.leaves, score(m).mse]", [fit.get_n_leaves(), np.mean((fit.predict(x) - y) ** 2)])
standardised = preprocessing.scale(x)
fit = svm.SVR(C=300, epsilon=40, gamma=1 / 3, tol=1e-8).fit(standardised, y, weights)
case(f"load credit; svr({terms}, C=300, epsilon=40, weights=Cards / 2).fitted[[1, 2, 3]]", fit.predict(standardised)[:3], 1e-5)
(HERE / "from_python.tsv").write_text("\n".join(lines) + "\n")
