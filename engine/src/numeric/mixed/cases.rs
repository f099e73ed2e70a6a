//! Small problems for the tests, and the textbook's formulas on the whole covariance of the response.

use super::fit::{MixedSolution, fit_mixed};
use super::problem::{MixedProblem, RandomColumns};
use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::Augmented;
use crate::numeric::matrix::Matrix;
use crate::numeric::random::Random;
use nalgebra::DVector;
use std::f64::consts::TAU;

#[derive(Clone)]
pub struct Term {
    pub codes: Vec<u32>,
    pub columns: Vec<Vec<f64>>,
    pub is_correlated: bool,
}

impl Term {
    pub fn new(codes: impl IntoIterator<Item = usize>, slopes: &[&[f64]]) -> Self {
        let codes: Vec<u32> = codes.into_iter().map(|code| code as u32).collect();
        let mut columns = vec![vec![1.0; codes.len()]];
        columns.extend(slopes.iter().map(|slope| slope.to_vec()));
        Self {
            codes,
            columns,
            is_correlated: true,
        }
    }

    pub fn levels(&self) -> usize {
        *self.codes.iter().max().unwrap() as usize + 1
    }

    /// The columns of Z for one level.
    pub fn level(&self, level: usize) -> Matrix {
        Matrix::from_fn(self.codes.len(), self.columns.len(), |row, effect| {
            self.columns[effect][row] * f64::from(self.codes[row] as usize == level)
        })
    }
}

#[derive(Clone, Default)]
pub struct Case {
    pub fixed: Vec<Vec<f64>>,
    pub y: Vec<f64>,
    pub precisions: Option<Vec<f64>>,
    pub frequencies: Option<Vec<f64>>,
    pub terms: Vec<Term>,
    pub is_ml: bool,
}

impl Case {
    pub fn one_way(y: &[f64], size: usize) -> Self {
        let terms = vec![Term::new((0..y.len()).map(|row| row / size), &[])];
        Self {
            y: y.to_vec(),
            terms,
            ..Self::default()
        }
    }

    /// A slope in eight groups, classes nested in those, and a crossed grouping.
    pub fn simulated(seed: u64) -> Self {
        let rows = 48;
        let mut random = Random::new(seed);
        let x: Vec<f64> = (0..rows).map(|_| 3.0 + random.normal()).collect();
        let terms = vec![
            Term::new((0..rows).map(|_| random.below(3)), &[]),
            Term::new((0..rows).map(|row| row / 6), &[&x]),
            Term::new((0..rows).map(|row| row / 2), &[]),
        ];
        let mut y = DVector::from_fn(rows, |_, _| random.normal());
        for term in &terms {
            for level in 0..term.levels() {
                y += term.level(level)
                    * DVector::from_fn(term.columns.len(), |_, _| random.normal());
            }
        }
        Self {
            fixed: vec![x],
            y: y.as_slice().to_vec(),
            precisions: Some((0..rows).map(|_| 0.5 + random.uniform()).collect()),
            terms,
            ..Self::default()
        }
    }

    pub fn with_problem<T>(&self, work: impl FnOnce(&MixedProblem) -> T) -> T {
        let context = Context::default();
        // An aliased column comes last, so that there is always one to count the rows by.
        let zeros = vec![0.0; self.y.len()];
        let fixed = self.fixed.iter().chain([&zeros]).map(Vec::as_slice);
        let terms = self.terms.iter().map(|term| RandomColumns {
            codes: &term.codes,
            levels: term.levels(),
            columns: term.columns.clone(),
            is_correlated: term.is_correlated,
        });
        work(&MixedProblem {
            columns: &Augmented::new(None, fixed.collect(), &context),
            intercept: true,
            response: &self.y,
            precisions: self.precisions.as_deref(),
            frequencies: self.frequencies.as_deref(),
            terms: &terms.collect::<Vec<_>>(),
            is_reml: !self.is_ml,
        })
    }

    pub fn try_fit(&self) -> Result<MixedSolution> {
        self.with_problem(fit_mixed)
    }

    pub fn fit(&self) -> MixedSolution {
        let fit = self.try_fit().unwrap();
        assert!(fit.is_converged);
        fit
    }

    pub fn dense(&self, sigma: f64, covariances: &[Matrix]) -> Dense {
        let rows = self.y.len();
        let precision = |row: usize| self.precisions.as_ref().map_or(1.0, |all| all[row]);
        let noise = DVector::from_fn(rows, |row, _| sigma * sigma / precision(row));
        let mut v = Matrix::from_diagonal(&noise);
        for (term, covariance) in self.terms.iter().zip(covariances) {
            for z in (0..term.levels()).map(|level| term.level(level)) {
                v += &z * covariance * z.transpose();
            }
        }
        let x = Matrix::from_vec(rows, self.fixed.len(), self.fixed.concat()).insert_column(0, 1.0);
        let y = DVector::from_column_slice(&self.y);
        let inverse = v.clone().try_inverse().unwrap();
        let covariance = (x.transpose() * &inverse * &x).try_inverse().unwrap();
        let beta = &covariance * x.transpose() * &inverse * &y;
        let residuals = y - &x * &beta;
        let scores = &inverse * &residuals;
        let mut criterion = v.determinant().ln() + residuals.dot(&scores) + rows as f64 * TAU.ln();
        if !self.is_ml {
            criterion -= (&covariance * TAU).determinant().ln();
        }
        Dense {
            criterion,
            beta,
            covariance,
            inverse,
            scores,
        }
    }
}

pub struct Dense {
    pub criterion: f64,
    pub beta: DVector<f64>,
    pub covariance: Matrix,
    /// V⁻¹, and that times the marginal residuals.
    pub inverse: Matrix,
    pub scores: DVector<f64>,
}
