//! A polynomial's order, by t-tests on its highest power.

use super::chosen::{Chosen, Trail};
use super::ols::{Ols, OlsFit};
use crate::error::Result;
use crate::formula::transforms::Poly;
use crate::formula::{Formula, Shape, Variable};
use crate::model::{Estimator, Model, Spec};
use crate::numeric::distributions::t_two_sided;
use crate::report::figure::Scale;
use crate::report::{Cell, Grid, Report};
use crate::resample::{Choice, Score};
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

pub struct PolyOrder {
    pub is_forward: bool,
    pub highest: usize,
    pub alpha: f64,
}

/// The formula with its first term as a polynomial.
fn with_degree(formula: &Formula, degree: usize) -> Result<Formula> {
    let mut changed =
        formula.with_terms(&(usize::from(degree == 0)..formula.terms.len()).collect::<Vec<_>>());
    if degree > 1 {
        let typed = format!("poly({}, {degree})", changed.variables[0].typed);
        let shape = Shape::Basis(Arc::new(Poly::new(1, degree, false)?));
        changed.variables[0] = Variable {
            label: typed.clone(),
            typed,
            shape,
            ..changed.variables[0].clone()
        };
        changed.respell();
    }
    Ok(changed)
}

struct Step {
    degree: usize,
    t: f64,
    p: f64,
    r2: f64,
    is_needed: bool,
}

impl Estimator for PolyOrder {
    fn name(&self) -> &'static str {
        "polyorder"
    }

    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>> {
        let (formula, (rows, dropped)) = (&spec.formula, spec.usable_rows(rows)?);
        let variable = formula.variables.first().filter(|first| {
            matches!(first.shape, Shape::Plain)
                && formula
                    .terms
                    .iter()
                    .flatten()
                    .filter(|index| **index == 0)
                    .count()
                    == 1
                && formula.terms[0].len() == 1
        });
        let Some(values) = variable
            .map(|variable| variable.node().per_row(&rows))
            .transpose()?
            .filter(|values| !values.is_categorical())
        else {
            refuse!("polyorder needs one numeric variable as the formula's first term"; "write polyorder y ~ x");
        };
        let fit = |degree: usize| {
            Ols::default().solve(
                &Spec::new(with_degree(formula, degree)?, Ols::default()),
                &rows,
            )
        };
        let others = fit(1)?.solution.rank() - 1;
        let highest = self
            .highest
            .min(values.tally().len() - 1)
            .min(rows.len().saturating_sub(others + 1));
        let mut steps: Vec<Step> = Vec::new();
        for degree in (1..=highest).map(|step| {
            if self.is_forward {
                step
            } else {
                highest + 1 - step
            }
        }) {
            steps.push(self.test(&fit(degree)?, degree));
            if steps
                .last()
                .is_some_and(|step| step.is_needed != self.is_forward)
            {
                break;
            }
        }
        let degree = steps
            .iter()
            .filter(|step| step.is_needed)
            .map(|step| step.degree)
            .max()
            .unwrap_or(0);
        let mut model = fit(degree)?;
        model.training.dropped = dropped;
        let column = |read: fn(&Step) -> f64| Vector::numbers(steps.iter().map(read));
        let table = Table::new([
            ("degree", column(|step| step.degree as f64)),
            ("t", column(|step| step.t)),
            ("p", column(|step| step.p)),
            ("r2", column(|step| step.r2)),
        ])?;
        let line = |step: &Step| {
            let remark = if step.degree == degree {
                "◂ chosen"
            } else if step.is_needed {
                ""
            } else {
                "not significant"
            };
            vec![
                Cell::count(step.degree),
                Cell::Fixed(step.t, 2),
                Cell::P(step.p),
                Cell::Fixed(step.r2, 4),
                Cell::text(remark),
            ]
        };
        let rule = match self.is_forward {
            true => {
                format!(
                    "Raises the degree, up to {highest}, until the highest power has p of {} or more.",
                    self.alpha
                )
            }
            false => format!(
                "Lowers the degree, from {highest}, until the highest power has p under {}.",
                self.alpha
            ),
        };
        let caution = self.is_forward.then_some(
            "Going forward stops at the first power that is not needed, even if a higher one is; method=backward \
             would find it.",
        );
        let story = Report::titled(format!("Polynomial order: {}", formula.text))
            .text(rule)
            .grid(Grid::new(
                ["degree", "t", "p", "R²", ""],
                steps.iter().map(line),
            ))
            .notes(caution);
        let trail = Trail {
            axis: "degree".into(),
            scale: Scale::Whole,
            positions: steps.iter().map(|step| step.degree as f64).collect(),
            series: vec![String::new(); steps.len()],
            criterion: "|t| of the highest power".into(),
            scores: steps
                .iter()
                .map(|step| Score::exact(step.t.abs()))
                .collect(),
            training: Vec::new(),
            choice: Choice::only(
                steps
                    .iter()
                    .position(|step| step.degree == degree)
                    .unwrap_or(steps.len()),
            ),
        };
        let fields = vec![("degree", (degree as f64).into()), ("steps", table.into())];
        Ok(Chosen::after_selection(model, spec, story, fields, trail))
    }
}

impl PolyOrder {
    fn test(&self, fit: &OlsFit, degree: usize) -> Step {
        let slot = fit.training.recipe.term_slots[0].end - 1;
        let estimate = fit.coefficients.estimates[slot];
        let t = if fit.can_test() {
            estimate
                / fit
                    .coefficients
                    .standard_errors()
                    .map_or(f64::NAN, |errors| errors[slot])
        } else {
            f64::NAN
        };
        let p = t_two_sided(t, fit.df_resid());
        // In an exact fit a power is needed if it is there at all.
        let is_there = !fit.can_test()
            && estimate.abs() * fit.solution.lengths[slot] > 1e-9 * fit.tss.sqrt()
            && fit.tss > 0.0;
        Step {
            degree,
            t,
            p,
            r2: fit.r2(),
            is_needed: p < self.alpha || is_there,
        }
    }
}
