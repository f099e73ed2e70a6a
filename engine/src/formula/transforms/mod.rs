//! Functions that make sense only as a formula's term, because they give several columns or none.

mod basis;
mod cubic;
mod declaration;
pub mod factor;
mod offset;
mod poly;
mod smooth;
mod spline;
pub mod stored;

pub use basis::{Basis, Memory, PolyOptions, Smooth, Transform};
pub use cubic::{CubicBasis, MOST_KNOTS};
pub use declaration::{Shape, TermFunction};
pub use factor::{Levels, Matcher};
pub use poly::Poly;
pub use smooth::FEWEST_KNOTS;

use crate::error::Result;
use std::sync::Arc;
use stored::{StoredBasis, StoredTransform};

pub static TERM_FUNCTIONS: [TermFunction; 6] = [
    factor::C,
    poly::POLY,
    spline::BS,
    spline::NS,
    smooth::S,
    offset::OFFSET,
];

pub fn find(name: &str) -> Option<&'static TermFunction> {
    TERM_FUNCTIONS
        .iter()
        .chain([&factor::FACTOR])
        .find(|function| function.signature.name == name)
}

/// Of a variable with this many inputs.
pub(super) fn restore_transform(
    stored: &StoredTransform,
    inputs: usize,
) -> Result<Arc<dyn Transform>> {
    match stored {
        StoredTransform::Poly { degree, raw } => {
            Ok(Arc::new(Poly::checked(inputs, *degree, *raw)?))
        }
        StoredTransform::Spline(stored) => spline::restore_transform(stored),
        StoredTransform::Smooth { input, k } => Ok(Arc::new(Smooth::new(input.clone(), *k)?)),
    }
}

/// Of a variable with this many inputs.
pub(super) fn restore_basis(stored: &StoredBasis, inputs: usize) -> Result<Arc<dyn Basis>> {
    match stored {
        StoredBasis::Poly(stored) => Ok(Arc::new(Poly::restore(stored, inputs)?)),
        StoredBasis::Spline(stored) => spline::restore_basis(stored),
        StoredBasis::Cubic(stored) => Ok(Arc::new(CubicBasis::restore(stored)?)),
    }
}
