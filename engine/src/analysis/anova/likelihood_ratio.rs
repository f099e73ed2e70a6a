//! Likelihood-ratio tests of nested mixed models. Least squares may be the smallest of them.

use super::nesting::is_nested;
use crate::analysis::applicability::mismatch;
use crate::analysis::column::{Column, Format, labelled_table};
use crate::analysis::compare::field;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::mixed::{Mixed, is_reml};
use crate::formula::RandomTerm;
use crate::model::{CovarianceKind, Fit, Purpose, Spec, Value};
use crate::numeric::distributions::chi_square_tail;
use crate::report::{Cell, Grid, Report};
use std::iter::once;
use std::sync::Arc;

const REFITTED: &str = "The models were fitted again by maximum likelihood, since REML's \
    likelihoods cannot compare different fixed terms.";
const BOUNDARY: &str = "A variance of zero is on the boundary of what is possible, so the p-value \
    of an added random effect is too large: for one effect, by up to a factor of 2.";
const FIXED_TERMS: &str = "For fixed terms this test is too liberal when groups are few; `anova` \
    of one model, and `test`, allow for that.";

pub fn test_models(mut models: Vec<Arc<Fit>>, context: &Context) -> Result<Value> {
    models
        .iter()
        .try_for_each(|fit| require_normal_model(fit))?;
    models.sort_by(|a, b| parameters(a).total_cmp(&parameters(b)));
    for pair in models.windows(2) {
        require_nested(&pair[0], &pair[1], context)?;
    }
    let mut logliks = Vec::new();
    let mut was_refitted = false;
    for fit in &models {
        if is_reml(fit, context)? {
            was_refitted = true;
            logliks.push(field(
                &by_maximum_likelihood(fit, context)?,
                "loglik",
                context,
            )?);
        } else {
            logliks.push(field(fit, "loglik", context)?);
        }
    }
    let (smallest, largest) = (&models[0], &models[models.len() - 1]);
    let notes = [
        was_refitted.then_some(REFITTED),
        (effect_count(smallest) < effect_count(largest)).then_some(BOUNDARY),
        (rank(smallest) < rank(largest)).then_some(FIXED_TERMS),
    ];
    let columns = columns(&models, logliks);
    let formulas: Vec<String> = models.iter().map(|it| it.formula().text.clone()).collect();
    let report = report(&formulas, &columns).notes(notes.into_iter().flatten());
    Ok(Value::from(labelled_table("model", &formulas, &columns)?).shown_as(report))
}

/// The residual variance among them.
fn parameters(fit: &Fit) -> f64 {
    fit.statistics.parameters.unwrap_or(f64::NAN) + 1.0
}

fn rank(fit: &Fit) -> usize {
    fit.details.inference().map_or(0, |it| it.bread().rank())
}

fn effect_count(fit: &Fit) -> usize {
    let terms = fit.predictor.group_effects.iter();
    terms.map(|term| term.width()).sum()
}

fn by_maximum_likelihood(fit: &Fit, context: &Context) -> Result<Fit> {
    let spec = Spec {
        estimator: Arc::new(Mixed { reml: false }),
        ..fit.spec.clone()
    };
    spec.fit_sample(Purpose::Prediction, fit.sample()?.clone(), context)
}

