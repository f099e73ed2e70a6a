//! Fits on some of a solution's slots, for which no row is read again.

use super::coordinates::Coordinates;
use super::level_products::{Estimates, LevelProducts};
use super::rung::floors;
use super::solution::{Solution, scatter};
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::kernels::{add_scaled, dot};
use crate::numeric::linear::Linear;
use crate::numeric::triangular::Triangle;

/// The fit on only some of a solution's slots.
pub struct Restricted {
    pub rank: usize,
    pub rss: f64,
    pub linear: Linear,
}

/// The slots that stay, their estimates, and how far that fit is from the whole one.
type SubsetFit = (Vec<usize>, Vec<f64>, f64);

impl Solution {
    /// The fit on only these slots. One that keeps all of an exact fit is exact.
    pub fn fit_of(&self, slots: &[usize], context: &Context) -> Result<Restricted> {
        let (kept, estimates, unexplained) = match &self.coordinates {
            Coordinates::Full(_) => self.subset_by_coordinates(slots, context)?,
            Coordinates::Compact(_, products) => {
                self.subset_by_products(products, slots, context)?
            }
        };
        let mut weights = scatter(&kept, &estimates, self.slots());
        weights[0] += self.response_shift;
        let is_exact = self.rss == 0.0 && unexplained <= self.negligible(self.slots());
        Ok(Restricted {
            rank: kept.len(),
            rss: if is_exact {
                0.0
            } else {
                self.rss + unexplained.powi(2)
            },
            linear: Linear {
                weights,
                shift: self.linear.shift.clone(),
            },
        })
    }

    fn subset_by_coordinates(&self, slots: &[usize], context: &Context) -> Result<SubsetFit> {
        require_memory(self.rank() as f64 * slots.len() as f64, "this fit")?;
        let mut columns = Vec::new();
        let mut floors = Vec::new();
        for &slot in slots {
            columns.push(self.coordinates.of_slot(slot));
            floors.push(self.negligible(slot));
        }
        columns.push(self.coordinates.of_slot(self.slots()));
        floors.push(f64::INFINITY);
        let triangle = Triangle::from_columns(columns, &floors, context)?;
        Ok((
            triangle.kept.iter().map(|&at| slots[at]).collect(),
            triangle.solve(&triangle.columns[slots.len()]),
            triangle.remaining[slots.len()],
        ))
    }

    fn subset_by_products(
        &self,
        products: &LevelProducts,
        slots: &[usize],
        context: &Context,
    ) -> Result<SubsetFit> {
        let Estimates { kept, values, .. } = self.estimates_of(products, slots, context)?;
        let distance = self.distance_from_fit(&scatter(&kept, &values, self.slots()));
        Ok((kept, values, distance))
    }

    /// Under the floors of its own rung.
    pub(super) fn estimates_of(
        &self,
        products: &LevelProducts,
        slots: &[usize],
        context: &Context,
    ) -> Result<Estimates> {
        let shifted_length = |slot| products.length(slot);
        let floors = floors(self.rung, &self.lengths, shifted_length, true);
        products.estimates(slots, &floors, context)
    }

    /// Between the shifted response's fit and this combination of the shifted slots.
    pub(super) fn distance_from_fit(&self, weights: &[f64]) -> f64 {
        let mut gap = self.coordinates.of_combination(weights);
        add_scaled(&mut gap, -1.0, self.response().as_slice());
        dot(&gap, &gap).sqrt()
    }

    /// The logarithm of the determinant of these slots' cross-products; `None` unless levels are
    /// eliminated.
    pub fn log_determinant_of(&self, slots: &[usize], context: &Context) -> Result<Option<f64>> {
        let Some(products) = self.coordinates.level_products() else {
            return Ok(None);
        };
        Ok(Some(
            self.estimates_of(products, slots, context)?.log_determinant,
        ))
    }
}
