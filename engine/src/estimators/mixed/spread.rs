//! How uncertain each level's effects are, for the intervals of predictions.

use crate::context::require_memory;
use crate::error::Result;
use crate::model::EffectSpread;
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, Picks, blocks};
use crate::numeric::mixed::RandomColumns;

/// Beyond this many products of a fixed and a random column, the intervals are left on the wide side
/// rather than add seconds to the fit.
const MOST_PRODUCTS: usize = 200_000_000;
/// Likewise for the numbers that a model and its file would keep.
const MOST_KEPT: usize = 4_000_000;

/// One random term at its estimates.
pub struct Shrinkage<'a> {
    pub term: &'a RandomColumns<'a>,
    pub weights: Option<&'a [f64]>,
    pub covariance: &'a Matrix,
    pub sigma: f64,
}

impl Shrinkage<'_> {
    fn weight(&self, row: usize) -> f64 {
        self.weights.map_or(1.0, |weights| weights[row])
    }

    /// ZᵀWZ for each level, one after another.
    fn cross_products(&self) -> Result<Vec<f64>> {
        let (term, width) = (self.term, self.term.columns.len());
        let size = width * width;
        require_memory(2.0 * (term.levels * size) as f64, "the random effects")?;
        let mut sums = vec![0.0; term.levels * size];
        for (a, first) in term.columns.iter().enumerate() {
            for (b, second) in term.columns.iter().enumerate() {
                for (row, &code) in term.codes.iter().enumerate() {
                    let product = self.weight(row) * first[row] * second[row];
                    sums[code as usize * size + a * width + b] += product;
                }
            }
        }
        Ok(sums)
    }

    /// For the first `levels`, what their own rows leave of Σ: C = (I + Σ ZᵀWZ / σ²)⁻¹ Σ.
    pub fn spread(&self, levels: usize) -> Result<EffectSpread> {
        let (covariance, width) = (self.covariance, self.covariance.nrows());
        let relative = covariance / self.sigma.powi(2);
        let mut products = Matrix::zeros(width, width);
        let mut given_rows = Vec::new();
        for sums in self.cross_products()?.chunks(width * width).take(levels) {
            products.copy_from_slice(sums);
            let mut divisor = Matrix::identity(width, width);
            divisor.gemm(1.0, &relative, &products, 1.0);
            let remaining = divisor.lu().solve(covariance);
            given_rows.extend(remaining.as_ref().unwrap_or(covariance));
        }
        Ok(EffectSpread {
            between_groups: covariance.as_slice().to_vec(),
            given_rows,
            taken_up: Vec::new(),
        })
    }

    /// [`EffectSpread::taken_up`], which is C ZᵀWX / σ².
    pub fn taken_up(
        &self,
        spread: &EffectSpread,
        design: &dyn Columns,
        shift: &[f64],
    ) -> Result<Vec<f64>> {
        let (term, slots) = (self.term, design.layout().slots);
        let (width, rows) = (term.columns.len(), design.row_count());
        let size = width * slots;
        if rows * size > MOST_PRODUCTS || term.levels * size > MOST_KEPT {
            return Ok(Vec::new());
        }
        let mut sums = vec![0.0; term.levels * size];
        for range in blocks(0..rows, design.layout().block_rows()) {
            let fixed = design.matrix(&Picks::Range(range.clone()), shift)?;
            for (slot, x) in fixed.as_slice().chunks(range.len()).enumerate() {
                for (effect, z) in term.columns.iter().enumerate() {
                    for (row, x) in range.clone().zip(x) {
                        let at = term.codes[row] as usize * size + slot * width + effect;
                        sums[at] += self.weight(row) * z[row] * x;
                    }
                }
            }
        }
        let levels = sums.chunks_mut(size);
        for (sums, left) in levels.zip(spread.given_rows.chunks(width * width)) {
            let left = Matrix::from_column_slice(width, width, left) / self.sigma.powi(2);
            let product = left * Matrix::from_column_slice(width, slots, sums);
            sums.copy_from_slice(product.as_slice());
        }
        Ok(sums)
    }
}
