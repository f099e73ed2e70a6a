//! The solution of a problem whose levels are eliminated.

use super::compact::CompactTriangle;
use super::compact_factoring::Product;
use super::coordinates::Coordinates;
use super::eliminated::LevelsEliminated;
use super::level_products::{LevelProducts, in_own_precision};
use super::rung::Rung;
use super::solution::{Factored, SlotTotals, Solution};
use super::whitener::Whitener;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::real::Real;
use std::sync::Arc;

impl Solution {
    /// On the slots of which more than `floors` remains. Those of `late` are left out, and may depend
    /// on later ones.
    pub(super) fn compact(
        products: &Arc<LevelProducts>,
        floors: &[f64],
        late: &[usize],
        totals: SlotTotals,
        context: &Context,
    ) -> Result<Self> {
        in_own_precision!(&**products, product => {
            solve(products, product, floors, late, totals, context)
        })
    }
}

fn solve<T: Real>(
    products: &Arc<LevelProducts>,
    product: &impl Product<T>,
    floors: &[f64],
    late: &[usize],
    totals: SlotTotals,
    context: &Context,
) -> Result<Solution> {
    let (levels, slots) = (products.levels(), floors.len() - 1);
    let (mut triangle, remaining) = CompactTriangle::new(levels, product, floors, context)?;
    for &slot in late {
        context.checkpoint()?;
        triangle.complete(slot, product);
    }
    let eliminated = LevelsEliminated::new(&triangle, slots, levels, product, context)?;
    let estimates = triangle.solve(triangle.response());
    let at_origin = |&slot: &usize| T::from(if slot == 0 { 1.0 } else { -totals.shift[slot] });
    let mut intercept_row: Vec<T> = triangle.kept.iter().map(at_origin).collect();
    triangle.substitute(&mut intercept_row);
    let triangle = Arc::new(triangle.rounded());
    let factored = Factored {
        rung: match **products {
            LevelProducts::Plain(_) => Rung::CrossProducts,
            LevelProducts::Extended(_) => Rung::ExtendedProducts,
        },
        coordinates: Coordinates::Compact(triangle.clone(), products.clone()),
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
