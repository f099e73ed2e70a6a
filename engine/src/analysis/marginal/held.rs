//! Predictors that interact, and whose main effects the absorbed effects hold: `treat` and `post`
//! in `treat:post | id + year`. The data say what their product adds, but not what either does.

use crate::error::Result;
use crate::expr::Node;
use crate::formula::is_constant_within;
use crate::model::{Fit, NotEstimable, Quantity};
use crate::words::listed;

#[derive(Default)]
pub(super) struct Held<'a> {
    columns: Vec<&'a str>,
    /// The terms in which they interact.
    interactions: Vec<String>,
}

impl<'a> Held<'a> {
    pub fn of(fit: &'a Fit) -> Result<Self> {
        let formula = fit.formula();
        let mut held = Self::default();
        if formula.parts.absorbed.is_empty() {
            return Ok(held);
        }
        for term in &formula.terms {
            let (mut all, mut own) = (Vec::new(), Vec::new());
            for &index in term {
                let columns = formula.variables[index].columns();
                let is_margin = columns.len() == 1 && fit.recipe().is_absorbed_margin(index);
                all.extend(columns.into_iter().map(|column| (column, is_margin)));
            }
            if (all.iter()).all(|it| it.0.column_name() == all[0].0.column_name()) {
                continue;
            }
            for (column, is_margin) in all {
                if is_margin || is_constant_in_groups(fit, column)? {
                    own.extend(column.column_name());
                }
            }
            if !own.is_empty() {
                held.columns.extend(own);
                held.interactions.push(formula.term_label(term));
            }
        }
        Ok(held)
    }

    pub fn has(&self, column: &str) -> bool {
        self.columns.contains(&column)
    }

    pub fn has_any(&self, columns: &[&str]) -> bool {
        columns.iter().any(|column| self.has(column))
    }

    /// To follow the reason for a missing estimate.
    pub fn advice(&self) -> String {
        let terms = listed(&self.interactions);
        format!(" See the coefficient of the interaction instead: {terms}, in m.coef.")
    }
}

fn is_constant_in_groups(fit: &Fit, column: &Node) -> Result<bool> {
    let Ok(sample) = fit.sample() else {
        return Ok(false);
    };
    for groups in &sample.absorbed {
        let inputs = std::slice::from_ref(column);
        if is_constant_within(inputs, &sample.rows, &groups.codes, groups.count())? {
            return Ok(true);
        }
    }
    Ok(false)
}

pub(super) fn withhold(quantity: &mut Quantity) {
    quantity.estimate = f64::NAN;
    quantity.se = f64::NAN;
    quantity.obstacle = Some(NotEstimable::Absorbed);
}
