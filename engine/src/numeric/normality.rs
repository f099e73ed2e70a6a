//! How far a sample is from the normal distribution.

use super::distributions::{chi_square_tail, normal_quantile, normal_tail};
use super::kernels::dot;
use super::stats::{centred_sum_of_squares, sorted, sum_by};
use super::sums::Sums;
use serde::{Deserialize, Serialize};

/// D'Agostino's transform of the skew is not defined for fewer values.
const MIN_OMNIBUS_COUNT: f64 = 8.0;
/// Royston's approximations start here.
const MIN_SHAPIRO_WILK_COUNT: usize = 4;
/// Up to here Royston corrects only the outermost weight, and afterwards two.
const MAX_ONE_CORRECTION_COUNT: usize = 5;
/// Royston fitted one transform of W to smaller samples, and another from here on.
const MIN_LARGE_SAMPLE_COUNT: usize = 12;
/// Polynomials in 1/√n that correct the outermost weight and the next.
const END_CORRECTIONS: [[f64; 6]; 2] = [
    [0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
    [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
];

#[derive(Clone, Copy, Debug)]
pub struct Test {
    pub statistic: f64,
    pub p: f64,
}

impl Test {
    pub const UNAVAILABLE: Test = Test {
        statistic: f64::NAN,
        p: f64::NAN,
    };

    pub fn chi_square(statistic: f64, df: f64) -> Self {
        Self {
            statistic,
            p: chi_square_tail(statistic, df),
        }
    }
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Shape {
    pub sums: Sums,
    pub skew: f64,
    /// 3 for a normal distribution.
    pub kurtosis: f64,
}

impl Shape {
    /// Each value stands for `frequencies` of itself.
    pub fn of(values: &[f64], frequencies: Option<&[f64]>) -> Self {
        let sums = Sums::of(values, frequencies);
        let (mean, sd) = (sums.mean, sums.population_sd());
        let frequency = |i: usize| frequencies.map_or(1.0, |frequencies| frequencies[i]);
        let score = |i: usize| (values[i] - mean) / sd;
        Self {
            sums,
            skew: sum_by(values.len(), &|i| frequency(i) * score(i).powi(3)) / sums.count,
            kurtosis: sum_by(values.len(), &|i| frequency(i) * score(i).powi(4)) / sums.count,
        }
    }

    /// Of the values of both, neither of which has none.
    pub fn with(&self, other: &Self) -> Self {
        let sums = self.sums.with(&other.sums);
        let [first, second] = [self, other].map(|part| part.share_in(&sums));
        Self {
            sums,
            skew: first[0] + second[0],
            kurtosis: first[1] + second[1],
        }
    }

    /// What it adds to the skew and the kurtosis of a whole that has these sums.
    fn share_in(&self, whole: &Sums) -> [f64; 2] {
        let spread = self.sums.population_sd() / whole.population_sd();
        let offset = (self.sums.mean - whole.mean) / whole.population_sd();
        let second = spread * spread;
        let (third, fourth) = match spread {
            0.0 => (0.0, 0.0),
            _ => (self.skew * spread.powi(3), self.kurtosis * spread.powi(4)),
        };
        let cubes = third + 3.0 * offset * second + offset.powi(3);
        let fourths =
            fourth + 4.0 * offset * third + 6.0 * offset.powi(2) * second + offset.powi(4);
        [cubes, fourths].map(|moment| moment * self.sums.count / whole.count)
    }

    pub fn jarque_bera(&self) -> Test {
        let departure = self.skew.powi(2) + (self.kurtosis - 3.0).powi(2) / 4.0;
        Test::chi_square(self.sums.count / 6.0 * departure, 2.0)
    }

    /// D'Agostino and Pearson's K², which needs eight values.
    pub fn omnibus(&self) -> Test {
        if self.sums.count < MIN_OMNIBUS_COUNT {
            Test::UNAVAILABLE
        } else {
            Test::chi_square(self.skew_z().powi(2) + self.kurtosis_z().powi(2), 2.0)
        }
    }

    /// The skew as a normal deviate, by D'Agostino (1970).
    fn skew_z(&self) -> f64 {
        let n = self.sums.count;
        let scaled = self.skew * ((n + 1.0) * (n + 3.0) / (6.0 * (n - 2.0))).sqrt();
        let beta = 3.0 * (n * n + 27.0 * n - 70.0) * (n + 1.0) * (n + 3.0)
            / ((n - 2.0) * (n + 5.0) * (n + 7.0) * (n + 9.0));
        let w_squared = (2.0 * (beta - 1.0)).sqrt() - 1.0;
        (scaled * ((w_squared - 1.0) / 2.0).sqrt()).asinh() / (0.5 * w_squared.ln()).sqrt()
    }

    /// The kurtosis as a normal deviate, by Anscombe and Glynn (1983).
    fn kurtosis_z(&self) -> f64 {
        let n = self.sums.count;
        let variance =
            24.0 * n * (n - 2.0) * (n - 3.0) / ((n + 1.0).powi(2) * (n + 3.0) * (n + 5.0));
        let standard = (self.kurtosis - 3.0 * (n - 1.0) / (n + 1.0)) / variance.sqrt();
        let skew = 6.0 * (n * n - 5.0 * n + 2.0) / ((n + 7.0) * (n + 9.0))
            * (6.0 * (n + 3.0) * (n + 5.0) / (n * (n - 2.0) * (n - 3.0))).sqrt();
        let a = 6.0 + 8.0 / skew * (2.0 / skew + (1.0 + 4.0 / skew.powi(2)).sqrt());
        let cube = (1.0 - 2.0 / a) / (1.0 + standard * (2.0 / (a - 4.0)).sqrt());
        (1.0 - 2.0 / (9.0 * a) - cube.cbrt()) / (2.0 / (9.0 * a)).sqrt()
    }
}

/// Where the sorted values of a normal sample are expected to lie (Blom's positions).
pub fn normal_scores(count: usize) -> Vec<f64> {
    (1..=count)
        .map(|rank| normal_quantile((rank as f64 - 0.375) / (count as f64 + 0.25)))
        .collect()
}

/// The constant term comes first.
fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients
        .iter()
        .rev()
        .fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// Shapiro and Wilk's W by Royston's 1992 approximations, for 4 to 5,000 values.
pub fn shapiro_wilk(values: &[f64]) -> Test {
    let count = values.len();
    if count < MIN_SHAPIRO_WILK_COUNT {
        return Test::UNAVAILABLE;
    }
    let ordered = sorted(values);
    let slope: f64 = shapiro_wilk_weights(count)
        .iter()
        .enumerate()
        .map(|(depth, weight)| weight * (ordered[count - 1 - depth] - ordered[depth]))
        .sum();
    let statistic = slope * slope / centred_sum_of_squares(values, None);
    Test {
        statistic,
        p: normal_tail(shapiro_wilk_z(statistic, count)),
    }
}

/// The weights of the upper half of the sorted values, the greatest first. The lower half has
/// their negatives.
fn shapiro_wilk_weights(count: usize) -> Vec<f64> {
    let scores = normal_scores(count);
    let total = dot(&scores, &scores);
    let corrected = if count <= MAX_ONE_CORRECTION_COUNT {
        1
    } else {
        2
    };
    let mut weights = Vec::with_capacity(count / 2);
    for (depth, coefficients) in END_CORRECTIONS[..corrected].iter().enumerate() {
        let correction = polynomial((count as f64).sqrt().recip(), coefficients);
        weights.push(scores[count - 1 - depth] / total.sqrt() + correction);
    }
    // The others are scaled so that the squares of all add up to 1.
    let end_scores = &scores[..corrected];
    let inner_total = total - 2.0 * dot(end_scores, end_scores);
    let inner_share = 1.0 - 2.0 * dot(&weights, &weights);
    let scale = (inner_total / inner_share).sqrt();
    for score in &scores[corrected..count / 2] {
        weights.push(-score / scale);
    }
    weights
}

/// W as a normal deviate.
fn shapiro_wilk_z(statistic: f64, count: usize) -> f64 {
    let n = count as f64;
    let log_gap = (1.0 - statistic).ln();
    if count < MIN_LARGE_SAMPLE_COUNT {
        let transformed = -(0.459 * n - 2.273 - log_gap).max(0.0).ln();
        let mean = polynomial(n, &[0.544, -0.39978, 0.025054, -6.714e-4]);
        let log_sd = polynomial(n, &[1.3822, -0.77857, 0.062767, -0.0020322]);
        (transformed - mean) / log_sd.exp()
    } else {
        let mean = polynomial(n.ln(), &[-1.5861, -0.31082, -0.083751, 0.0038915]);
        let log_sd = polynomial(n.ln(), &[-0.4803, -0.082676, 0.0030302]);
        (log_gap - mean) / log_sd.exp()
    }
}
