//! The verdict on whether errors are independent within the units of a panel.

use crate::analysis::check::clusters::Clusters;
use crate::analysis::check::finding::Finding;
use crate::analysis::check::panel::{correlation_within, units};
use crate::analysis::check::remedies::Remedies;
use crate::error::Result;
use crate::numeric::levels::is_nested;
use crate::words::trimmed;

/// `None` for a model with no such units, and where they cannot be tested.
pub fn independence_within_units(remedies: &Remedies) -> Result<Option<Finding>> {
    let diagnosis = remedies.diagnosis;
    let model = diagnosis.clean();
    let Some(units) = units(model) else {
        return Ok(None);
    };
    let Some(found) = correlation_within(model, units, diagnosis.order.as_ref())? else {
        return Ok(None);
    };
    let grouping = &units.levels.grouping;
    let name = &grouping.label;
    let evidence = &found.evidence;
    let size = format!(
        "a correlation of {} from one row to the next",
        trimmed(found.correlation, 2)
    );
    if !evidence.fails() {
        let fault = format!("correlation within {name}");
        return Ok(Some(Finding::passed(evidence, &fault, &size)));
    }
    let fact = format!("Within each {name}, the residuals have {size}.");
    for cluster in model.sample().roles.clusters() {
        let of_row = Clusters::by(cluster, model)?.of_row;
        let codes: Vec<u32> = of_row.into_iter().map(|at| at as u32).collect();
        if is_nested(&units.codes, &codes) {
            let text = format!("{fact} The clustered standard errors allow for that.");
            return Ok(Some(Finding::tested(
                evidence,
                Some(true),
                "allowed for",
                &text,
            )));
        }
    }
    if diagnosis.is_still_curved() {
        return Ok(Some(Finding::deferred(evidence, "the curve")));
    }
    let verdict = format!("the residuals are correlated within {name}");
    let text = format!("{fact} The standard errors do not allow for that.");
    let finding = Finding::tested(evidence, Some(false), verdict, &text);
    Ok(Some(finding.advising(remedies.for_units(grouping))))
}
