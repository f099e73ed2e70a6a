//! The assumptions of least squares and of generalised linear models. One fails only if its
//! departure is significant, is big enough to matter, and is not the mark of another fault.
//!
//! The searches each give `Evidence` from a fit's `Residuals`. A `Diagnosis` runs them in the order
//! of blame, `Remedies` finds the statements to advise, and `verdicts` puts both into words.

mod added;
mod assumptions;
mod axes;
mod cells;
mod clusters;
mod curvature;
mod diagnosis;
mod distribution;
mod evidence;
mod finding;
mod mending;
mod mixed;
mod outliers;
mod panel;
mod probes;
mod remedies;
mod residuals;
mod serial;
mod smoothing;
mod variance;
mod verdicts;
mod wild;

pub use mending::ReadFormula;
pub use remedies::Naming;

use crate::context::Context;
use crate::error::Result;
use crate::formula::Variable;
use crate::model::{Fit, Sample, Value};
use crate::table::{Kind, Vector};
use assumptions::Assumptions;
use diagnosis::Diagnosis;
use remedies::Remedies;
use residuals::Residuals;

pub fn check(
    fit: &Fit,
    order: Option<Variable>,
    naming: &Naming,
    read: &mut ReadFormula,
    context: &Context,
) -> Result<Value> {
    if fit.is_mixed() {
        let order = order.or(default_order(fit.sample()?));
        let assumptions = mixed::assumptions(fit, order.as_ref(), naming, read, context)?;
        return assumptions.into_value(fit.formula());
    }
    let model = Residuals::of(fit, context)?;
    let order = order.or_else(|| default_order(model.sample()));
    let diagnosis = Diagnosis::of(model, order, read)?;
    let mut remedies = Remedies {
        diagnosis: &diagnosis,
        naming,
        read,
    };
    Assumptions::of(&mut remedies)?.into_value(fit.formula())
}

/// The model's own order, or else the first column of dates without gaps.
fn default_order(sample: &Sample) -> Option<Variable> {
    if let Some(order) = &sample.roles.order {
        return Some(order.clone());
    }
    let rows = &sample.rows;
    let is_time =
        |column: &Vector| column.kind == Kind::Date && rows.gather(column).missing_count() == 0;
    let (name, _) = rows.table.columns().find(|(_, column)| is_time(column))?;
    let response = sample.formula.response.as_ref()?;
    Some(Variable::of_column(name, &response.span))
}
