//! The covariance of the estimates, classic or robust, and the Wald test that uses it.
//!
//! All of it is done in the solution's orthonormal basis, where the bread of the sandwich is the identity and
//! collinearity costs no digits.

use super::OlsFit;
use crate::context::{checkpoint, require_memory};
use crate::error::Result;
use crate::formula::{Design, Variable};
use crate::model::Coefficients;
use crate::numeric::Matrix;
use crate::numeric::columns::{Block, Columns, Picks, blocks, in_parallel, stretches};
use crate::numeric::distributions::f_tail;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::stats::order;
use crate::numeric::triangular::{Triangle, padded, whitened_length};
use crate::table::groups::Groups;
use crate::words::counted;
use nalgebra::DVector;

#[derive(Clone)]
pub enum Errors {
    Classic,
    /// HC0 to HC3.
    Robust(u8),
    Hac {
        lags: Option<usize>,
        order: Option<Variable>,
    },
    Cluster(Variable),
}

impl Errors {
    pub fn variable(&self) -> Option<&Variable> {
        match self {
            Self::Hac { order, .. } => order.as_ref(),
            Self::Cluster(variable) => Some(variable),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Wald {
    pub f: f64,
    pub df: f64,
    pub p: f64,
    /// The rise in the residual sum of squares under the restrictions.
    pub ss: f64,
}

impl OlsFit {
    pub(super) fn estimate_covariance(&mut self) -> Result<()> {
        if !matches!(self.settings.errors, Errors::Classic) && self.can_test() {
            let (meat, count) = self.meat()?;
            let floors: Vec<f64> = meat
                .diagonal()
                .iter()
                .map(|square| 1e-7 * square.max(0.0).sqrt())
                .collect();
            let triangle = Triangle::from_cross_products(&meat, &floors)?;
            self.spread = Some(padded(&triangle.columns, triangle.kept.len()).transpose());
            self.robust_count = count;
        }
        let scale = if self.spread.is_some() {
            1.0
        } else {
            self.rse()
        };
        self.coefficients = Coefficients::of_solution(
            &self.solution,
            scale,
            self.spread.as_ref(),
            self.df_tests(),
            self.settings.level,
        );
        Ok(())
    }

    /// The middle of the sandwich, and the number of clusters or lags.
    fn meat(&self) -> Result<(Matrix, usize)> {
        let design = self.training.design()?;
        let mut scores = self.model().residuals()?;
        scores
            .iter_mut()
            .zip(self.weights.iter().flatten())
            .for_each(|(score, weight)| *score *= weight);
        match &self.settings.errors {
            Errors::Cluster(variable) => self.clustered(&design, &scores, variable),
            Errors::Hac { lags, order: key } => {
                if self.frequencies.is_some() {
                    refuse!("HAC errors need one row for each time, so they do not go with freq=";
                        "leave one of them out");
                }
                // Newey and West's rule of thumb.
                let lags = lags.unwrap_or((4.0 * (self.n / 100.0).powf(2.0 / 9.0)) as usize);
                if lags >= scores.len() {
                    refuse!("{} need more than {}", counted(lags, "lag"), counted(scores.len(), "row");
                        "use fewer lags");
                }
                let Some(key) = key else {
                    return Ok((self.lagged(&design, &scores, lags)?, lags));
                };
                let positions = order(key.node().per_row(&design.rows)?.values());
                let scores: Vec<f64> = positions.iter().map(|&position| scores[position]).collect();
                Ok((
                    self.lagged(
                        &self.training.recipe.apply(&design.rows.at(positions))?,
                        &scores,
                        lags,
                    )?,
                    lags,
                ))
            }
            Errors::Robust(kind) => Ok((self.unequal(&design, scores, *kind)?, 0)),
            Errors::Classic => unreachable!("classic errors have no sandwich"),
        }
    }

    fn unequal(&self, design: &Design, mut scores: Vec<f64>, kind: u8) -> Result<Matrix> {
        scores
            .iter_mut()
            .zip(self.frequencies.iter().flatten())
            .for_each(|(score, count)| *score /= count.sqrt());
        if kind >= 2 {
            for (score, leverage) in scores.iter_mut().zip(self.leverages()?) {
                // A row of leverage 1 is fitted exactly and tells nothing of its variance.
                *score = if leverage < 1.0 {
                    *score / (1.0 - leverage).powf(f64::from(kind - 1) / 2.0)
                } else {
                    0.0
                };
            }
        }
        let correction = if kind == 1 {
            self.n / self.df_resid()
        } else {
            1.0
        };
        if self.solution.rung != crate::numeric::solve::Rung::CrossProducts {
            return Ok(self.lagged(design, &scores, 0)? * correction);
        }
        // The columns were measured to be well conditioned, so their cross-products serve, and keep factors coded.
        let squares: Vec<f64> = scores.iter().map(|score| score * score).collect();
        let problem = Problem {
            columns: design,
            response: &scores,
            weights: Some(&squares),
            intercept: false,
        };
        let shift = [&self.solution.linear.shift[..], &[0.0]].concat();
        let (cross, slots) = (
            Moments::shifted(&problem, &shift)?.cross,
            self.solution.slots(),
        );
        Ok(self.solution.whitener.transpose()
            * cross.view((0, 0), (slots, slots))
            * &self.solution.whitener
            * correction)
    }

    /// Products of scores up to `lags` apart, with Bartlett's weights.
    fn lagged(&self, design: &Design, scores: &[f64], lags: usize) -> Result<Matrix> {
        let rank = self.solution.rank();
        require_memory(
            12.0 * lags as f64 * design.layout().slots as f64,
            "so many lags",
        )?;
        let parts = in_parallel(&stretches(scores.len(), rank * rank)?, |stretch| {
            let mut meat = Matrix::zeros(rank, rank);
            for range in blocks(stretch.clone(), design.layout().block_rows().max(lags)) {
                let start = range.start.saturating_sub(lags);
                let mut whitened = design
                    .matrix(&Picks::Range(start..range.end), &self.solution.linear.shift)?
                    * &self.solution.whitener;
                let own = DVector::from_column_slice(&scores[start..range.end]);
                whitened
                    .column_iter_mut()
                    .for_each(|mut column| column.component_mul_assign(&own));
                // Half of each row and the weighted rows before it; adding the transpose supplies the rest.
                let mut smoothed = whitened.rows(range.start - start, range.len()) * 0.5;
                for lag in 1..=lags.min(range.end - 1) {
                    checkpoint()?;
                    let first = range.start.max(lag);
                    let mut later = smoothed.rows_mut(first - range.start, range.end - first);
                    later += whitened.rows(first - lag - start, range.end - first)
                        * (1.0 - lag as f64 / (lags + 1) as f64);
                }
                meat += whitened.rows(range.start - start, range.len()).transpose() * smoothed;
            }
            Ok(&meat + meat.transpose())
        })?;
        Ok(parts
            .into_iter()
            .fold(Matrix::zeros(rank, rank), |total, part| total + part))
    }

    fn clustered(
        &self,
        design: &Design,
        scores: &[f64],
        variable: &Variable,
    ) -> Result<(Matrix, usize)> {
        let groups = Groups::new(&[variable.node().per_row(&design.rows)?], scores.len())?;
        let (count, layout) = (groups.count(), design.layout());
        if count < 2 {
            return Err(error!("{} has only one cluster", variable.typed;
                "clustered errors need several, and are reliable from about 30")
            .at(&variable.span));
        }
        require_memory(2.0 * count as f64 * layout.slots as f64, "so many clusters")?;
        let (mut totals, mut block) = (Matrix::zeros(layout.slots, count), Block::default());
        for range in blocks(0..scores.len(), layout.block_rows()) {
            design.fill(&Picks::Range(range.clone()), &mut block)?;
            let mut add = |row: usize, slot: usize, value: f64| {
                totals[(slot, groups.of_row[range.start + row] as usize)] +=
                    scores[range.start + row] * value
            };
            for row in 0..block.rows {
                add(row, 0, 1.0);
                layout.dense.iter().enumerate().for_each(|(index, &slot)| {
                    add(
                        row,
                        slot,
                        block.column(index)[row] - self.solution.linear.shift[slot],
                    )
                });
            }
            block
                .coded()
                .for_each(|(row, slot, value)| add(row, slot, value));
        }
        let whitened = self.solution.whitener.transpose() * totals;
        let correction = count as f64 / (count - 1) as f64 * (self.n - 1.0) / self.df_resid();
        Ok((&whitened * whitened.transpose() * correction, count))
    }

    pub(super) fn directions_beyond_constant(&self) -> Matrix {
        let mut directions = Matrix::identity(self.solution.rank(), self.solution.rank());
        if !self.is_centred {
            return directions;
        }
        let constant = self.solution.constant_direction();
        let pivot = constant.iamax();
        directions
            .row_mut(pivot)
            .copy_from(&(constant.transpose() / -constant[pivot]));
        directions.remove_column(pivot)
    }

    /// Tests that the response has no part along these columns of the solution's orthonormal basis.
    pub fn test_directions(&self, directions: &Matrix) -> Result<Wald> {
        let values = directions.tr_mul(&self.solution.coordinates.column(self.solution.slots()));
        let standardised = |directions: &Matrix| {
            whitened_length(directions, values.as_slice())
                .map(|(rank, squares, _)| (rank as f64, squares))
        };
        let (df, ss) = standardised(directions)?;
        let f = match &self.spread {
            _ if !self.can_test() => f64::NAN,
            None => ss / df / self.rse().powi(2),
            Some(spread) => match standardised(&spread.tr_mul(directions))? {
                (rank, squares) if rank == df => squares / df,
                // Too few clusters to estimate so many variances.
                _ => f64::NAN,
            },
        };
        Ok(Wald {
            f,
            df,
            p: f_tail(f, df, self.df_tests()),
            ss,
        })
    }

    pub fn errors_note(&self) -> Option<String> {
        let count = self.robust_count;
        let kind = match &self.settings.errors {
            _ if self.spread.is_none() => return None,
            Errors::Hac { .. } => {
                format!(
                    "allow for unequal variance and for correlation over {} (HAC)",
                    counted(count, "lag")
                )
            }
            Errors::Cluster(variable) => {
                let caution = if count < 30 {
                    ", which is few, so they may be too small"
                } else {
                    ""
                };
                format!(
                    "are clustered by {}: {count} clusters{caution}",
                    variable.typed
                )
            }
            Errors::Robust(kind) => format!("allow for unequal variance (HC{kind})"),
            Errors::Classic => return None,
        };
        Some(format!("Standard errors {kind}; F is the Wald test."))
    }
}
