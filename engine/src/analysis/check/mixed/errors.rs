//! The verdicts on a mixed model's errors and on its random effects.

use super::conditional::{residuals, sigma};
use crate::analysis::check::distribution::Normality;
use crate::analysis::check::evidence::{Evidence, bonferroni};
use crate::analysis::check::finding::Finding;
use crate::analysis::check::mending::{ReadFormula, change_of_response, fit_changed};
use crate::analysis::check::remedies::Naming;
use crate::analysis::check::residuals::Residuals;
use crate::analysis::check::variance::{self, Pattern};
use crate::error::Result;
use crate::model::{Fit, GroupEffects, Weights};
use crate::numeric::distributions::normal_tail;
use crate::numeric::normality::{Shape, Test};
use crate::numeric::stats::argmin;
use crate::words::trimmed;

/// With fewer levels, no test of their shape has any power.
const LEAST_LEVELS: usize = 8;
/// An outlier matters if it makes up this share of the residual variance.
const OUTLIER_MATTERS_FROM: f64 = 0.02;
/// A level's rows say nothing of an effect if they take less than this share off its variance.
const UNINFORMED: f64 = 1e-9;

/// For errors that are not normal, or not equal in variance.
pub enum Remedy {
    Statement(String),
    /// Another fault, which may be the cause.
    MendFirst(&'static str),
}

impl Remedy {
    fn failing(&self, evidence: &Evidence, verdict: &str, text: &str) -> Finding {
        match self {
            Self::Statement(statement) => {
                Finding::tested(evidence, Some(false), verdict, text).advising(statement.clone())
            }
            Self::MendFirst(cause) => Finding::deferred(evidence, cause),
        }
    }
}

fn moments(shape: Shape) -> String {
    let (skew, kurtosis) = (trimmed(shape.skew, 2), trimmed(shape.kurtosis, 3));
    format!("a skew of {skew} and a kurtosis of {kurtosis}")
}

fn is_regular(model: &Residuals) -> Result<bool> {
    let is_normal = Normality::of_standardised(model).is_none_or(|it| !it.evidence.fails());
    Ok(is_normal && variance::search(model, None)?.is_none_or(|it| !it.evidence.fails()))
}

/// The statement that transforms the response, if that makes irregular errors normal and equal.
pub fn transformation(
    model: &Residuals,
    naming: &Naming,
    read: &mut ReadFormula,
) -> Result<Option<String>> {
    if is_regular(model)? {
        return Ok(None);
    }
    for function in ["log", "sqrt"] {
        if let Some(change) = change_of_response(model, function)
            && let Some(fit) = fit_changed(model, &change, read)?
            && is_regular(&residuals(&fit, model.context)?)?
        {
            return Ok(Some(naming.with("update", &change)));
        }
    }
    Ok(None)
}

pub fn normality(model: &Residuals, remedy: &Remedy) -> Finding {
    let Some(Normality { evidence, shape }) = Normality::of_standardised(model) else {
        return Finding::too_few_residuals();
    };
    if !evidence.fails() {
        return Finding::passed(&evidence, "non-normal errors", &moments(shape));
    }
    let text = format!(
        "They have {}, where normal errors have 0 and 3, so prediction intervals are unreliable.",
        moments(shape)
    );
    remedy.failing(&evidence, "the residuals are not normal", &text)
}

pub fn constant_variance(model: &Residuals, remedy: &Remedy) -> Result<Finding> {
    let Some(found) = variance::search(model, None)? else {
        let text = "There is no predictor along which to look.";
        return Ok(Finding::untested(None, "cannot be judged", text));
    };
    let (along, ratio) = (found.source.label(), trimmed(found.ratio, 2));
    let place = match &found.pattern {
        Pattern::Fan => format!("at high values of {along} as at low ones"),
        Pattern::BowTie => format!("at the ends of {along} as in its middle"),
        Pattern::Level(level) => format!("where {along} is {level} as elsewhere"),
    };
    let spread = format!("a spread {ratio} times as wide {place}");
    if !found.evidence.fails() {
        return Ok(Finding::passed(
            &found.evidence,
            "unequal variance",
            &spread,
        ));
    }
    let verdict = format!("the variance changes with {along}");
    let text = format!("The residuals have {spread}, so the standard errors are unreliable.");
    Ok(remedy.failing(&found.evidence, &verdict, &text))
}

pub fn influence(model: &Residuals, naming: &Naming) -> Finding {
    let rescaling = model.dispersion().sqrt() / sigma(&model.fit);
    let standardised = model.standardised();
    let worst = argmin(standardised.iter().map(|residual| -residual.abs()));
    let Some(position) = worst.filter(|_| model.can_test()) else {
        return Finding::too_few_residuals();
    };
    let statistic = rescaling * standardised[position];
    let p = bonferroni(2.0 * normal_tail(statistic.abs()), model.n);
    let evidence = Evidence {
        name: "Largest standardised residual",
        test: Test { statistic, p },
        is_adjusted: true,
        matters: statistic * statistic >= OUTLIER_MATTERS_FROM * model.n,
    };
    let row = model.row_number(position);
    let size = trimmed(statistic.abs(), 2);
    let outlier = format!("a residual of {size} standard deviations in row {row}");
    if !evidence.fails() {
        return Finding::passed(&evidence, "an outlier", &outlier);
    }
    let without = match &model.fit.spec.roles.weights {
        Some(Weights::Given(weights)) => format!("weights=({}) * (row() != {row})", weights.typed),
        _ => format!("weights=(row() != {row})"),
    };
    let text = format!("There is {outlier}. See whether the conclusions hold without it.");
    Finding::tested(
        &evidence,
        Some(false),
        format!("row {row} is an outlier"),
        &text,
    )
    .advising(naming.with("update", &without))
}

/// Each over its own standard deviation, which is smaller for a level with fewer rows.
fn standardised_effects(term: &GroupEffects, effect: usize) -> Option<Vec<f64>> {
    let (spread, width) = (term.spread.as_ref()?, term.width());
    let diagonal = effect * (width + 1);
    let between = spread.between_groups[diagonal];
    let levels = term.values.chunks(width);
    let mut standardised = Vec::new();
    for (values, left) in levels.zip(spread.given_rows.chunks(width * width)) {
        let variance = between - left[diagonal];
        if variance > UNINFORMED * between {
            standardised.push(values[effect] / variance.sqrt());
        }
    }
    (standardised.len() >= LEAST_LEVELS).then_some(standardised)
}

pub fn normal_effects(fit: &Fit, naming: &Naming) -> Finding {
    let mut tested = Vec::new();
    for term in &fit.predictor.group_effects {
        let recipes = term.recipe.iter();
        let labels = recipes.flat_map(|recipe| &recipe.labels[recipe.coefficient_slots()]);
        for (effect, label) in labels.enumerate() {
            let values = standardised_effects(term, effect);
            let found = values.and_then(|values| Normality::of(&values, &vec![1.0; values.len()]));
            let name = format!("{label} by {}", term.levels.grouping.label);
            tested.extend(found.map(|found| (name, found)));
        }
    }
    let Some(worst) = argmin(tested.iter().map(|(_, found)| found.evidence.test.p)) else {
        let text = format!("It takes an effect that varies among {LEAST_LEVELS} levels or more.");
        return Finding::untested(None, "cannot be judged", text);
    };
    let (name, found) = &tested[worst];
    let mut evidence = found.evidence;
    evidence.test.p = bonferroni(evidence.test.p, tested.len() as f64);
    evidence.is_adjusted = tested.len() > 1;
    let shape = format!("{} in {name}", moments(found.shape));
    if !evidence.fails() {
        return Finding::passed(&evidence, "non-normal effects", &shape);
    }
    let text = format!(
        "There is {shape}. The fixed effects bear that well, but intervals for new groups do not. \
         Look for an odd group, or for a predictor that sets some groups apart."
    );
    Finding::tested(
        &evidence,
        Some(false),
        "the groups' effects are not normal",
        &text,
    )
    .advising(naming.on("plot"))
}
