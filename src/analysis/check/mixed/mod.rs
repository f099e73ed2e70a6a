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

pub fn assumptions(
    fit: &Fit,
    order: Option<&Variable>,
    naming: &Naming,
    read: &mut ReadFormula,
    context: &Context,
) -> Result<Assumptions> {
    let model = &conditional::residuals(fit, context)?;
    let linearity = terms::linearity(model, naming, read)?;
    let independence = match terms::slopes(model, naming, read)? {
        slopes if slopes.ok == Some(false) => slopes,
        slopes => match serial::correlation(model, order, naming)? {
            Some(serial) if serial.ok == Some(false) || slopes.test.p.is_nan() => serial,
            _ => slopes,
        },
    };
    let transformation = errors::transformation(model, naming, read)?;
    let remedy = transformation.unwrap_or_else(|| naming.on("bootstrap"));
    let findings = vec![
        (Assumption::Linearity, linearity),
        (Assumption::Normality, errors::normality(model, &remedy)),
        (
            Assumption::Collinearity,
            terms::collinearity(model, naming)?,
        ),
        (Assumption::Independence, independence),
        (
            Assumption::ConstantVariance,
            errors::constant_variance(model, &remedy)?,
        ),
        (Assumption::Influence, errors::influence(model, naming)),
        (
            Assumption::NormalEffects,
            errors::normal_effects(fit, naming),
        ),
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
