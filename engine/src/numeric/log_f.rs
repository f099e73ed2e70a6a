//! The distribution of ln F, from which F, t and chi-square follow at any degrees of freedom.
//!
//! statrs's incomplete beta function stops after 140 terms and cancels at large shapes, which is
//! harmless in a p-value but not in a function that takes any argument.

use super::distributions::normal_tail;
use std::f64::consts::TAU;

/// Degrees of freedom this many times the other's are infinite, to rounding.
const INFINITE_RATIO: f64 = 1e22;
/// By here F is 1 to far more digits than a double has, and products of shapes can still be held.
const MAX_DF: f64 = 1e100;
/// From here on the saddlepoint's error, of order shape^-1.5, is about 1e-12.
const MIN_SADDLEPOINT_SHAPE: f64 = 1e6;
/// Within so many deviations of the centre, the saddlepoint's correction is nearer to its limit
/// than rounding leaves it.
const CENTRE_WIDTH: f64 = 3e-5;
/// The continued fraction needs a few times the root of the lesser shape.
const MAX_FRACTION_TERMS: u32 = 20_000;
/// From here on five terms of Stirling's series are exact to rounding.
const MIN_STIRLING_SHAPE: f64 = 15.0;
/// Below this, x - ln(1 + x) would lose more than two digits.
const SMALL_CHANGE: f64 = 0.01;
/// Enough for a change of that size to fall below rounding.
const SERIES_TERMS: u32 = 10;
/// Beyond this even the square root of F, which is t, is zero or infinite.
const MAX_LOG: f64 = 1500.0;
/// Newton's method squares the error, so one more step from here leaves only rounding.
const CLOSE_ENOUGH: f64 = 1e-8;
/// Enough to bisect the whole range down to rounding, should Newton's method never help.
const MAX_STEPS: usize = 250;

/// Each is accurate where it is small, which 1 minus the other is not.
#[derive(Clone, Copy, Debug)]
pub struct Tails {
    pub lower: f64,
    pub upper: f64,
}

impl Tails {
    pub fn from_lower(lower: f64) -> Self {
        Self {
            lower,
            upper: 1.0 - lower,
        }
    }

    pub fn swapped(self) -> Self {
        Self {
            lower: self.upper,
            upper: self.lower,
        }
    }
}

/// `a` and `b` are the shapes of the beta distribution: half the degrees of freedom.
#[derive(Clone, Copy)]
pub struct LogF {
    a: f64,
    b: f64,
}

/// A value of ln F as the beta distribution sees it.
struct Point {
    /// aF / (aF + b).
    x: f64,
    /// (a + b)x - a, which is zero at the mode.
    score: f64,
    /// How far the logarithm of the density lies below that at the mode.
    deficit: f64,
}

impl LogF {
    /// `None` unless both are above zero. They may be infinite.
    pub fn new(numerator_df: f64, denominator_df: f64) -> Option<Self> {
        let shape = |df: f64, other: f64| df.min(INFINITE_RATIO * other.max(1.0)).min(MAX_DF) / 2.0;
        (numerator_df > 0.0 && denominator_df > 0.0).then(|| Self {
            a: shape(numerator_df, denominator_df).max(f64::MIN_POSITIVE),
            b: shape(denominator_df, numerator_df).max(f64::MIN_POSITIVE),
        })
    }

    /// The distribution of -ln F.
    fn mirrored(self) -> Self {
        Self {
            a: self.b,
            b: self.a,
        }
    }

    pub fn tails(self, log_f: f64) -> Tails {
        if log_f.is_infinite() {
            return Tails::from_lower(f64::from(log_f > 0.0));
        }
        let Self { a, b } = self;
        // The fraction converges for x below (a + 1) / (a + b + 2).
        if log_f > a.recip().ln_1p() - b.recip().ln_1p() {
            Tails::from_lower(self.mirrored().lower_tail(-log_f)).swapped()
        } else {
            Tails::from_lower(self.lower_tail(log_f))
        }
    }

    /// The value of ln F that has these tails.
    pub fn quantile(self, tails: Tails) -> f64 {
        if tails.lower <= tails.upper {
            self.lower_quantile(tails.lower)
        } else {
            -self.mirrored().lower_quantile(tails.upper)
        }
    }

