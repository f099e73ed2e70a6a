//! A test of each of some nested models against the next smaller.

use super::deviance::{
    PearsonDispersion, add_deviance_test, deviance, errors_note, has_sandwich, rank,
    require_likelihood, variation,
};
use super::nesting::is_nested;
use super::table::{AnovaRow, AnovaTable, Subject, Untested};
use crate::analysis::applicability::mismatch;
use crate::analysis::compare::field;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, NotEstimable, SumsOfSquares};
use crate::numeric::distributions::f_tail;
use std::sync::Arc;

pub fn test_nested(mut models: Vec<Arc<Fit>>, context: &Context) -> Result<AnovaTable> {
    for fit in &models {
        require_likelihood(fit)?;
    }
    models.sort_by(|a, b| rank(a).total_cmp(&rank(b)));
    for pair in models.windows(2) {
        require_nested(&pair[0], &pair[1], context)?;
    }
    for fit in models.iter().rev() {
        require_classic_errors(fit)?;
    }
    let largest = &models[models.len() - 1];
    for fit in &models {
        require_dispersion_honoured(fit, largest)?;
    }
    let sums = largest.details.sums_of_squares();
    let mut rows = untested_rows(&models, context)?;
    for row in &mut rows[1..] {
        match sums {
            Some(sums) => add_f_test(row, sums),
            None => add_deviance_test(row, largest),
        }
    }
    let caveat = models.iter().find_map(|fit| fit.selection_caveat());
    let of_theta = largest.family().distribution.theta().map(|_| {
        "Each model has its own theta, so a test is of twice the gain in log-likelihood.".to_owned()
    });
    let notes = [errors_note(largest), of_theta, caveat];
    Ok(AnovaTable {
        subject: Subject::NestedModels,
        variation: variation(largest),
        rows,
        notes: notes.into_iter().flatten().collect(),
    })
}

/// What each model leaves, and what it gains on the one before.
fn untested_rows(models: &[Arc<Fit>], context: &Context) -> Result<Vec<AnovaRow>> {
    let mut rows: Vec<AnovaRow> = Vec::new();
    let mut previous_misfit = f64::NAN;
    for fit in models {
        let misfit = misfit(fit, context)?;
        let mut row = AnovaRow::blank(&fit.formula().text);
        row.df_resid = fit.statistics.n - rank(fit);
        row.resid_deviance = deviance(fit)?;
        if let Some(previous) = rows.last() {
            // Fractional frequencies leave rounding in the difference.
            row.df = (previous.df_resid - row.df_resid).round();
            row.deviance = (previous_misfit - misfit).max(0.0);
        }
        previous_misfit = misfit;
        rows.push(row);
    }
    Ok(rows)
}

/// The deviance, unless θ gives each model's a scale of its own.
fn misfit(fit: &Fit, context: &Context) -> Result<f64> {
    match fit.family().distribution.theta() {
        Some(_) => Ok(-2.0 * field(fit, "loglik", context)?),
        None => deviance(fit),
    }
}

fn add_f_test(row: &mut AnovaRow, largest: &SumsOfSquares) {
    let obstacle = (!largest.can_test()).then_some(NotEstimable::NoResiduals);
    row.untested = Untested::of(row.df, obstacle);
    if row.untested.is_none() {
        row.mean_square = row.deviance / row.df;
        row.f = row.mean_square / largest.variance();
        row.p = f_tail(row.f, row.df, largest.df_resid());
    }
}

fn require_classic_errors(fit: &Fit) -> Result<()> {
    if !has_sandwich(fit) {
        return Ok(());
    }
    let test = match fit.details.sums_of_squares() {
        Some(_) => "F",
        None => "likelihood-ratio",
    };
    let kind = match fit.spec.roles.cluster {
        Some(_) => "clustered",
        None => "robust",
    };
    refuse!("this {test} test assumes classic errors, and {} has {kind} ones", fit.formula().text;
        "use anova m, or test m, a == 0, b == 0, which take its errors")
}

fn require_dispersion_honoured(fit: &Fit, largest: &Fit) -> Result<()> {
    if PearsonDispersion::of(fit).is_some() && PearsonDispersion::of(largest).is_none() {
        refuse!("{} has se=quasi, but the tests go by the largest model, {}, which does not",
            fit.formula().text, largest.formula().text;
            "give se=quasi to all the models, or to none");
    }
    Ok(())
}

/// The option, if any, that is what keeps two fits' samples from being the same.
fn differing_option(first: &Fit, second: &Fit, context: &Context) -> Result<Option<&'static str>> {
    let (a, b) = (first.likeness(context)?, second.likeness(context)?);
    // A weight or a frequency of zero takes its row out.
    let may_share_rows = a.responses == b.responses
        || first.statistics.dropped.weightless != second.statistics.dropped.weightless;
    let has_frequencies = [first, second]
        .iter()
        .any(|fit| fit.spec.roles.freq.is_some());
    Ok(if !may_share_rows {
        None
    } else if has_frequencies && a.frequencies != b.frequencies {
        Some("freq")
    } else if a.precisions != b.precisions {
        Some("weights")
    } else {
        None
    })
}

fn require_nested(smaller: &Fit, larger: &Fit, context: &Context) -> Result<()> {
    let [first, second] = [smaller, larger].map(|fit| fit.spec.family());
    if first != second {
        refuse!("the models have {} and {}, so no test can compare them",
            first.options(), second.options();
            "give both the same; or use compare, or compare …, folds=10");
    }
    if let Some(reason) = mismatch(smaller, larger, context)? {
        let remedy = match differing_option(smaller, larger, context)? {
            Some(option) => format!("give both the same {option}="),
            None => "fit both on the same rows and response, after dropna if need be".into(),
        };
        refuse!("the models {reason}, so no test can compare them";
            "{remedy}; or use compare …, folds=10");
    }
    if !is_nested(smaller, larger, context)? {
        refuse!("the models are not nested: {} is no special case of {}",
            smaller.formula().text, larger.formula().text;
            "compare …, folds=10 ranks any models");
    }
    Ok(())
}
