//! Variance inflation factors. In a generalised linear model they are those of the design under
//! the working weights.

mod centring;

use super::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Direction, Fit, NotEstimable, Purpose, Value, centred_bread};
use crate::numeric::Matrix;
use crate::numeric::solve::Solution;
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};
use crate::words::listed;
use std::ops::Range;

/// The textbooks' rule of thumb: above it, the other terms explain over 90% of a term's variance.
pub const TROUBLING_VIF: f64 = 10.0;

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
        let inflations = inflations(fit, context)?;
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

pub struct Inflation {
    pub df: usize,
    /// Fox and Monette's generalised VIF; infinite for each term in an exact dependence, and
    /// missing for one that separation leaves with no finite estimate.
    pub vif: f64,
}

impl Inflation {
    fn infinite(df: usize) -> Self {
        Self {
            df,
            vif: f64::INFINITY,
        }
    }

    fn missing(slots: &Range<usize>) -> Self {
        Self {
            df: slots.len(),
            vif: f64::NAN,
        }
    }

    /// The volume of a term's centred columns times that of their covariance. The other columns give
    /// the same figure, so the fewer are taken.
    fn of_slots(solution: &Solution, slots: Range<usize>) -> Self {
        let predictors = solution.kept[1..].iter().copied();
        let (kept, others): (Vec<usize>, Vec<usize>) =
            predictors.partition(|it| slots.contains(it));
        if kept.is_empty() {
            return Self::infinite(slots.len());
        }
        let fewer = if others.len() < kept.len() {
            &others
        } else {
            &kept
        };
        let centred = solution.coordinates.columns(fewer).remove_row(0);
        let covariance_root = solution.whitener.rows(fewer).transpose();
        let log_vif = log_gram_determinant(centred) + log_gram_determinant(covariance_root);
        Self {
            df: kept.len(),
            vif: log_vif.exp().max(1.0),
        }
    }

    /// On the scale of a single column's VIF.
    pub fn per_column(&self) -> f64 {
        self.vif.powf(1.0 / self.df.max(1) as f64)
    }

    pub fn is_troubling(&self) -> bool {
        self.per_column() > TROUBLING_VIF
    }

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

/// ln det(XᵀX).
fn log_gram_determinant(columns: Matrix) -> f64 {
    if columns.is_empty() {
        return 0.0;
    }
    let diagonal = columns.qr().r().diagonal();
    2.0 * diagonal.iter().map(|entry| entry.abs().ln()).sum::<f64>()
}

/// One for each term.
fn inflations(fit: &Fit, context: &Context) -> Result<Vec<Inflation>> {
    let sample = fit.any_sample()?;
    let Some((inference, coefficients)) = fit.details.inference().zip(fit.coefficients()) else {
        return Err(not_applicable(fit, "vif"));
    };
    let term_slots = &sample.recipe.term_slots;
    let null_space = &coefficients.null_space;
    let is_separated = null_space.involved(NotEstimable::Separated, coefficients.slots());
    let has_separated = |slots: &Range<usize>| is_separated[slots.clone()].contains(&true);
    if term_slots.iter().all(has_separated) {
        return Ok(term_slots.iter().map(Inflation::missing).collect());
    }
    let solution = match fit.any_least_squares(context)? {
        Some(view) if fit.is_scanned() => view.centred_solution()?,
        _ if sample.formula.intercept => centred_bread(inference, sample, context)?,
        // The constant is then added under each row's working weight.
        _ => centred_bread(inference, fit.sample()?, context)?,
    };
    let mut inflations = Vec::new();
    for (slots, is_tied) in term_slots.iter().zip(tied_terms(&solution, term_slots)) {
        inflations.push(if has_separated(slots) {
            Inflation::missing(slots)
        } else if is_tied {
            Inflation::infinite(slots.len())
        } else {
            Inflation::of_slots(&solution, slots.clone())
        });
    }
    Ok(inflations)
}

/// For each term, whether it shares an exact dependence with another. One within a term, as among a
/// factor's levels and the constant, inflates nothing.
fn tied_terms(solution: &Solution, term_slots: &[Range<usize>]) -> Vec<bool> {
    let term_of = |slot: usize| term_slots.iter().position(|slots| slots.contains(&slot));
    let mut is_tied = vec![false; term_slots.len()];
    for slot in (1..solution.slots()).filter(|&slot| !solution.is_kept(slot)) {
        let parts = Direction::of_dependence(solution, slot, NotEstimable::Aliased).parts;
        let terms: Vec<usize> = parts.iter().filter_map(|part| term_of(part.0)).collect();
        if terms.iter().any(|&term| term != terms[0]) {
            for term in terms {
                is_tied[term] = true;
            }
        }
    }
    is_tied
}

/// The inflations after centring whatever is multiplied. A product is always correlated with its
/// uncentred factors, and that says nothing about the data.
pub fn centred_inflations(fit: &Fit, context: &Context) -> Result<Vec<Inflation>> {
    let sample = fit.any_sample()?;
    let Some(formula) = centring::centred_formula(sample, context)? else {
        return inflations(fit, context);
    };
    let sample = sample.with_formula(formula, context)?;
    let refit = fit.spec.fit_sample(Purpose::Prediction, sample, context)?;
    inflations(&refit, context)
}
