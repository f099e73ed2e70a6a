//! The verdicts on the model's terms and rows.

use crate::analysis::check::axes::Source;
use crate::analysis::check::curvature::Curvature;
use crate::analysis::check::evidence::{Evidence, THRESHOLD, bonferroni};
use crate::analysis::check::finding::Finding;
use crate::analysis::check::outliers::{Isolation, Suspect};
use crate::analysis::check::probes::Place;
use crate::analysis::check::remedies::{Remedies, inflations};
use crate::analysis::check::residuals::Residuals;
use crate::analysis::check::wild::Effect;
use crate::analysis::collinearity::TROUBLING_VIF;
use crate::error::Result;
use crate::numeric::distributions::f_tail;
use crate::numeric::normality::Test;
use crate::words::{listed, percent, trimmed};

/// By Cook's own rule, a row at this distance moves the estimates to the edge of their 50% region.
const NOTABLE_COOKS: f64 = 1.0;

pub fn linearity(remedies: &Remedies) -> Finding {
    let diagnosis = remedies.diagnosis;
    let curve = match &diagnosis.curvature {
        Curvature::Untestable => return Finding::too_few_residuals(),
        Curvature::Saturated => {
            let text = "The model draws no line through three or more values.";
            return Finding::untested(Some(true), "nothing to test", text);
        }
        Curvature::Tested(curve) => curve,
    };
    let fault = described(&curve.place);
    if !curve.evidence.fails() {
        return Finding::passed(&curve.evidence, "a curve or an interaction", &fault);
    }
    let mut text = if diagnosis.model.is_least_squares() {
        let share = percent(curve.share);
        format!(
            "It accounts for {share} of the residual sum of squares, so predictions are biased."
        )
    } else {
        "It is on the scale of the link, and it biases the predictions.".to_owned()
    };
    let places = diagnosis.mending.iter().flat_map(|mending| &mending.places);
    let others: Vec<String> = places
        .filter(|place| **place != curve.place)
        .map(described)
        .collect();
    if !others.is_empty() {
        text += &format!(" The model also lacks {}.", listed(others));
    }
    text += match &diagnosis.mending {
        None => " None of the usual transformations mends it.",
        Some(mending) if !mending.is_complete => " The change below mends only part of it.",
        Some(_) => "",
    };
    let verdict = format!("the model lacks {fault}");
    let advice = match diagnosis.mending {
        Some(_) => remedies.for_curve_or_wild_rows(),
        None => remedies.on("plot"),
    };
    Finding::tested(&curve.evidence, Some(false), verdict, &text).advising(advice)
}

fn described(place: &Place) -> String {
    match place {
        Place::Along(Source::Fit) => "a curve along the fitted values".to_owned(),
        Place::Along(source) => format!("a curve in {}", source.label()),
        Place::Between(a, b) => format!("an interaction of {} and {}", a.label(), b.label()),
    }
}

pub fn collinearity(remedies: &mut Remedies) -> Result<Finding> {
    let diagnosis = remedies.diagnosis;
    // A row that is wild in two predictors makes them look alike.
    let is_only_wild = diagnosis.mending.is_none();
    let model = if is_only_wild {
        diagnosis.clean()
    } else {
        &diagnosis.model
    };
    let formula = model.fit.formula();
    let (vifs, worst) = inflations(&model.fit, model.context)?;
    if worst.is_none() && !vifs.is_empty() {
        let text = "Separation leaves no coefficient with a variance.";
        return Ok(Finding::untested(None, "cannot be judged", text));
    }
    let largest = worst.map_or(1.0, |term| vifs[term]);
    let measured = |ok: bool, verdict: &str, text: String| Finding {
        test: Test {
            statistic: largest,
            p: f64::NAN,
        },
        ..Finding::untested(Some(ok), verdict, text)
    };
    let mut text = format!(
        "The largest variance inflation factor is {} (threshold {TROUBLING_VIF}).",
        trimmed(largest, 3)
    );
    if largest <= TROUBLING_VIF {
        return Ok(measured(true, "no evidence of overlapping terms", text));
    }
    if is_within_chance(model, largest, vifs.len()) {
        text += " Unrelated terms often reach that with so few rows for each.";
        return Ok(measured(true, "no more than chance would give", text));
    }
    let terms = formula.term_labels().into_iter().zip(vifs);
    let high = terms
        .filter(|(_, vif)| *vif > TROUBLING_VIF)
        .map(|(label, vif)| format!("{label} ({})", trimmed(vif, 3)));
    let text = format!(
        "The variance inflation factor is over {TROUBLING_VIF} for {}, so their separate effects \
         are hard to tell apart.",
        listed(high)
    );
    let advice = remedies.for_collinearity(model)?;
    Ok(measured(false, "some terms overlap", text).advising(advice))
}

