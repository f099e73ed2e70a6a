//! From a call to a fitted model.

use super::convert::{count_from, share};
use crate::error::Result;
use crate::estimators::ols::{Errors, Ols, Weights};
use crate::formula::Formula;
use crate::model::{Estimator, Spec, Value};
use crate::session::Call;
use crate::table::{Rows, Table};

/// Fits the call's formula with the estimator that `settings` reads from its options.
pub fn estimate<E: Estimator>(
    call: &mut Call,
    settings: impl FnOnce(&mut Call, &Table) -> Result<E>,
) -> Result<Value> {
    let (formula, table) = call.formula()?;
    let estimator = settings(call, &table)?;
    fit(call, formula, &table, estimator)
}

/// Fits on the whole table.
pub fn fit(
    call: &Call,
    formula: Formula,
    table: &Table,
    estimator: impl Estimator,
) -> Result<Value> {
    call.require_all_read()?;
    let model = Spec::new(formula, estimator).fit(&Rows::all(table))?;
    Ok(Value::Model(model))
}

/// Reads those options of `ols` that the command declares.
pub fn ols_settings(call: &mut Call, table: &Table) -> Result<Ols> {
    let weights = weights(call, table)?;
    let errors = errors(call, table)?;
    let frequencies = call.variable("freq", table)?;
    let level = call.optional("level", share)?;
    Ok(Ols {
        weights,
        frequencies,
        errors,
        level: level.unwrap_or(Ols::default().level),
    })
}

fn weights(call: &mut Call, table: &Table) -> Result<Option<Weights>> {
    let Some(expr) = call.given("variance") else {
        return Ok(call.variable("weights", table)?.map(Weights::Given));
    };
    call.forbid(&["weights"], "beside variance=, which estimates them")?;
    let variance = call.formula_from(expr, table, None)?;
    if variance.response.is_some() {
        return Err(error!("variance= takes terms only"; "write variance = ~ x").at(&expr.span));
    }
    Ok(Some(Weights::Estimated(variance)))
}

/// What `se=` can ask for.
#[derive(Clone, Copy)]
enum ErrorsChoice {
    Classic,
    Robust(u8),
    Hac,
}

fn errors(call: &mut Call, table: &Table) -> Result<Errors> {
    let clusters = call.variable("cluster", table)?;
    let meanings = [
        ("classic", ErrorsChoice::Classic),
        ("hc0", ErrorsChoice::Robust(0)),
        ("hc1", ErrorsChoice::Robust(1)),
        ("hc2", ErrorsChoice::Robust(2)),
        ("hc3", ErrorsChoice::Robust(3)),
        ("hac", ErrorsChoice::Hac),
    ];
    let errors = match (clusters, call.choose_optional("se", &meanings)?) {
        (Some(clusters), _) => {
            call.forbid(&["se"], "beside cluster=")?;
            Errors::Cluster(clusters)
        }
        (None, Some(ErrorsChoice::Hac)) => Errors::Hac {
            lags: call.optional("lags", count_from(0))?,
            order: call.variable("order", table)?,
        },
        (None, Some(ErrorsChoice::Robust(variant))) => Errors::Robust(variant),
        (None, Some(ErrorsChoice::Classic) | None) => Errors::Classic,
    };
    if !matches!(errors, Errors::Hac { .. }) {
        call.forbid(&["lags", "order"], "without se=hac")?;
    }
    Ok(errors)
}
