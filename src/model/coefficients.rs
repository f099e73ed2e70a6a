//! The per-term view of any model that is linear in its design.

use crate::error::Result;
use crate::formula::Recipe;
use crate::numeric::Matrix;
use crate::numeric::distributions::{t_critical, t_two_sided};
use crate::numeric::linear::Linear;
use crate::numeric::solve::Solution;
use crate::report::{Cell, Grid};
use crate::table::{Table, Vector};
use crate::words::percent;

pub struct Coefficients {
    pub linear: Linear,
    /// By slot; missing where a column was left out.
    pub estimates: Vec<f64>,
    pub uncertainty: Option<Uncertainty>,
}

pub struct Uncertainty {
    /// The covariance of `linear.weights` is root · rootᵀ.
    pub root: Matrix,
    /// The first row of `root` for the unshifted intercept.
    pub intercept_row: Vec<f64>,
    /// Infinite for z tests; zero where no test is possible.
    pub df: f64,
    pub level: f64,
    /// Slots whose estimates run off to infinity, and so have no standard error.
    pub unbounded: Vec<usize>,
}

impl Uncertainty {
    pub fn critical(&self) -> f64 {
        t_critical(self.level, self.df)
    }
}

impl Coefficients {
    pub fn without_errors(linear: Linear) -> Self {
        Self {
            estimates: linear.coefficients(),
            linear,
            uncertainty: None,
        }
    }

    /// In the solution's orthonormal basis the estimates have covariance `scale²`, times `spread · spreadᵀ` if given.
    pub fn of_solution(
        solution: &Solution,
        scale: f64,
        spread: Option<&Matrix>,
        df: f64,
        level: f64,
    ) -> Self {
        let scaled = |matrix: &Matrix| {
            spread.map_or_else(|| matrix * scale, |spread| matrix * spread * scale)
        };
        let intercept_row = scaled(&Matrix::from_row_slice(
            1,
            solution.rank(),
            &solution.intercept_row,
        ))
        .as_slice()
        .to_vec();
        let estimate = |slot| {
            if solution.is_kept(slot) {
                solution.coefficients[slot]
            } else {
                f64::NAN
            }
        };
        Self {
            linear: solution.linear.clone(),
            estimates: (0..solution.slots()).map(estimate).collect(),
            uncertainty: Some(Uncertainty {
                root: scaled(&solution.whitener),
                intercept_row,
                df,
                level,
                unbounded: Vec::new(),
            }),
        }
    }

    /// By slot.
    pub fn standard_errors(&self) -> Option<Vec<f64>> {
        let Uncertainty {
            root,
            intercept_row,
            unbounded,
            ..
        } = self.uncertainty.as_ref()?;
        let mut squares = vec![0.0; root.nrows()];
        root.column_iter().for_each(|column| {
            squares
                .iter_mut()
                .zip(&column)
                .for_each(|(sum, value)| *sum += value * value)
        });
        squares[0] = intercept_row.iter().map(|value| value * value).sum();
        unbounded.iter().for_each(|&slot| squares[slot] = f64::NAN);
        Some(
            squares
                .iter()
                .zip(&self.estimates)
                .map(|(square, estimate)| {
                    if estimate.is_nan() {
                        f64::NAN
                    } else {
                        square.sqrt()
                    }
                })
                .collect(),
        )
    }

    /// Named columns, by slot.
    pub fn columns(&self) -> Vec<(&'static str, Vec<f64>)> {
        let mut columns = vec![("estimate", self.estimates.clone())];
        if let (Some(uncertainty), Some(errors)) = (&self.uncertainty, self.standard_errors()) {
            let each = |combine: &dyn Fn(f64, f64) -> f64| {
                self.estimates
                    .iter()
                    .zip(&errors)
                    .map(|(&estimate, &se)| combine(estimate, se))
                    .collect()
            };
            let ratio = |estimate: f64, se: f64| {
                if uncertainty.df > 0.0 && se > 0.0 {
                    estimate / se
                } else {
                    f64::NAN
                }
            };
            let critical = uncertainty.critical();
            columns.extend([
                ("se", errors.clone()),
                (
                    if uncertainty.df.is_finite() { "t" } else { "z" },
                    each(&ratio),
                ),
                (
                    "p",
                    each(&|estimate, se| t_two_sided(ratio(estimate, se), uncertainty.df)),
                ),
                ("lower", each(&|estimate, se| estimate - critical * se)),
                ("upper", each(&|estimate, se| estimate + critical * se)),
            ]);
        }
        columns
    }

    pub fn table(&self, recipe: &Recipe) -> Result<Table> {
        let slots = recipe.coefficient_slots();
        let numbers = self
            .columns()
            .into_iter()
            .map(|(name, values)| (name, Vector::numbers(values[slots.clone()].to_vec())));
        Table::new(
            [("term", Vector::texts(&recipe.labels[slots.clone()]))]
                .into_iter()
                .chain(numbers),
        )
    }

    pub fn grid(&self, recipe: &Recipe) -> Grid {
        let columns = self.columns();
        let level = percent(
            self.uncertainty
                .as_ref()
                .map_or(0.0, |uncertainty| uncertainty.level),
        );
        let header = |name: &str| match name {
            "lower" => format!("{level} low"),
            "upper" => format!("{level} high"),
            _ => name.to_owned(),
        };
        let row = |slot: usize| {
            let cell = |(name, values): &(&str, Vec<f64>)| match *name {
                "estimate" => Cell::Number(values[slot]),
                "t" | "z" => Cell::Fixed(values[slot], 2).or_blank(),
                "p" => Cell::P(values[slot]).or_blank(),
                _ => Cell::Number(values[slot]).or_blank(),
            };
            [Cell::text(&recipe.labels[slot])]
                .into_iter()
                .chain(columns.iter().map(cell))
                .collect()
        };
        Grid::new(
            ["term"]
                .into_iter()
                .chain(columns.iter().map(|(name, _)| *name))
                .map(header),
            recipe.coefficient_slots().map(row),
        )
    }
}
