//! The summary, fields and notes of an `svr` fit, and its tube.

use super::kernel::Kernel;
use super::machine::Outcome;
use super::smo::CONVERGED_GAP;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Details, Fields, Fit, Tube};
use crate::numeric::stats::weighted_mean;
use crate::report::{Cell, Report};
use crate::table::Vector;
use crate::words::{grouped, num, percent};

/// From here up a gap reads better as a decimal than as a power of ten.
const LEAST_DECIMAL_GAP: f64 = 0.01;

pub struct SvrDetails {
    pub outcome: Outcome,
}

impl SvrDetails {
    fn has_converged(&self) -> bool {
        self.outcome.gap <= CONVERGED_GAP
    }
}

fn kernel_in_words(kernel: Kernel) -> String {
    match kernel {
        Kernel::Linear => "Linear kernel".to_owned(),
        Kernel::Polynomial {
            gamma,
            degree,
            constant,
        } => format!(
            "Polynomial kernel ({} a·b + {})^{degree}",
            num(gamma),
            num(constant)
        ),
        Kernel::Gaussian { gamma } => format!("Gaussian kernel with γ = {}", num(gamma)),
    }
}

fn gap_in_words(gap: f64) -> String {
    if gap == 0.0 {
        "0".to_owned()
    } else if gap >= LEAST_DECIMAL_GAP {
        format!("{gap:.2}")
    } else {
        format!("{gap:.0e}")
    }
}

/// Frequencies can add up to more than an integer holds.
fn count_in_words(count: f64) -> String {
    if count < usize::MAX as f64 {
        grouped(count.round() as usize)
    } else {
        num(count)
    }
}

/// What makes the problem too hard to solve.
fn convergence_advice(fit: &Fit, kernel: Kernel) -> String {
    let roles = &fit.spec.roles;
    let cause = match (&roles.weights, &roles.freq) {
        (None, None) => "",
        (Some(_), None) => "C times the weights is too large. ",
        (None, Some(_)) => "C times the frequencies is too large. ",
        (Some(_), Some(_)) => "C times the weights and frequencies is too large. ",
    };
    match kernel {
        Kernel::Polynomial { .. } => format!("{cause}Lower C, or the degree."),
        Kernel::Linear | Kernel::Gaussian { .. } => format!("{cause}Lower C."),
    }
}

impl Details for SvrDetails {
    fn title(&self, _fit: &Fit) -> String {
        "Support vector regression".into()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let outcome = &self.outcome;
        let mut report = Report::default().text(format!(
            "{}, on standardised predictors. Residuals within ε cost nothing; beyond it, each unit \
             costs C.",
            kernel_in_words(outcome.kernel)
        ));
        if fit.coefficients().is_some() {
            report = report.grid(fit.coefficient_grid());
        }
        let totals = &outcome.placement.totals;
        let share = percent(totals.support / totals.observations);
        let support = format!("{} ({share})", count_in_words(totals.support));

        let mut facts = vec![
            ("C", Cell::Number(outcome.cost)),
            ("ε", Cell::Number(outcome.epsilon)),
            ("Support vectors", Cell::Text(support)),
            ("Outside the tube", Cell::Datum(totals.outside)),
            ("Total slack", Cell::Number(totals.slack)),
            ("Duality gap", Cell::Text(gap_in_words(outcome.gap))),
        ];
        facts.extend(fit.training_facts(context)?);
        Ok(report.facts(facts))
    }

    fn add_fields<'a>(&'a self, _fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        let outcome = &self.outcome;
        fields.add("C", outcome.cost);
        fields.add("epsilon", outcome.epsilon);
        fields.add("support", outcome.placement.totals.support);
        fields.add("gap", outcome.gap);
        if let Some(gamma) = outcome.kernel.gamma() {
            fields.add("gamma", gamma);
        }
        fields.add("converged", Vector::bool(self.has_converged()));
        fields.per_row("slack", || Ok(self.outcome.placement.slack.clone()));
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if !self.has_converged() {
            notes.push(format!(
                "The solver did not converge: its objective may be {} from the minimum. {}",
                percent(self.outcome.gap),
                convergence_advice(fit, self.outcome.kernel)
            ));
        }
        let sample = fit.sample()?;
        if let Some(weights) = &sample.precisions {
            notes.push(format!(
                "The weights multiply C, so their scale matters: small ones flatten the fit. These \
                 average {}.",
                num(weighted_mean(weights, sample.frequencies()))
            ));
        }
        if self.outcome.placement.totals.support == 0.0 {
            notes.push("The tube holds every row, so the fit is flat. Lower epsilon.".into());
        }
        Ok(notes)
    }

    fn tube(&self) -> Option<Tube<'_>> {
        Some(Tube {
            epsilon: self.outcome.epsilon,
            is_support: &self.outcome.placement.is_support,
        })
    }
}