fn columns(models: &[Arc<Fit>], logliks: Vec<f64>) -> Vec<Column> {
    let counts: Vec<f64> = models.iter().map(|fit| parameters(fit)).collect();
    let criterion = |penalty: f64| {
        let pairs = counts.iter().zip(&logliks);
        pairs
            .map(|(count, loglik)| penalty * count - 2.0 * loglik)
            .collect()
    };
    let gains = |values: &[f64], factor: f64| -> Vec<f64> {
        let steps = values
            .windows(2)
            .map(|it| (factor * (it[1] - it[0])).max(0.0));
        once(f64::NAN).chain(steps).collect()
    };
    let (chi_squares, df) = (gains(&logliks, 2.0), gains(&counts, 1.0));
    let tail = |(&chi_square, &df): (&f64, &f64)| match df > 0.0 {
        true => chi_square_tail(chi_square, df),
        false => f64::NAN,
    };
    let p = chi_squares.iter().zip(&df).map(tail).collect();
    let (aic, bic) = (criterion(2.0), criterion(models[0].statistics.n.ln()));
    vec![
        Column::new("parameters", Format::Datum, counts),
        Column::new("aic", Format::Fixed(1), aic),
        Column::new("bic", Format::Fixed(1), bic),
        Column::new("loglik", Format::Fixed(1), logliks),
        Column::new("chi2", Format::Fixed(2), chi_squares),
        Column::new("df", Format::Datum, df),
        Column::new("p", Format::P, p),
    ]
}

/// The formulas are too long for the grid, which gives their numbers.
fn report(formulas: &[String], columns: &[Column]) -> Report {
    let key = (1..)
        .zip(formulas)
        .map(|(at, text)| format!("{at}: {text}"));
    let line = |row: usize| {
        let figures = columns.iter().map(|column| column.cell(row).or_blank());
        once(Cell::count(row + 1)).chain(figures).collect()
    };
    let headers = once("model").chain(columns.iter().map(|column| column.name));
    Report::titled("Likelihood-ratio tests: nested mixed models")
        .text("Each model is tested against the one above it.")
        .code(Vec::from_iter(key).join("\n"))
        .grid(Grid::new(headers, (0..formulas.len()).map(line)))
}

fn require_normal_model(fit: &Fit) -> Result<()> {
    fit.sample()?;
    let has_classic_errors = fit.covariance().map(|it| it.vcov()) == Some(&CovarianceKind::Classic);
    let is_plain = fit.details.sums_of_squares().is_some() && fit.formula().parts.is_empty();
    if fit.is_mixed() || (is_plain && has_classic_errors) {
        return Ok(());
    }
    refuse!("a mixed model is tested against another, or against plain least squares with classic \
        errors, and {} is neither", fit.spec.call(&fit.formula().text);
        "compare …, folds=10 ranks any models")
}

fn require_nested(smaller: &Fit, larger: &Fit, context: &Context) -> Result<()> {
    if let Some(reason) = mismatch(smaller, larger, context)? {
        refuse!("the models {reason}, so no test can compare them";
            "fit both on the same rows, response and weights, after dropna if need be; or use \
             compare …, folds=10");
    }
    let wider = &larger.formula().parts.random;
    let mut terms = smaller.formula().parts.random.iter();
    if !terms.all(|term| is_within(term, wider)) || !is_nested(smaller, larger, context)? {
        refuse!("the models are not nested: {} is no special case of {}",
            smaller.formula().text, larger.formula().text;
            "compare gives their AIC if both have reml=false, and with folds=10 ranks any models");
    }
    Ok(())
}

/// Its intercept and its slopes, as they would be typed.
fn effects_of(term: &RandomTerm) -> Vec<String> {
    let effects = &term.effects;
    let slopes = effects.terms.iter().map(|it| effects.term_as_typed(it));
    slopes
        .chain(effects.intercept.then(|| "1".into()))
        .collect()
}

/// Whether some of these terms have all its effects, and any correlations between them.
fn is_within(term: &RandomTerm, terms: &[RandomTerm]) -> bool {
    let own = effects_of(term);
    let mut alike = terms
        .iter()
        .filter(|it| it.grouping.is_same_as(&term.grouping));
    if term.is_correlated && own.len() > 1 {
        let has_all = |other: &RandomTerm| own.iter().all(|it| effects_of(other).contains(it));
        return alike.any(|other| other.is_correlated && has_all(other));
    }
    let theirs: Vec<String> = alike.flat_map(effects_of).collect();
    own.iter().all(|effect| theirs.contains(effect))
}
