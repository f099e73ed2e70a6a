//! The verdict on each assumption, with its words.

use super::finding::{Assumption, Finding, Trial};
use super::measures::{self, MARKED_SKEW, Measure, NORMAL_KURTOSIS};
use super::remedies::Remedies;
use crate::analysis::collinearity::{Inflation, TROUBLING_VIF, centred_inflations};
use crate::error::Result;
use crate::formula::Variable;
use crate::model::{Covariance, CovarianceKind, LeastSquares};
use crate::numeric::normality::Test;
use crate::numeric::stats::argmin;
use crate::words::{listed, num, p_clause, percent, trimmed};

/// A curve that removes less than 1% of the squared error hardly changes a prediction.
const CURVATURE_MATTERS_FROM: f64 = 0.01;
/// The measure of shape is scaled so that a marked skew or kurtosis is 1.
const SHAPE_MATTERS_FROM: f64 = 1.0;
/// A weaker correlation moves a standard error by less than about a tenth.
const SERIAL_CORRELATION_MATTERS_FROM: f64 = 0.1;
/// A variance that strays by less than a fifth moves the errors' deviation by less than a tenth.
const UNEQUAL_VARIANCE_MATTERS_FROM: f64 = 0.2;

fn vcov<'a>(view: &LeastSquares<'a>) -> &'a CovarianceKind {
    let covariance = view.fit.covariance();
    covariance.map_or(&CovarianceKind::Classic, Covariance::vcov)
}

pub fn linearity(view: &LeastSquares, remedies: &Remedies) -> Result<Finding> {
    let trial = Trial {
        assumption: Assumption::Linearity,
        test_name: "RESET",
        measure: measures::reset(view)?,
        matters_from: CURVATURE_MATTERS_FROM,
    };
    // RESET has room for its two columns, so it can only have found them in the model's span.
    if trial.is_untestable() && view.sums.can_test() && view.sums.df_resid() > 2.0 {
        let text = "The model fits each group's own mean, so it assumes no line.";
        return Ok(trial.finding(Some(true), "nothing to bend", text, remedies.on("plot")));
    }
    if !trial.fails() {
        let clause = "The residuals do not bend along the fit";
        return Ok(trial.without_failure("no sign of a curve", clause, remedies.on("plot")));
    }
    let text = format!(
        "A curve or an interaction is missing: bending the fit would remove {} of the squared \
         error {}. Predictions are off in a pattern.",
        percent(trial.measure.size),
        trial.evidence()
    );
    let next = remedies.for_curvature()?;
    Ok(trial.finding(Some(false), "the residuals curve", text, next))
}

pub fn normality(view: &LeastSquares, remedies: &Remedies) -> Result<Finding> {
    let (measure, test_name) = measures::normality(view)?;
    let trial = Trial {
        assumption: Assumption::Normality,
        test_name,
        measure,
        matters_from: SHAPE_MATTERS_FROM,
    };
    if !trial.fails() {
        let clause = "The residuals look like a sample from a bell curve";
        return Ok(trial.without_failure("plausible", clause, remedies.on("plot")));
    }
    let shape = view.residual_shape()?.shape;
    let verdict = if shape.skew.abs() > MARKED_SKEW {
        "the residuals are lopsided"
    } else if shape.kurtosis > NORMAL_KURTOSIS {
        "the tails are heavy"
    } else {
        "the tails are short"
    };
    let text = format!(
        "Skew is {} and kurtosis {}, where a bell curve has 0 and 3 {}. Prediction intervals will \
         be off; with many rows, the coefficients' tests still hold.",
        trimmed(shape.skew, 2),
        trimmed(shape.kurtosis, 3),
        trial.evidence()
    );
    let next = remedies.for_shape(shape.skew)?;
    Ok(trial.finding(Some(false), verdict, text, next))
}

