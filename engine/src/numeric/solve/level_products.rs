//! The cross-products of a problem with eliminated levels. Factoring them is so quick that a fit
//! keeps them, and solves them again for any other choice of slots or penalties.

use super::compact::CompactTriangle;
use super::compact_factoring::Product;
use super::coordinates::Coordinates;
use super::eliminated::LevelsEliminated;
use super::extended_products::ExtendedCross;
use super::solution::{Factored, Rung, SlotTotals, Solution};
use super::whitener::Whitener;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::cross::Cross;
use crate::numeric::level_blocks::LevelBlocks;
use crate::numeric::real::Real;
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum LevelProducts {
    Plain(Cross),
    Extended(ExtendedCross),
}

/// The part of a solution that a comparison of fits needs.
pub(super) struct Estimates {
    pub kept: Vec<usize>,
    /// For the kept slots, which are shifted.
    pub values: Vec<f64>,
    /// Of their cross-products.
    pub log_determinant: f64,
}

/// Works out an expression in which `$product` multiplies two slots, in the products' precision.
macro_rules! in_own_precision {
    ($products:expr, $product:ident => $result:expr) => {
        match $products {
            LevelProducts::Plain(cross) => {
                let $product = &|a: usize, b: usize| cross[(a, b)];
                $result
            }
            LevelProducts::Extended(cross) => {
                let $product = &|a: usize, b: usize| cross.product(a, b);
                $result
            }
        }
    };
}

impl LevelProducts {
    fn rounded(&self) -> &Cross {
        match self {
            Self::Plain(cross) => cross,
            Self::Extended(cross) => &cross.high,
        }
    }

    pub fn levels(&self) -> &LevelBlocks {
        self.rounded().levels()
    }

    /// Of a shifted slot.
    pub fn length(&self, slot: usize) -> f64 {
        self.rounded()[(slot, slot)].sqrt()
    }

    /// With these added to the diagonal.
    pub(super) fn with_penalties(&self, penalties: &[f64]) -> Self {
        let mut products = self.clone();
        for (slot, &penalty) in penalties.iter().enumerate() {
            match &mut products {
                Self::Plain(cross) => cross.add_at(slot, slot, penalty),
                Self::Extended(cross) => cross.add_at(slot, slot, penalty.into()),
            }
        }
        products
    }

    /// On the slots of which more than `floors` remains. Those of `late` are left out, and may depend
    /// on later ones.
    pub(super) fn solve(
        self: &Arc<Self>,
        floors: &[f64],
        late: &[usize],
        totals: SlotTotals,
        context: &Context,
    ) -> Result<Solution> {
        in_own_precision!(&**self, product => self.solve_by(product, floors, late, totals, context))
    }

    fn solve_by<T: Real>(
        self: &Arc<Self>,
        product: &impl Product<T>,
        floors: &[f64],
        late: &[usize],
        totals: SlotTotals,
        context: &Context,
    ) -> Result<Solution> {
        let (mut triangle, remaining) =
            CompactTriangle::new(self.levels(), product, floors, context)?;
        for &slot in late {
            context.checkpoint()?;
            triangle.complete(slot, product);
        }
        let slots = floors.len() - 1;
        let eliminated = LevelsEliminated::new(&triangle, slots, self.levels(), product, context)?;
        let estimates = triangle.solve(triangle.response());
        let at_origin = |&slot: &usize| T::from(if slot == 0 { 1.0 } else { -totals.shift[slot] });
        let mut intercept_row: Vec<T> = triangle.kept.iter().map(at_origin).collect();
        triangle.substitute(&mut intercept_row);
        let triangle = Arc::new(triangle.rounded());
        let factored = Factored {
            rung: match **self {
                Self::Plain(_) => Rung::CrossProducts,
                Self::Extended(_) => Rung::ExtendedProducts,
            },
            coordinates: Coordinates::Compact(triangle.clone(), self.clone()),
            whitener: Whitener::Compact(triangle.clone(), Arc::new(eliminated)),
            intercept_row: intercept_row.into_iter().map(T::rounded).collect(),
            remaining,
        };
        Ok(Solution::assemble(
            &triangle.kept,
            &estimates,
            factored,
            totals,
        ))
    }

    /// With only these slots, which are offered in this order. `floors` are by slot.
    pub(super) fn estimates(
        &self,
        slots: &[usize],
        floors: &[f64],
        context: &Context,
    ) -> Result<Estimates> {
        let slots = [slots, &[floors.len() - 1]].concat();
        let levels = self.levels().restricted_to(&slots);
        let floors = Vec::from_iter(slots.iter().map(|&slot| floors[slot]));
        in_own_precision!(self, product => {
            let product = |a: usize, b: usize| product(slots[a], slots[b]);
            let (triangle, _) = CompactTriangle::new(&levels, &product, &floors, context)?;
            let values = triangle.solve(triangle.response());
            Ok(Estimates {
                kept: triangle.kept.iter().map(|&at| slots[at]).collect(),
                values: values.into_iter().map(Real::rounded).collect(),
                log_determinant: triangle.log_determinant(),
            })
        })
    }
}
