//! The values of one instrumented coefficient that Anderson and Rubin's (1949) test accepts: those
//! whose residuals the instruments do not predict. Its level does not depend on their strength.

use crate::numeric::Matrix;
use crate::numeric::distributions::f_tail;
use nalgebra::DVector;
use std::f64::consts::{FRAC_PI_2, PI};

/// Near the estimate, the candidates are then a three-hundredth of a standard error apart.
const CANDIDATES: usize = 1000;
/// Enough to halve a step between candidates down to rounding.
const BISECTIONS: usize = 45;

/// The test of `estimate + t · unit`, in the instruments' orthonormal basis.
pub struct Inversion {
    pub estimate: f64,
    /// About a standard error.
    pub unit: f64,
    /// The residuals' coordinates are the first less t times the second.
    pub coordinates: [DVector<f64>; 2],
    /// Their covariance is the first, less t times the second, plus t² times the third. Under
    /// classic errors each is 1 × 1, and stands for a multiple of the identity.
    pub covariances: [Matrix; 3],
    pub df: f64,
}

impl Inversion {
    /// At t = tan(angle), so that a finite range takes in all values. Missing where the covariance
    /// is singular.
    fn p_value(&self, angle: f64) -> f64 {
        let (sin, cos) = angle.sin_cos();
        let gap = &self.coordinates[0] * cos - &self.coordinates[1] * sin;
        let [constant, linear, square] = &self.covariances;
        let covariance = constant * (cos * cos) - linear * (cos * sin) + square * (sin * sin);
        let chi_square = match covariance.as_slice() {
            [variance] => gap.norm_squared() / variance.max(0.0),
            _ => (covariance.cholesky()).map_or(f64::NAN, |factor| gap.dot(&factor.solve(&gap))),
        };
        let count = gap.len() as f64;
        f_tail(chi_square / count, count, self.df)
    }

    /// Disjoint intervals, ascending, whose outer ends may be infinite. A value that cannot be
    /// tested is not rejected.
    pub fn accepted(&self, level: f64) -> Vec<[f64; 2]> {
        let is_rejected = |angle: f64| self.p_value(angle) < 1.0 - level;
        let angle = |index: usize| PI * index as f64 / CANDIDATES as f64 - FRAC_PI_2;
        let mut was_rejected = is_rejected(angle(0));
        let mut ends = Vec::from_iter((!was_rejected).then_some(f64::NEG_INFINITY));
        for index in 1..=CANDIDATES {
            if is_rejected(angle(index)) == was_rejected {
                continue;
            }
            let mut bracket = [angle(index - 1), angle(index)];
            for _ in 0..BISECTIONS {
                let middle = bracket[0].midpoint(bracket[1]);
                bracket[usize::from(is_rejected(middle) != was_rejected)] = middle;
            }
            ends.push(self.estimate + self.unit * bracket[0].tan());
            was_rejected = !was_rejected;
        }
        ends.extend((!was_rejected).then_some(f64::INFINITY));
        ends.chunks(2).map(|pair| [pair[0], pair[1]]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The test is (strength · t)² / (1 + t²) > 1.96².
    fn accepted(strength: f64, residual: f64) -> Vec<[f64; 2]> {
        let inversion = Inversion {
            estimate: 0.0,
            unit: 1.0,
            coordinates: [residual, strength].map(|value| DVector::from_element(1, value)),
            covariances: [1.0, 0.0, 1.0].map(|value| Matrix::from_element(1, 1, value)),
            df: f64::INFINITY,
        };
        inversion.accepted(0.95)
    }

    #[test]
    fn the_set_is_bounded_only_if_the_instrument_is_significant() {
        let critical = 1.959_963_984_540_054_f64;
        let end = critical / (25.0 - critical * critical).sqrt();
        let [[lower, upper]] = accepted(5.0, 0.0)[..] else {
            panic!("one interval is expected");
        };
        assert!((lower + end).abs() < 1e-9 && (upper - end).abs() < 1e-9);
        assert_eq!(accepted(1.0, 0.0), [[f64::NEG_INFINITY, f64::INFINITY]]);
        let rays = accepted(1.0, 3.0);
        assert_eq!([rays[0][0], rays[1][1]], [f64::NEG_INFINITY, f64::INFINITY]);
    }
}
