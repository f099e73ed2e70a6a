//! The methods of solution, and how much of a slot each needs to remain for it to be kept.

use serde::{Deserialize, Serialize};

/// A column is dependent when less than this share of its length remains after the earlier ones.
/// It is well above the rounding of a column that was computed from others.
pub const DEPENDENCE: f64 = 1e-11;
/// Cross-products cannot see a remainder much under the square root of the rounding error, so a
/// column with less than this share of its shifted length left is only suspected of dependence.
const CHOLESKY_RESOLUTION: f64 = 1e-5;

/// From the fastest to the most accurate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Rung {
    CrossProducts,
    Qr,
    ExtendedQr,
    /// In place of both kinds of QR, where levels are eliminated.
    ExtendedProducts,
}

/// `lengths` are of the unshifted slots and the response. The response, and the constant where there
/// is no intercept, are never kept.
pub(super) fn floors(
    rung: Rung,
    lengths: &[f64],
    shifted_length: impl Fn(usize) -> f64,
    intercept: bool,
) -> Vec<f64> {
    let floor = |(slot, length): (usize, &f64)| match rung {
        _ if slot + 1 == lengths.len() || (slot == 0 && !intercept) => f64::INFINITY,
        Rung::CrossProducts => {
            (DEPENDENCE * length).max(CHOLESKY_RESOLUTION * shifted_length(slot))
        }
        Rung::Qr | Rung::ExtendedQr | Rung::ExtendedProducts => DEPENDENCE * length,
    };
    lengths.iter().enumerate().map(floor).collect()
}

/// The floors that keep just these slots, of so many and the response.
pub(super) fn keeping(kept: impl IntoIterator<Item = usize>, slots: usize) -> Vec<f64> {
    let mut floors = vec![f64::INFINITY; slots + 1];
    for slot in kept {
        floors[slot] = 0.0;
    }
    floors
}
