//! The assumptions of a mixed model. Those on its errors are tested in its conditional residuals,
//! and those on its terms by fitting larger models.

mod conditional;
mod errors;
mod serial;
mod terms;

use super::assumptions::Assumptions;
use super::finding::{Assumption, Finding};
use super::mending::ReadFormula;
use super::remedies::Naming;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::model::Fit;
use errors::Remedy;

pub fn assumptions(
    fit: &Fit,
    order: Option<&Variable>,
    naming: &Naming,
    read: &mut ReadFormula,
    context: &Context,
) -> Result<Assumptions> {
    let model = &conditional::residuals(fit, context)?;
    let linearity = terms::linearity(model, naming, read)?;
    let mut independence = terms::slopes(model, naming, read)?;
    if let Some(order) = order {
        independence = serial::beside(independence, model, order, naming)?;
    }
    let influence = errors::influence(model, naming);
    let transformation = errors::transformation(model, naming, read)?;
    let faults = [
        (&linearity, "the curve"),
        (&independence, "the fault under Independence"),
        (&influence, "the outlier under Influence"),
    ];
    let fault = faults.into_iter().find(|it| it.0.ok == Some(false));
    let remedy = match (transformation, fault) {
        (Some(statement), _) => Remedy::Statement(statement),
        (None, Some((_, cause))) => Remedy::MendFirst(cause),
        (None, None) => Remedy::Statement(naming.on("bootstrap")),
    };
    let collinearity = terms::collinearity(model, naming)?;
    let variance = errors::constant_variance(model, &remedy)?;
    let effects = errors::normal_effects(fit, naming);
    let findings = vec![
        (Assumption::Linearity, linearity),
        (Assumption::Normality, errors::normality(model, &remedy)),
        (Assumption::Collinearity, collinearity),
        (Assumption::Independence, independence),
        (Assumption::ConstantVariance, variance),
        (Assumption::Influence, influence),
        (Assumption::NormalEffects, effects),
    ];
    let next = |(_, finding): &(Assumption, Finding)| {
        finding.advice.clone().unwrap_or_else(|| naming.on("plot"))
    };
    Ok(Assumptions {
        next: findings.iter().map(next).collect(),
        findings,
        remarks: vec!["The residuals are those about each group's own fit.".into()],
    })
}
