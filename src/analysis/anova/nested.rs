//! A test of each of some nested models against the next smaller.

use super::deviance::{deviance, deviance_test, rank};
use super::table::{AnovaRow, AnovaTable, Subject, Variation};
use crate::analysis::applicability::{mismatch, not_applicable};
use crate::error::Result;
use crate::estimators::ols::{Errors, OlsFit};
use crate::model::{Family, Model};
use crate::numeric::distributions::f_tail;
use crate::numeric::linear::Linear;
use crate::numeric::moments::Problem;
use crate::numeric::random::Random;
use crate::numeric::solve::least_squares;
use nalgebra::DVector;
use std::sync::Arc;

/// A vector lies in a span if no more than this share of its length is left over: far above
/// rounding, and far below what a column from outside the span leaves.
const SPAN_TOLERANCE: f64 = 1e-6;

pub fn test_nested(mut models: Vec<Arc<dyn Model>>) -> Result<AnovaTable> {
    for model in &models {
        if model.find::<OlsFit>().is_none() && model.family() == Family::Gaussian {
            return Err(not_applicable(&**model, "anova"));
        }
    }
    models.sort_by(|a, b| rank(&**a).total_cmp(&rank(&**b)));
    for pair in models.windows(2) {
        require_nested(&*pair[0], &*pair[1])?;
    }
    let largest = &*models[models.len() - 1];
    let ols = largest.find::<OlsFit>();
    let n = ols.map_or(largest.training().rows.len() as f64, |fit| fit.n);
    let mut rows = untested_rows(&models, n)?;
    let variation = if let Some(fit) = ols {
        add_f_tests(&mut rows, fit)?;
        Variation::Variance
    } else {
        for row in &mut rows {
            row.p = deviance_test(largest, row.deviance, row.df);
        }
        Variation::Deviance
    };
    Ok(AnovaTable {
        subject: Subject::NestedModels,
        variation,
        rows,
        errors_note: None,
    })
}

/// What each model leaves, and what it gains on the one before.
fn untested_rows(models: &[Arc<dyn Model>], n: f64) -> Result<Vec<AnovaRow>> {
    let mut rows: Vec<AnovaRow> = Vec::new();
    for model in models {
        let mut row = AnovaRow::blank(&model.formula().text);
        row.df_resid = n - rank(&**model);
        row.resid_deviance = match model.find::<OlsFit>() {
            Some(fit) => fit.solution.rss,
            None => deviance(&**model)?,
        };
        if let Some(previous) = rows.last() {
            row.df = previous.df_resid - row.df_resid;
            row.deviance = (previous.resid_deviance - row.resid_deviance).max(0.0);
        }
        rows.push(row);
    }
    Ok(rows)
}

fn add_f_tests(rows: &mut [AnovaRow], largest: &OlsFit) -> Result<()> {
    if !matches!(largest.settings.errors, Errors::Classic) {
        refuse!("this F test assumes classic errors, and the largest model has robust ones";
            "use anova m, or test m, a == 0, b == 0, which take its errors");
    }
    for row in rows {
        if largest.can_test() && row.df > 0.0 {
            row.mean_square = row.deviance / row.df;
            row.f = row.mean_square / largest.rse().powi(2);
        }
        row.p = f_tail(row.f, row.df, largest.df_resid());
    }
    Ok(())
}

fn require_nested(smaller: &dyn Model, larger: &dyn Model) -> Result<()> {
    if let Some(reason) = mismatch(smaller, larger) {
        refuse!("the models {reason}, so no test can compare them";
            "fit both on the same rows and response, after dropna if need be; \
             or use compare …, folds=10");
    }
    if !is_nested(smaller, larger)? {
        refuse!("the models are not nested: {} is no special case of {}",
            smaller.formula().text, larger.formula().text;
            "compare …, folds=10 ranks any models");
    }
    Ok(())
}

/// Whether the larger model can reproduce the smaller. It is enough to try one random mixture of
/// the smaller's columns, and the difference of their offsets.
fn is_nested(smaller: &dyn Model, larger: &dyn Model) -> Result<bool> {
    let Some(solution) = smaller.solution() else {
        return Ok(false);
    };
    let mut random = Random::new(1);
    let weights = &solution.whitener * DVector::from_fn(solution.rank(), |_, _| random.normal());
    let linear = Linear {
        weights: weights.as_slice().to_vec(),
        shift: solution.linear.shift.clone(),
    };
    let mixture = linear.apply(&smaller.training().design()?)?;
    let offset_gap: Vec<f64> = (0..mixture.len())
        .map(|row| offset_at(smaller, row) - offset_at(larger, row))
        .collect();
    let design = larger.training().design()?;
    for response in [&mixture, &offset_gap] {
        if response.iter().all(|value| *value == 0.0) {
            continue;
        }
        let fit = least_squares(&Problem {
            columns: &design,
            response,
            weights: None,
            intercept: larger.formula().intercept,
        })?;
        let response_length = fit.lengths[fit.slots()];
        if fit.rss.sqrt() > SPAN_TOLERANCE * response_length {
            return Ok(false);
        }
    }
    Ok(true)
}

fn offset_at(model: &dyn Model, row: usize) -> f64 {
    let offset = model.training().offset.as_ref();
    offset.map_or(0.0, |offset| offset[row])
}
