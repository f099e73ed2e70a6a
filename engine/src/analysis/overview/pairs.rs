//! What each pair of columns has in common, on the rows that have both values.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::{Augmented, in_parallel};
use crate::numeric::kernels::all_finite;
use crate::numeric::moments::{Moments, Problem};
use crate::numeric::stats;
use crate::numeric::sums::{PairSums, Sums};
use crate::scan::Merge;
use crate::table::{Table, Vector};
use serde::{Deserialize, Serialize};

/// Columns without gaps share one pass of cross-products; the others go pair by pair.
pub struct Pairs {
    columns: Vec<Vector>,
    height: usize,
    /// The columns that `moments` holds, from its slot 1 on.
    complete: Vec<usize>,
    moments: Moments,
    pub has_gaps: bool,
    is_correlation: bool,
    by_rank: bool,
}

impl Pairs {
    pub fn new(
        table: &Table,
        is_correlation: bool,
        by_rank: bool,
        context: &Context,
    ) -> Result<Self> {
        let height = table.height();
        let columns: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
        let mut complete: Vec<usize> = (0..columns.len())
            .filter(|&index| all_finite(columns[index].values()))
            .collect();
        let has_gaps = complete.len() < columns.len();
        if height <= 1 {
            complete.clear();
        }
        let mut inputs: Vec<Vector> = complete.iter().map(|&at| columns[at].clone()).collect();
        if by_rank {
            inputs = in_parallel(&inputs, |input| {
                Ok(Vector::numbers(stats::ranks(input.values())))
            })?;
        }
        let moments = Moments::of(&Problem {
            columns: &Augmented::new(
                None,
                inputs.iter().map(Vector::nearest_values).collect(),
                context,
            ),
            response: &vec![0.0; height],
            weights: None,
            intercept: true,
        })?;
        Ok(Self {
            columns,
            height,
            complete,
            moments,
            has_gaps,
            is_correlation,
            by_rank,
        })
    }

    /// A row of the matrix's lower triangle.
    pub fn up_to_diagonal(&self, row: usize, context: &Context) -> Result<Vec<f64>> {
        let mut values = Vec::with_capacity(row + 1);
        for column in 0..=row {
            context.checkpoint()?;
            values.push(match (self.slot(row), self.slot(column)) {
                (Some(a), Some(b)) => self.by_moments(a, b),
                _ => self.by_shared_rows(row, column),
            });
        }
        // Rounding must not show on the diagonal.
        if self.is_correlation && !values[row].is_nan() {
            values[row] = 1.0;
        }
        Ok(values)
    }

    fn slot(&self, column: usize) -> Option<usize> {
        let position = self.complete.binary_search(&column).ok()?;
        Some(position + 1)
    }

    /// `a` and `b` are slots.
    fn by_moments(&self, a: usize, b: usize) -> f64 {
        let cross_product = self.moments.centred(a, b);
        if self.is_correlation {
            let scale = self.moments.centred(a, a).sqrt() * self.moments.centred(b, b).sqrt();
            (cross_product / scale).clamp(-1.0, 1.0)
        } else {
            cross_product / (self.height as f64 - 1.0)
        }
    }

    fn sums(&self, a: usize, b: usize) -> PairSums {
        let (Some(a), Some(b)) = (self.slot(a), self.slot(b)) else {
            let (x, y) = self.shared_values(a, b);
            return PairSums::of(&x, &y);
        };
        let (moments, count) = (&self.moments, self.height as f64);
        let side = |slot: usize| {
            let excess = moments.cross[(0, slot)] / count;
            Sums::about(
                moments.shift[slot],
                excess,
                count,
                moments.centred(slot, slot),
            )
        };
        PairSums {
            sides: [a, b].map(side),
            products: moments.centred(a, b),
        }
    }

    fn shared_values(&self, a: usize, b: usize) -> (Vec<f64>, Vec<f64>) {
        let values = if self.by_rank {
            Vector::values
        } else {
            Vector::nearest_values
        };
        values(&self.columns[a])
            .iter()
            .zip(values(&self.columns[b]))
            .filter(|(x, y)| !x.is_nan() && !y.is_nan())
            .unzip()
    }

    fn by_shared_rows(&self, a: usize, b: usize) -> f64 {
        let (mut x, mut y) = self.shared_values(a, b);
        if self.by_rank {
            x = stats::ranks(&x);
            y = stats::ranks(&y);
        }
        if self.is_correlation {
            stats::correlation(&x, &y)
        } else {
            stats::covariance(&x, &y)
        }
    }
}

#[derive(Serialize, Deserialize)]
pub struct SumsOfPairs {
    /// The rows of the matrix's lower triangle.
    pub lower: Vec<Vec<PairSums>>,
    pub has_gaps: bool,
}

impl SumsOfPairs {
    pub fn of(table: &Table, context: &Context) -> Result<Self> {
        let pairs = Pairs::new(table, false, false, context)?;
        let indices: Vec<usize> = (0..table.width()).collect();
        let lower = in_parallel(&indices, |&row| {
            context.checkpoint()?;
            Ok((0..=row).map(|column| pairs.sums(row, column)).collect())
        })?;
        let has_gaps = pairs.has_gaps;
        Ok(Self { lower, has_gaps })
    }
}

impl Merge for SumsOfPairs {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.has_gaps |= later.has_gaps;
        self.lower.merge(later.lower, context)
    }
}
