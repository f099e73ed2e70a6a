//! A fitted `svr` as a model: its summary, fields and notes.

use super::kernel::Kernel;
use super::machine::{Machine, TubeTotals};
use crate::error::Result;
use crate::estimators::training_fit;
use crate::formula::Design;
use crate::model::{Coefficients, Fields, Model, Training};
use crate::report::{Cell, Report};
use crate::table::Vector;
use crate::words::{grouped, num, percent};

pub struct SvrFit {
    pub(super) training: Training,
    pub(super) machine: Machine,
    /// The tube's half-width.
    pub epsilon: f64,
    /// For each training row.
    pub is_support: Vec<bool>,
    pub(super) slack: Vec<f64>,
    pub(super) totals: TubeTotals,
    pub(super) coefficients: Option<Coefficients>,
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

impl Model for SvrFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Support vector regression".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.machine.predict(design)
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        self.coefficients.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let machine = &self.machine;
        let mut report = Report::default().text(format!(
            "{}, on standardised predictors. Errors within ε cost nothing; beyond it, each unit \
             costs C.",
            kernel_in_words(machine.kernel)
        ));
        if let Some(coefficients) = &self.coefficients {
            report = report.grid(coefficients.grid(&self.training.recipe));
        }
        let totals = &self.totals;
        let share = percent(totals.support / totals.observations);
        let support = format!("{} ({share})", grouped(totals.support.round() as usize));

        let mut facts = vec![
            ("C", Cell::Number(machine.cost)),
            ("ε", Cell::Number(machine.epsilon)),
            ("Support vectors", Cell::Text(support)),
            ("Outside the tube", Cell::Datum(totals.outside)),
            ("Total slack", Cell::Number(totals.slack)),
            ("Duality gap", Cell::Text(format!("{:.0e}", machine.gap))),
        ];
        facts.extend(training_fit(self)?);
        Ok(report.facts(facts))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        let machine = &self.machine;
        fields.add("C", machine.cost);
        fields.add("epsilon", machine.epsilon);
        fields.add("support", self.totals.support);
        fields.add("gap", machine.gap);
        if let Some(gamma) = machine.kernel.gamma() {
            fields.add("gamma", gamma);
        }
        fields.add("converged", Vector::bool(machine.has_converged()));
        fields.lazy("slack", || {
            Ok(Vector::numbers(self.training.rows.padded(&self.slack)))
        });
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if !self.machine.has_converged() {
            notes.push(format!(
                "The solver did not converge: its objective may be {} from the best. Lower C, or \
                 the degree.",
                percent(self.machine.gap)
            ));
        }
        if self.totals.support == 0.0 {
            notes.push("The tube holds every row, so the fit is flat. Lower epsilon.".into());
        }
        Ok(notes)
    }
}
