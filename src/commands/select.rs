//! The options of `select`, and which of them go together.

use super::convert::{count_from, share};
use super::params::{forbid_validation, validation};
use crate::error::Result;
use crate::estimators::select::{Criterion, Hierarchy, Method, Select};
use crate::session::Call;
use crate::table::Table;

pub fn select(call: &mut Call, table: &Table) -> Result<Select> {
    let method = method(call)?;
    let criterion = criterion(call)?;
    let hierarchies = [
        ("strong", Hierarchy::Strong),
        ("weak", Hierarchy::Weak),
        ("none", Hierarchy::None),
    ];
    let hierarchy = call.choose("hierarchy", &hierarchies)?;
    forbid_unused(call, method, criterion)?;
    Ok(Select {
        method,
        criterion,
        hierarchy,
        validation: validation(call, table)?,
        holdout: call.optional_table("holdout")?,
        size: call.optional("size", count_from(0))?,
        takes_shortcuts: true,
    })
}

fn method(call: &mut Call) -> Result<Method> {
    let meanings = [
        ("forward", Method::Forward),
        ("backward", Method::Backward),
        ("both", Method::Both),
        ("best", Method::Best),
        ("corr", Method::Correlation(f64::NAN)),
    ];
    let mut method = call.choose("method", &meanings)?;
    if let Method::Correlation(threshold) = &mut method {
        *threshold = call.get("threshold", share)?;
    }
    Ok(method)
}

fn criterion(call: &mut Call) -> Result<Criterion> {
    let meanings = [
        ("cv", Criterion::CrossValidation),
        ("aic", Criterion::Aic),
        ("bic", Criterion::Bic),
        ("cp", Criterion::Cp),
        ("adj_r2", Criterion::AdjustedR2),
        ("p", Criterion::P(f64::NAN)),
    ];
    let mut criterion = call.choose("by", &meanings)?;
    if let Criterion::P(alpha) = &mut criterion {
        *alpha = call.get("alpha", share)?;
    }
    Ok(criterion)
}

fn forbid_unused(call: &Call, method: Method, criterion: Criterion) -> Result<()> {
    if matches!(method, Method::Correlation(_)) {
        let unused = ["by", "folds", "seed", "rule", "holdout"];
        call.forbid(&unused, "with method=corr")?;
    } else {
        call.forbid(&["threshold"], "without method=corr")?;
    }
    if criterion != Criterion::CrossValidation {
        call.forbid(&["folds", "seed", "rule", "holdout"], "without by=cv")?;
    }
    if !matches!(criterion, Criterion::P(_)) {
        call.forbid(&["alpha"], "without by=p")?;
    }
    if call.has("holdout") {
        // One table gives no standard error, so both rules would choose alike.
        forbid_validation(call, "beside holdout=")?;
    }
    if call.has("size") {
        call.forbid(&["rule"], "beside size=")?;
        // The search then walks to the end, and only a step back still asks for a p-value.
        if method != Method::Both {
            call.forbid(&["alpha"], "beside size=")?;
        }
    }
    Ok(())
}
