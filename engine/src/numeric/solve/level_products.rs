//! The cross-products of a problem with eliminated levels. Factoring them is so quick that a fit
//! keeps them, and solves them again for any other choice of slots or penalties.

use super::compact::CompactTriangle;
use super::extended_products::ExtendedCross;
use crate::context::Context;
use crate::error::Result;
use crate::numeric::cross::Cross;
use crate::numeric::level_blocks::LevelBlocks;
use crate::numeric::real::Real;
use serde::{Deserialize, Serialize};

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

pub(super) use in_own_precision;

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
