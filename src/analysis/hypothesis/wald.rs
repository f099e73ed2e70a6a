//! Wald's test of linear restrictions.

use super::reader::Reader;
use crate::analysis::applicability::not_applicable;
use crate::error::Result;
use crate::formula::Formula;
use crate::model::{Coefficients, Model, Value};
use crate::numeric::Matrix;
use crate::numeric::distributions::f_tail;
use crate::numeric::solve::Solution;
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
}

pub struct Restriction {
    pub statement: String,
    /// The left side less the right, at the estimates.
    pub difference: f64,
    pub se: f64,
}

/// The hypotheses as weightsᵀ · β + constants = 0.
struct System {
    /// A column for each hypothesis.
    weights: Matrix,
    constants: Vec<f64>,
    /// The left sides at the estimates.
    differences: Vec<f64>,
}

impl System {
    fn read(
        statements: &[&Expr],
        mut reader: Reader,
        coefficients: &Coefficients,
        solution: &Solution,
    ) -> Result<Self> {
        let slots = solution.slots();
        let mut system = Self {
            weights: Matrix::zeros(slots, statements.len()),
            constants: Vec::new(),
            differences: Vec::new(),
        };
        for (index, statement) in statements.iter().enumerate() {
            let combination = reader.difference(statement)?;
            let used: Vec<usize> = (0..slots)
                .filter(|&slot| combination[slot] != 0.0)
                .collect();
            if used.is_empty() || used.iter().any(|&slot| !solution.is_kept(slot)) {
                let error = error!("this says nothing of a coefficient that was estimated";
                    "m.coef lists them, and m.aliased those left out");
                return Err(error.at(&statement.span));
            }
            let estimate: f64 = used
                .iter()
                .map(|&slot| combination[slot] * coefficients.estimates[slot])
                .sum();
            let constant = combination[slots];
            system
                .weights
                .set_column(index, &combination.rows(0, slots));
            system.constants.push(constant);
            system.differences.push(estimate + constant);
        }
        Ok(system)
    }

    /// Restrictions that follow from the others are passed over, but those that contradict them
    /// are an error.
    fn rank(&self, solution: &Solution) -> Result<usize> {
        let whitened = solution.root().tr_mul(&self.weights);
        let (rank, _, is_consistent) = whitened_length(&whitened, &self.constants)?;
        if !is_consistent {
            refuse!("these hypotheses contradict each other"; "remove one");
        }
        Ok(rank)
    }
}

impl HypothesisTest {
    /// `number` evaluates whatever is not a coefficient.
    pub fn of(
        model: &dyn Model,
        statements: &[&Expr],
        number: &mut dyn FnMut(&Expr) -> Result<f64>,
    ) -> Result<Self> {
        let refusal = || not_applicable(model, "test");
        let coefficients = model.coefficients().ok_or_else(refusal)?;
        let uncertainty = coefficients.uncertainty.as_ref().ok_or_else(refusal)?;
        let solution = model.solution().ok_or_else(refusal)?;
        let recipe = &model.training().recipe;
        let system = System::read(
            statements,
            Reader { recipe, number },
            coefficients,
            solution,
        )?;
        let rank = system.rank(solution)?;
        let df = rank as f64;

        let mut root = uncertainty.root.clone();
        root.row_mut(0).copy_from_slice(&uncertainty.intercept_row);
        // The differences have the covariance difference_rootᵀ · difference_root.
        let difference_root = root.tr_mul(&system.weights);
        let mut f = f64::NAN;
        if uncertainty.df > 0.0 {
            let (covariance_rank, wald, _) =
                whitened_length(&difference_root, &system.differences)?;
            if covariance_rank == rank {
                f = wald / df;
            }
        }
        let mut restrictions = Vec::new();
        for (index, statement) in statements.iter().enumerate() {
            restrictions.push(Restriction {
                statement: statement.to_string(),
                difference: system.differences[index],
                se: difference_root.column(index).norm(),
            });
        }
        Ok(Self {
            restrictions,
            f,
            df,
            df_resid: uncertainty.df,
            p: f_tail(f, df, uncertainty.df),
        })
    }

    pub fn into_value(self, formula: &Formula) -> Value {
        let Self { f, df, p, .. } = self;
        let statistic = if self.df_resid.is_finite() {
            let label = format!("F ({df}, {})", exact(self.df_resid));
            (label, Cell::Number(f))
        } else {
            (format!("Chi-square ({df})"), Cell::Number(f * df))
        };
        let lines = self.restrictions.iter().map(Restriction::line);
        let report = Report::titled(format!("Test in {}", formula.text))
            .grid(Grid::new(["hypothesis", "left - right", "se"], lines))
            .facts([statistic, ("p".into(), Cell::P(p))])
            .notes([verdict(p)]);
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

fn verdict(p: f64) -> String {
    let evidence = p_clause(p);
    if p.is_nan() {
        "The fit leaves too little to estimate the error with, so there is no test.".into()
    } else if p < SIGNIFICANT {
        format!("The data speak against this ({evidence}).")
    } else {
        format!("The data are consistent with this ({evidence}), which does not prove it.")
    }
}
