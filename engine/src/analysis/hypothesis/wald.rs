//! Wald's test of linear restrictions.

use super::obstacle;
use super::reader::{Equality, Reader};
use crate::analysis::applicability::not_applicable;
use crate::context::Context;
use crate::error::Result;
use crate::model::{Coefficients, Fit, NotEstimable, Value};
use crate::numeric::Matrix;
use crate::numeric::triangular::whitened_length;
use crate::report::{Cell, Grid, Report};
use crate::syntax::Expr;
use crate::words::{exact, p_clause};

/// The customary level, which decides only the wording of the verdict.
const SIGNIFICANT: f64 = 0.05;

pub struct HypothesisTest {
    pub restrictions: Vec<Restriction>,
    /// NaN where no test is possible.
    pub f: f64,
    /// The number of independent restrictions.
    pub df: f64,
    /// Infinite where the test is by chi-square.
    pub df_resid: f64,
    pub p: f64,
    /// Why there is no test, if there is none.
    pub obstacle_note: Option<String>,
}

pub struct Restriction {
    pub statement: String,
    /// The left side less the right, at the estimates.
    pub difference: f64,
    pub se: f64,
}

/// The hypotheses as weights · β + constants = 0.
struct System {
    /// A row for each hypothesis, and a column for each slot.
    weights: Matrix,
    constants: Vec<f64>,
}

impl System {
    fn new(equalities: &[Equality], slots: usize) -> Self {
        let weight = |row: usize, slot: usize| equalities[row].difference[slot];
        let constants = equalities.iter().map(|each| each.difference[slots]);
        Self {
            weights: Matrix::from_fn(equalities.len(), slots, weight),
            constants: constants.collect(),
        }
    }

    /// Restrictions that follow from the others are passed over, but those that contradict them
    /// are an error.
    fn rank(&self, context: &Context) -> Result<usize> {
        // Otherwise a coefficient's units would decide whether its weight looks like rounding.
        let mut by_slot = self.weights.transpose();
        for mut weights in by_slot.row_iter_mut() {
            let largest = weights.amax();
            if largest > 0.0 {
                weights /= largest;
            }
        }
        let (rank, _, is_consistent) = whitened_length(&by_slot, &self.constants, context)?;
        if !is_consistent {
            refuse!("these hypotheses contradict each other"; "remove one");
        }
        Ok(rank)
    }

    /// The left sides at the estimates.
    fn differences(&self, coefficients: &Coefficients) -> Vec<f64> {
        let combinations = coefficients.combinations(&self.weights);
        let pairs = combinations.iter().zip(&self.constants);
        pairs.map(|(value, constant)| value + constant).collect()
    }
}

impl HypothesisTest {
    /// `number` evaluates whatever is not a coefficient.
    pub fn of(
        fit: &Fit,
        statements: &[&Expr],
        number: &mut dyn FnMut(&Expr) -> Result<f64>,
        context: &Context,
    ) -> Result<Self> {
        let refusal = || not_applicable(fit, "test");
        let coefficients = fit.coefficients().filter(|_| fit.covariance().is_some());
        let coefficients = coefficients.ok_or_else(refusal)?;
        let recipe = fit.recipe();
        let mut reader = Reader { recipe, number };
        let mut equalities = Vec::new();
        for statement in statements {
            equalities.extend(reader.equalities(statement)?);
        }
        let system = System::new(&equalities, coefficients.slots());
        let rank = system.rank(context)?;

        let weights = &system.weights;
        let differences = system.differences(coefficients);
        let wald = coefficients.wald(&differences, weights, context)?;
        let wald = wald.ok_or_else(refusal)?;
        let quantities = coefficients.delta(&differences, weights);
        let mut restrictions = Vec::new();
        for (equality, quantity) in equalities.into_iter().zip(quantities) {
            restrictions.push(Restriction {
                statement: equality.text,
                difference: quantity.estimate,
                se: quantity.se,
            });
        }
        // Wald's count passes over the columns that were left out.
        let is_undetermined = wald.obstacle.is_some_and(NotEstimable::hides_estimate);
        let note = |cause| obstacle::note(cause, &coefficients.null_space, weights, &recipe.labels);
        Ok(Self {
            restrictions,
            f: wald.f,
            df: if is_undetermined {
                rank as f64
            } else {
                wald.df
            },
            df_resid: wald.df_denominator,
            p: wald.p,
            obstacle_note: wald.obstacle.map(note),
        })
    }

    pub fn into_value(self, fit: &Fit) -> Value {
        let Self { f, df, p, .. } = self;
        let statistic = if self.df_resid.is_finite() {
            let label = format!("F ({df}, {})", exact((self.df_resid * 10.0).round() / 10.0));
            (label, Cell::Number(f))
        } else {
            (format!("Chi-square ({df})"), Cell::Number(f * df))
        };
        let lines = self.restrictions.iter().map(Restriction::line);
        let report = Report::titled(format!("Test in {}", fit.formula().text))
            .grid(Grid::new(["hypothesis", "left - right", "se"], lines))
            .facts([statistic, ("p".into(), Cell::P(p))])
            .notes(self.obstacle_note.or_else(|| verdict(p)))
            .notes(fit.selection_caveat());
        Value::record([("f", f), ("df", df), ("p", p)]).shown_as(report)
    }
}

impl Restriction {
    fn line(&self) -> Vec<Cell> {
        vec![
            Cell::text(&self.statement),
            Cell::Number(self.difference),
            Cell::Number(self.se),
        ]
    }
}

fn verdict(p: f64) -> Option<String> {
    if p.is_nan() {
        return None;
    }
    let evidence = p_clause(p);
    Some(if p < SIGNIFICANT {
        format!("The data are evidence against this hypothesis ({evidence}).")
    } else {
        format!(
            "The data are consistent with this hypothesis ({evidence}), which does not prove it."
        )
    })
}
