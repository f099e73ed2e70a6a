//! Variance inflation factors. In a generalised linear model they are those of the design under
//! the working weights.

mod centring;
mod inflation;
mod wide_factor;

pub use inflation::{Inflation, TROUBLING_VIF, centred_inflations};

use crate::context::Context;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Fit, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::listed;
use inflation::inflations;

pub fn vif(fit: &Fit, context: &Context) -> Result<Value> {
    Collinearity::of(fit, context)?.into_value(fit.formula())
}

pub struct Collinearity {
    /// One for each term.
    pub inflations: Vec<Inflation>,
    /// Some are troubling, but none is once whatever is multiplied has been centred.
    pub is_cured_by_centring: bool,
}

impl Collinearity {
    pub fn of(fit: &Fit, context: &Context) -> Result<Self> {
        let inflations = inflations(fit, None, context)?;
        let is_cured_by_centring = inflations.iter().any(Inflation::is_troubling)
            && !centred_inflations(fit, context)?
                .iter()
                .any(Inflation::is_troubling);
        Ok(Self {
            inflations,
            is_cured_by_centring,
        })
    }

    pub fn into_value(self, formula: &Formula) -> Result<Value> {
        let labels = formula.term_labels();
        let terms = &self.inflations;
        let table = Table::new([
            ("term", Vector::texts(&labels)),
            ("df", Vector::counts(terms.iter().map(|term| term.df))),
            ("vif", Vector::numbers(terms.iter().map(|term| term.vif))),
        ])?;
        let has_roots = terms.iter().any(|term| term.df > 1);
        let mut headings = vec!["term", "df", "vif"];
        headings.extend(has_roots.then_some("df-th root"));
        headings.push("");
        let lines = labels
            .iter()
            .zip(terms)
            .map(|(label, term)| term.line(label, has_roots));
        let mut notes = Vec::new();
        if terms.iter().any(|term| !term.vif.is_nan()) {
            notes.push(self.verdict(&labels, has_roots));
        }
        if has_roots {
            notes.push(
                "A term of several columns has the generalised VIF, judged by its df-th root."
                    .into(),
            );
        }
        if !formula.parts.absorbed.is_empty() {
            notes.push("These are of what the absorbed effects leave of each term.".into());
        }
        let report = Report::titled(format!("Variance inflation: {}", formula.text))
            .text("How many times each estimate's variance exceeds that with uncorrelated terms.")
            .grid(Grid::new(headings, lines))
            .notes(notes);
        Ok(Value::from(table).shown_as(report))
    }

    fn verdict(&self, labels: &[String], has_roots: bool) -> String {
        let high: Vec<&String> = labels
            .iter()
            .zip(&self.inflations)
            .filter(|(_, term)| term.is_troubling())
            .map(|(label, _)| label)
            .collect();
        if high.is_empty() {
            let none = if has_roots { "No root" } else { "None" };
            format!("{none} is over {TROUBLING_VIF}, the usual sign of trouble.")
        } else if self.is_cured_by_centring {
            "The high ones come only from multiplying uncentred variables, and do no harm.".into()
        } else {
            format!(
                "Over {TROUBLING_VIF}: {}. The other terms nearly determine each, so its own \
                 effect is hard to tell.",
                listed(high)
            )
        }
    }
}

impl Inflation {
    fn line(&self, label: &str, has_roots: bool) -> Vec<Cell> {
        let remark = if self.vif.is_nan() {
            "◂ no finite estimate (separation)"
        } else if self.vif.is_infinite() && self.df > 1 {
            "◂ some of it is determined by the others"
        } else if self.vif.is_infinite() {
            "◂ determined by the others"
        } else if self.is_troubling() {
            "◂ high"
        } else {
            ""
        };
        let mut cells = vec![
            Cell::text(label),
            Cell::count(self.df),
            Cell::Number(self.vif),
        ];
        cells.extend(has_roots.then(|| Cell::Number(self.per_column())));
        cells.push(Cell::text(remark));
        cells
    }
}
