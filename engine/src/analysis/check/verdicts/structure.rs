//! The verdicts on the model's terms.

use crate::analysis::check::axes::Source;
use crate::analysis::check::cells::empty_cell;
use crate::analysis::check::curvature::Curvature;
use crate::analysis::check::evidence::{THRESHOLD, bonferroni};
use crate::analysis::check::finding::Finding;
use crate::analysis::check::probes::Place;
use crate::analysis::check::remedies::{Remedies, inflations, outermost};
use crate::analysis::check::residuals::Residuals;
use crate::analysis::collinearity::TROUBLING_VIF;
use crate::error::Result;
use crate::numeric::distributions::f_tail;
use crate::numeric::normality::Test;
use crate::words::{listed, percent, trimmed};

pub fn linearity(remedies: &mut Remedies) -> Result<Finding> {
    let diagnosis = remedies.diagnosis;
    let curve = match &diagnosis.curvature {
        Curvature::Untestable => return Ok(Finding::too_few_residuals()),
        Curvature::Saturated => {
            let text = "The model draws no line through three or more values.";
            return Ok(Finding::untested(Some(true), "nothing to test", text));
        }
        Curvature::Tested(curve) => curve,
    };
    let fault = described(&curve.place);
    if !curve.evidence.fails() {
        return Ok(Finding::passed(
            &curve.evidence,
            "a curve or an interaction",
            &fault,
        ));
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
    Ok(Finding {
        alternative: remedies.by_smooths()?,
        ..Finding::tested(&curve.evidence, Some(false), verdict, &text).advising(advice)
    })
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
    if vifs.len() < 2 && largest.is_finite() {
        let text = "It takes two terms to overlap.".to_owned();
        return Ok(measured(true, "nothing to test", text));
    }
    if largest.is_infinite()
        && let Some(cell) = empty_cell(model)
    {
        let typed = |term: usize| formula.term_as_typed(&formula.terms[term]);
        let verdict = format!("{} has an empty cell", typed(cell.term));
        let text = format!(
            "No row has {}, so not every coefficient can be estimated. Merge levels, or do without \
             the interaction.",
            cell.levels
        );
        let advice = remedies.without_term(&typed(outermost(formula, cell.term)));
        return Ok(measured(false, &verdict, text).advising(advice));
    }
    if largest.is_infinite() && vifs.iter().any(|vif| vif.is_nan()) {
        let text = "Separation leaves too few rows to tell the terms apart.";
        return Ok(Finding::untested(None, "cannot be judged", text));
    }
    let opening = if is_only_wild && !diagnosis.wild.rows.is_empty() {
        "Without the rows under Influence, the"
    } else {
        "The"
    };
    let mut text = format!(
        "{opening} largest variance inflation factor is {} (threshold {TROUBLING_VIF}).",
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
        "{opening} variance inflation factor is over {TROUBLING_VIF} for {}. Such a term's effect \
         is hard to tell from the others'.",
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
