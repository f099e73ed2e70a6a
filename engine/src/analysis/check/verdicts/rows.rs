//! The verdict on single rows.

use crate::analysis::check::evidence::Evidence;
use crate::analysis::check::finding::Finding;
use crate::analysis::check::outliers::{Isolation, Suspect, cooks, outlying_rows, suspect};
use crate::analysis::check::remedies::Remedies;
use crate::analysis::check::wild::Effect;
use crate::error::Result;
use crate::numeric::stats::argmin;
use crate::words::{listed, trimmed};

/// By Cook's own rule, a row at this distance moves the estimates to the edge of their 50% region.
const NOTABLE_COOKS: f64 = 1.0;
/// Above this, a row has more say in its own fitted value than all the others together.
const DOMINANT_LEVERAGE: f64 = 0.5;

pub fn influence(remedies: &mut Remedies) -> Result<Finding> {
    let diagnosis = remedies.diagnosis;
    let is_mended = diagnosis.mending.is_some();
    if !is_mended
        && diagnosis.wild.rows.is_empty()
        && let Some(finding) = at_end_of_long_tail(remedies)?
    {
        return Ok(finding);
    }
    Ok(match of_wild_rows(remedies) {
        Some(mut finding) if is_mended => {
            let preface = "These figures are of the fit with the change under Linearity. ";
            finding.text.insert_str(0, preface);
            finding
        }
        Some(finding) => finding,
        None => without_wild_rows(remedies),
    })
}

fn evidence_of(worst: &Suspect, matters: bool) -> Evidence {
    Evidence {
        name: "Studentised residual test",
        test: worst.test,
        is_adjusted: true,
        matters,
    }
}

/// Such a row pulls the line to itself and has a small residual. That is a fault if a logarithm,
/// which brings it in among the others, fits far better.
fn at_end_of_long_tail(remedies: &mut Remedies) -> Result<Option<Finding>> {
    let model = &remedies.diagnosis.model;
    let distance = |at: usize| cooks(model, at).max(0.0);
    let Some(position) = argmin((0..model.rows()).map(|at| -distance(at))) else {
        return Ok(None);
    };
    let leverage = model.leverages[position];
    if !model.can_test() || leverage <= DOMINANT_LEVERAGE || distance(position) <= NOTABLE_COOKS {
        return Ok(None);
    }
    let row = model.row_number(position);
    Ok(remedies.for_long_tail(position)?.map(|(x, advice)| {
        let text = format!(
            "Row {row} has a leverage of {} and a Cook's distance of {}, as its {x} is far beyond \
             the rest. log({x}) brings it in, and fits far better.",
            trimmed(leverage, 2),
            trimmed(distance(position), 2)
        );
        let verdict = format!("row {row} decides the slope of {x}");
        Finding::untested(Some(false), verdict, text).advising(advice)
    }))
}

/// With any curve mended; `None` if no row stands apart then.
fn of_wild_rows(remedies: &Remedies) -> Option<Finding> {
    let diagnosis = remedies.diagnosis;
    let wild = &diagnosis.wild;
    let worst = wild.worst.as_ref()?;
    let effect = wild.effect(diagnosis.straightened());
    if let Some(isolation) = &worst.isolation {
        return Some(isolated(remedies, worst, isolation, effect.as_ref()));
    }
    let effect = effect?;
    let evidence = evidence_of(worst, effect.matters());
    let row = worst.row;
    if !evidence.matters {
        return Some(Finding::passed(
            &evidence,
            "",
            &format!("an outlier in row {row}"),
        ));
    }
    if diagnosis.is_still_curved() {
        return Some(Finding::deferred(&evidence, "the curve"));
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
    let finding = Finding::tested(&evidence, Some(false), verdict, &text);
    Some(finding.advising(remedies.for_curve_or_wild_rows()))
}

/// Of the model as it was fitted, so the figures are those of `influence`.
fn without_wild_rows(remedies: &Remedies) -> Finding {
    let diagnosis = remedies.diagnosis;
    let Some(worst) = suspect(&diagnosis.model) else {
        return Finding::too_few_residuals();
    };
    let evidence = evidence_of(&worst, true);
    let row = worst.row;
    let mut finding = if evidence.is_significant() {
        let cause = if diagnosis.curvature.failure().is_some() {
            "the curve"
        } else if diagnosis.variance_fault().is_some() {
            "the unequal variance"
        } else {
            "the errors' distribution, since other rows are irregular too"
        };
        let rows = outlying_rows(&diagnosis.model, &worst).into_iter();
        let text = format!(
            "The studentised residual is {}. That may come from {cause}.",
            listed(rows.map(|(row, t)| format!("{} in row {row}", trimmed(t, 3))))
        );
        let verdict = format!("row {row} is an outlier, but may not be at fault");
        Finding::tested(&evidence, None, verdict, &text).advising(remedies.on("influence"))
    } else {
        Finding::passed(&evidence, "an outlier", &format!("row {row}"))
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