pub fn collinearity(view: &LeastSquares, remedies: &Remedies) -> Result<Finding> {
    let formula = view.fit.formula();
    let vifs: Vec<f64> = centred_inflations(view)?
        .iter()
        .map(Inflation::per_column)
        .collect();
    // Of the terms in an exact dependence, the last is the one that adds least to the others.
    let last_tied = vifs.iter().rposition(|vif| vif.is_infinite());
    let worst = last_tied.or_else(|| argmin(vifs.iter().map(|vif| -vif)));
    let largest = worst.map_or(1.0, |term| vifs[term]);
    let passed = Finding {
        assumption: Assumption::Collinearity,
        test: Test {
            statistic: largest,
            p: f64::NAN,
        },
        ok: Some(true),
        verdict: "none that matters",
        text: format!(
            "The largest variance inflation (VIF) is {}; trouble starts near {TROUBLING_VIF}.",
            trimmed(largest, 3)
        ),
        next: remedies.on("vif"),
    };
    let Some(worst) = worst.filter(|_| largest > TROUBLING_VIF) else {
        return Ok(passed);
    };
    let terms = formula.term_labels().into_iter().zip(vifs);
    let high = terms
        .filter(|(_, vif)| *vif > TROUBLING_VIF)
        .map(|(label, vif)| format!("{label} ({})", trimmed(vif, 3)));
    let worst = formula.term_as_typed(&formula.terms[worst]);
    Ok(Finding {
        ok: Some(false),
        verdict: "some terms overlap",
        text: format!(
            "Variance inflation (VIF) is over {TROUBLING_VIF} for {}. Their separate effects are \
             hard to tell apart; predictions are not harmed.",
            listed(high)
        ),
        next: remedies.update(&format!("~ . - {worst}")),
        ..passed
    })
}

pub fn independence(
    view: &LeastSquares,
    order: Option<&Variable>,
    remedies: &Remedies,
) -> Result<Finding> {
    let trial = Trial {
        assumption: Assumption::Independence,
        test_name: "Breusch-Godfrey",
        measure: measures::serial_correlation(view, order)?,
        matters_from: SERIAL_CORRELATION_MATTERS_FROM,
    };
    let Some(order) = order else {
        return Ok(independence_without_order(trial, remedies));
    };
    if !trial.fails() {
        let clause = "A residual says nothing of the next one";
        return Ok(trial.without_failure("plausible", clause, remedies.on("plot")));
    }
    let consequence = match vcov(view) {
        CovarianceKind::Hac { .. } | CovarianceKind::Clustered { .. } => {
            "The standard errors already allow for correlation"
        }
        _ => "Standard errors that ignore this are misleading",
    };
    let text = format!(
        "In the order of {}, neighbouring residuals have a correlation of size {} {}. \
         {consequence}.",
        order.typed,
        trimmed(trial.measure.size, 2),
        trial.evidence()
    );
    let next = remedies.for_serial_correlation(order);
    Ok(trial.finding(Some(false), "the residuals follow each other", text, next))
}

/// The table's order may mean nothing, so the test in that order is reported but not judged.
fn independence_without_order(mut trial: Trial, remedies: &Remedies) -> Finding {
    let next = remedies.with("check", "order=row()");
    if trial.is_untestable() {
        trial.measure = Measure::UNAVAILABLE;
        return trial.cannot_tell(next);
    }
    let relation = if trial.is_significant() {
        "are alike"
    } else {
        "show no link"
    };
    let text = format!(
        "This rests on how the data were gathered. In the table's order, neighbouring residuals \
         {relation} ({}); if that order is time, say so.",
        p_clause(trial.measure.test.p)
    );
    trial.finding(None, "the rows have no known order", text, next)
}

pub fn constant_variance(view: &LeastSquares, remedies: &Remedies) -> Result<Finding> {
    let trial = Trial {
        assumption: Assumption::ConstantVariance,
        test_name: "Breusch-Pagan",
        measure: measures::unequal_variance(view)?,
        matters_from: UNEQUAL_VARIANCE_MATTERS_FROM,
    };
    if trial.is_untestable() && view.sums.can_test() && view.sums.df_model() == 0.0 {
        let text = "The model has no terms.";
        return Ok(trial.finding(
            Some(true),
            "nothing to vary with",
            text,
            remedies.on("plot"),
        ));
    }
    if !trial.fails() {
        let clause = "The residuals' spread does not change with the terms";
        return Ok(trial.without_failure("plausible", clause, remedies.on("plot")));
    }
    let is_classic = !vcov(view).is_sandwich();
    let consequence = if is_classic {
        "The estimates are sound, but their standard errors are not"
    } else {
        "The standard errors already allow for it, but weights would sharpen the estimates"
    };
    let size = trial.measure.size;
    let text = format!(
        "The variance typically strays {} from its average as the terms change {}. {consequence}.",
        percent(num(size).parse().unwrap_or(size)),
        trial.evidence()
    );
    let next = if is_classic {
        remedies.robust_errors()
    } else {
        remedies.estimated_weights()
    };
    Ok(trial.finding(Some(false), "the spread changes", text, next))
}
