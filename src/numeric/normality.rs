//! How far a sample is from the normal distribution.

use super::distributions::{chi_square_tail, normal_quantile, normal_tail};
use super::kernels::dot;
use super::stats::{centred_sum_of_squares, sorted, sum, sum_by, weighted_mean};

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

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub count: f64,
    pub skew: f64,
    /// 3 for a normal distribution.
    pub kurtosis: f64,
}

impl Shape {
    /// Each value stands for `frequencies` of itself.
    pub fn of(values: &[f64], frequencies: Option<&[f64]>) -> Self {
        let count = frequencies.map_or(values.len() as f64, sum);
        let (centre, spread) = (
            weighted_mean(values, frequencies),
            (centred_sum_of_squares(values, frequencies) / count).sqrt(),
        );
        let moment = |power: i32| {
            sum_by(values.len(), &|i| {
                frequencies.map_or(1.0, |f| f[i]) * ((values[i] - centre) / spread).powi(power)
            }) / count
        };
        Self {
            count,
            skew: moment(3),
            kurtosis: moment(4),
        }
    }

    pub fn jarque_bera(&self) -> Test {
        Test::chi_square(
            self.count / 6.0 * (self.skew.powi(2) + (self.kurtosis - 3.0).powi(2) / 4.0),
            2.0,
        )
    }

    /// D'Agostino and Pearson's K², which needs eight values.
    pub fn omnibus(&self) -> Test {
        if self.count < 8.0 {
            Test::UNAVAILABLE
        } else {
            Test::chi_square(self.skew_z().powi(2) + self.kurtosis_z().powi(2), 2.0)
        }
    }

    fn skew_z(&self) -> f64 {
        let n = self.count;
        let scaled = self.skew * ((n + 1.0) * (n + 3.0) / (6.0 * (n - 2.0))).sqrt();
        let beta = 3.0 * (n * n + 27.0 * n - 70.0) * (n + 1.0) * (n + 3.0)
            / ((n - 2.0) * (n + 5.0) * (n + 7.0) * (n + 9.0));
        let w_squared = (2.0 * (beta - 1.0)).sqrt() - 1.0;
        (scaled * ((w_squared - 1.0) / 2.0).sqrt()).asinh() / (0.5 * w_squared.ln()).sqrt()
    }

    fn kurtosis_z(&self) -> f64 {
        let n = self.count;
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

fn polynomial(x: f64, coefficients: &[f64]) -> f64 {
    coefficients
        .iter()
        .rev()
        .fold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// Shapiro and Wilk's W by Royston's 1992 approximations, for 4 to 5,000 values.
pub fn shapiro_wilk(values: &[f64]) -> Test {
    const END_CORRECTIONS: [[f64; 6]; 2] = [
        [0.0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056],
        [0.0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633],
    ];
    let (count, n) = (values.len(), values.len() as f64);
    if count < 4 {
        return Test::UNAVAILABLE;
    }
    let scores = normal_scores(count);
    let total = dot(&scores, &scores);
    let ends: Vec<f64> = (0..if count > 5 { 2 } else { 1 })
        .map(|end| {
            scores[count - 1 - end] / total.sqrt()
                + polynomial(n.sqrt().recip(), &END_CORRECTIONS[end])
        })
        .collect();
    let end_scores = &scores[..ends.len()];
    let scale =
        ((total - 2.0 * dot(end_scores, end_scores)) / (1.0 - 2.0 * dot(&ends, &ends))).sqrt();
    let ordered = sorted(values);
    let weight = |end: usize| ends.get(end).copied().unwrap_or(-scores[end] / scale);
    let slope: f64 = (0..count / 2)
        .map(|end| weight(end) * (ordered[count - 1 - end] - ordered[end]))
        .sum();
    let statistic = slope * slope / centred_sum_of_squares(values, None);
    let gap = (1.0 - statistic).ln();
    let z = if count < 12 {
        let normalised = -(0.459 * n - 2.273 - gap).max(0.0).ln();
        (normalised - polynomial(n, &[0.544, -0.39978, 0.025054, -6.714e-4]))
            / polynomial(n, &[1.3822, -0.77857, 0.062767, -0.0020322]).exp()
    } else {
        (gap - polynomial(n.ln(), &[-1.5861, -0.31082, -0.083751, 0.0038915]))
            / polynomial(n.ln(), &[-0.4803, -0.082676, 0.0030302]).exp()
    };
    Test {
        statistic,
        p: normal_tail(z),
    }
}