    /// The logarithm of the tail is concave, so Newton's method on it strays only where the tail
    /// underflows.
    fn lower_quantile(self, probability: f64) -> f64 {
        if probability == 0.0 {
            return f64::NEG_INFINITY;
        }
        let mut low = -MAX_LOG;
        let mut high = MAX_LOG;
        let mut log_f = 0.0;
        for _ in 0..MAX_STEPS {
            let tail = self.tails(log_f).lower;
            let miss = tail.ln() - probability.ln();
            if miss > 0.0 {
                high = log_f;
            } else {
                low = log_f;
            }
            let newton = log_f - miss * tail / self.density(&self.point(log_f));
            let is_in_bracket = (low..=high).contains(&newton);
            if is_in_bracket && miss.abs() < CLOSE_ENOUGH {
                return newton;
            }
            let next = if is_in_bracket {
                newton
            } else {
                0.5 * (low + high)
            };
            if next == log_f {
                break;
            }
            log_f = next;
        }
        log_f
    }

    fn point(self, log_f: f64) -> Point {
        let Self { a, b } = self;
        if log_f > 0.0 {
            let mirror = self.mirrored().point(-log_f);
            return Point {
                x: a / (a + b * (-log_f).exp()),
                score: -mirror.score,
                deficit: mirror.deficit,
            };
        }
        let total = a * log_f.exp() + b;
        // The relative changes of x and of 1 - x from their values at the mode.
        let change_of_x = b / total * log_f.exp_m1();
        let change_of_rest = -a / total * log_f.exp_m1();
        let excess_of_x = if change_of_x < -0.5 {
            change_of_x - (log_f + change_of_rest.ln_1p())
        } else {
            excess_over_log(change_of_x)
        };
        Point {
            x: a * log_f.exp() / total,
            score: a * change_of_x,
            deficit: a * excess_of_x + b * excess_over_log(change_of_rest),
        }
    }

    /// The curvature of the density's logarithm at the mode.
    fn information(self) -> f64 {
        self.a / (self.a + self.b) * self.b
    }

    /// In Loader's form (2000), in which nothing cancels.
    fn density(self, point: &Point) -> f64 {
        let Self { a, b } = self;
        let correction = stirling_error(a + b) - stirling_error(a) - stirling_error(b);
        (0.5 * (self.information() / TAU).ln() + correction - point.deficit).exp()
    }

    fn lower_tail(self, log_f: f64) -> f64 {
        let point = self.point(log_f);
        if self.a.min(self.b) >= MIN_SADDLEPOINT_SHAPE {
            return self.saddlepoint(&point);
        }
        (self.density(&point) / self.continued_fraction(&point)).clamp(0.0, 1.0)
    }

    /// Lugannani and Rice's formula (1980).
    fn saddlepoint(self, point: &Point) -> f64 {
        let Self { a, b } = self;
        let deviation = self.information().sqrt();
        let root = (2.0 * point.deficit).sqrt().copysign(point.score);
        let correction = if root.abs() < CENTRE_WIDTH {
            (b - a) / (a + b) / (3.0 * deviation)
        } else {
            root.recip() - deviation / point.score
        };
        (normal_tail(-root) + correction * (-point.deficit).exp() / TAU.sqrt()).max(0.0)
    }

    /// That of DiDonato and Morris (1992), by Lentz's method. It takes the score as it is, where
    /// the usual one forms it by a subtraction.
    fn continued_fraction(self, point: &Point) -> f64 {
        let Self { a, b } = self;
        let &Point { x, score, .. } = point;
        let mut value = a / (a + 1.0) * (1.0 - score);
        let mut forward = value;
        let mut backward = 0.0;
        for m in (1..=MAX_FRACTION_TERMS).map(f64::from) {
            let width = a + (2.0 * m - 1.0);
            let shared = m * (b - m) * x / width;
            let numerator = (a + (m - 1.0)) / width * (a + b + (m - 1.0)) * x * shared;
            let denominator = m + shared + (a + m) / (width + 2.0) * (1.0 - score + m * (2.0 - x));
            backward = (denominator + numerator * backward).recip();
            forward = denominator + numerator / forward;
            let factor = forward * backward;
            value *= factor;
            if (factor - 1.0).abs() <= f64::EPSILON || factor.is_nan() {
                break;
            }
        }
        value
    }
}

/// x - ln(1 + x).
fn excess_over_log(x: f64) -> f64 {
    if x.abs() >= SMALL_CHANGE {
        return x - x.ln_1p();
    }
    let powers = (2..=SERIES_TERMS).rev().map(f64::from);
    x * x * powers.fold(0.0, |sum, power| power.recip() - x * sum)
}

/// What Stirling's formula leaves of ln Γ(shape).
fn stirling_error(shape: f64) -> f64 {
    if shape < MIN_STIRLING_SHAPE {
        return libm::lgamma(shape) - (shape - 0.5) * shape.ln() + shape - 0.5 * TAU.ln();
    }
    let divisors: [f64; 5] = [1188.0, -1680.0, 1260.0, -360.0, 12.0];
    let step = |sum: f64, divisor: &f64| divisor.recip() + sum / (shape * shape);
    divisors.iter().fold(0.0, step) / shape
}