/// Whether unrelated terms could reach this VIF, or one that is troubling only for want of rows.
fn is_within_chance(model: &Residuals, vif: f64, terms: usize) -> bool {
    if vif.is_infinite() {
        return false;
    }
    let others = (model.bread().rank() as f64 - 2.0).max(1.0);
    let df = model.df() + 1.0;
    let p = bonferroni(f_tail((vif - 1.0) * df / others, others, df), terms as f64);
    p >= THRESHOLD || vif * df / (df + others) <= TROUBLING_VIF
}

pub fn influence(remedies: &Remedies) -> Finding {
    let diagnosis = remedies.diagnosis;
    let wild = &diagnosis.wild;
    let Some(worst) = &wild.worst else {
        return Finding::too_few_residuals();
    };
    let effect = wild.effect(diagnosis.straightened());
    let evidence = Evidence {
        name: "Studentised residual test",
        test: worst.test,
        is_adjusted: true,
        matters: effect.as_ref().is_some_and(Effect::matters),
    };
    if let Some(isolation) = &worst.isolation {
        return isolated(remedies, worst, isolation, effect.as_ref());
    }
    let row = worst.row;
    let Some(effect) = effect else {
        return without_wild_rows(&evidence, worst);
    };
    if !evidence.matters {
        return Finding::passed(&evidence, "", &format!("an outlier in row {row}"));
    }
    if diagnosis.is_still_curved() {
        return Finding::deferred(&evidence, "the curve");
    }
    let verdict = match &wild.rows[..] {
        [_] => format!("row {row} distorts the fit"),
        rows => format!(
            "rows {} distort the fit",
            listed(rows.iter().map(|wild| wild.row))
        ),
    };
    let text = format!(
        "Row {row} has a studentised residual of {} and a leverage of {}. {}",
        trimmed(worst.test.statistic, 3),
        trimmed(worst.leverage, 2),
        consequence(&effect, wild.rows.len())
    );
    Finding::tested(&evidence, Some(false), verdict, &text)
        .advising(remedies.for_curve_or_wild_rows())
}

fn without_wild_rows(evidence: &Evidence, worst: &Suspect) -> Finding {
    let row = worst.row;
    let mut finding = if evidence.is_significant() {
        let text = format!("Row {row} has the most extreme of several large residuals.");
        Finding::tested(evidence, Some(true), "no one row stands apart", &text)
    } else {
        Finding::passed(evidence, "an outlier", &format!("row {row}"))
    };
    if worst.cooks > NOTABLE_COOKS {
        let cooks = trimmed(worst.cooks, 2);
        finding.text += &format!(" The fit leans on row {row} (Cook's distance {cooks}).");
    }
    finding
}

fn isolated(
    remedies: &Remedies,
    worst: &Suspect,
    isolation: &Isolation,
    effect: Option<&Effect>,
) -> Finding {
    let x = &isolation.predictor;
    let row = worst.row;
    let verdict = match &remedies.diagnosis.wild.rows[..] {
        [_, second, ..] if second.isolation.is_some() => {
            let rows = remedies.diagnosis.wild.rows.iter().map(|wild| wild.row);
            format!("rows {} decide the slope of {x}", listed(rows))
        }
        _ => format!("row {row} alone decides the slope of {x}"),
    };
    let mut text = format!("Row {row} has a leverage of {}", trimmed(worst.leverage, 4));
    let advice = match effect {
        Some(effect) => {
            let consequence = consequence(effect, remedies.diagnosis.wild.rows.len());
            text += &format!(", as its {x} is far beyond the rest. {consequence}");
            remedies.for_curve_or_wild_rows()
        }
        None => {
            text += &format!(
                ": the fit passes through it whatever its response, and no other row can confirm \
                 the slope. Gather rows at other values of {x}, or do without it."
            );
            remedies.without_term(x)
        }
    };
    let finding = Finding {
        test: worst.test,
        ..Finding::untested(Some(false), verdict, text)
    };
    finding.advising(advice)
}

fn consequence(effect: &Effect, rows: usize) -> String {
    let (quantity, values) = match &effect.shift {
        Some(shift) => (
            format!("the coefficient of {}", shift.label),
            [shift.with, shift.without],
        ),
        None => ("the residuals' standard deviation".to_owned(), effect.sds),
    };
    let [with, without] = values.map(|value| trimmed(value, 3));
    let them = if rows == 1 { "it" } else { "these rows" };
    format!(
        "Without {them}, {quantity} goes from {with} to {without}. Look for a mistake in the data \
         before leaving {them} out."
    )
}
