//! Tails and quantiles, by statrs. Its own t quantile is wrong at large degrees of freedom, its F
//! loses the far tail and its tails panic on NaN, so these go through its special functions.

use statrs::function::beta::checked_beta_reg;
use statrs::function::erf::erfc_inv;
use statrs::function::gamma::checked_gamma_ur;
use std::f64::consts::SQRT_2;

/// Past this the beta function's logarithm cancels, and F is a scaled chi-square to as many digits.
const PRACTICALLY_INFINITE_DF: f64 = 1e9;
/// Fisher's expansion of the t quantile is exact to rounding from here on.
const MIN_EXPANSION_DF: f64 = 2000.0;
/// One for each bit of an `f64`, and one for the width of the first bracket.
const BISECTIONS: usize = 54;

/// P(Z > z). statrs's erfc has about ten digits, and libm's all sixteen.
pub fn normal_tail(z: f64) -> f64 {
    0.5 * libm::erfc(z / SQRT_2)
}

pub fn normal_quantile(probability: f64) -> f64 {
    if probability > 0.0 && probability < 1.0 {
        -SQRT_2 * erfc_inv(2.0 * probability)
    } else {
        f64::NAN
    }
}

/// P(F > f).
pub fn f_tail(f: f64, numerator_df: f64, denominator_df: f64) -> f64 {
    if f.is_nan() || numerator_df <= 0.0 || denominator_df <= 0.0 {
        return f64::NAN;
    }
    if denominator_df > PRACTICALLY_INFINITE_DF || f.is_infinite() {
        return chi_square_tail(f * numerator_df, numerator_df);
    }
    let explained = numerator_df * f.max(0.0);
    let total = denominator_df + explained;
    let a = denominator_df / 2.0;
    let b = numerator_df / 2.0;
    let tail = if f < 1.0 {
        checked_beta_reg(b, a, explained / total).map(|head| 1.0 - head)
    } else {
        checked_beta_reg(a, b, denominator_df / total)
    };
    tail.unwrap_or(f64::NAN)
}

/// P(|T| > |t|); infinite degrees of freedom give the normal distribution.
pub fn t_two_sided(t: f64, df: f64) -> f64 {
    if df > PRACTICALLY_INFINITE_DF {
        2.0 * normal_tail(t.abs())
    } else {
        f_tail(t * t, 1.0, df)
    }
}

/// P(χ² > statistic).
pub fn chi_square_tail(statistic: f64, df: f64) -> f64 {
    match statistic {
        _ if statistic.is_nan() || df <= 0.0 => f64::NAN,
        ..=0.0 => 1.0,
        f64::INFINITY => 0.0,
        _ => checked_gamma_ur(df / 2.0, statistic / 2.0).unwrap_or(f64::NAN),
    }
}

/// The t for which P(|T| ≤ t) = level.
pub fn t_critical(level: f64, df: f64) -> f64 {
    let z = -normal_quantile((1.0 - level) / 2.0);
    if df.is_nan() || df <= 0.0 || z.is_nan() {
        return f64::NAN;
    }
    if df > MIN_EXPANSION_DF {
        t_by_expansion(z, df)
    } else {
        t_by_bisection(z, 1.0 - level, df)
    }
}

/// Fisher's expansion in 1/df about the normal quantile `z` (Abramowitz and Stegun 26.7.5).
fn t_by_expansion(z: f64, df: f64) -> f64 {
    let s = z * z;
    let terms = [
        (s + 1.0) / 4.0,
        ((5.0 * s + 16.0) * s + 3.0) / 96.0,
        (((3.0 * s + 19.0) * s + 17.0) * s - 15.0) / 384.0,
        ((((79.0 * s + 776.0) * s + 1482.0) * s - 1920.0) * s - 945.0) / 92160.0,
    ];
    z * (1.0 + terms.iter().rev().fold(0.0, |sum, term| (sum + term) / df))
}

/// The t with a two-sided tail of `alpha`, which is above the normal quantile `z`.
fn t_by_bisection(z: f64, alpha: f64, df: f64) -> f64 {
    let mut low = z;
    let mut high = 2.0 * z;
    while t_two_sided(high, df) > alpha {
        low = high;
        high *= 4.0;
    }
    for _ in 0..BISECTIONS {
        let middle = 0.5 * (low + high);
        if t_two_sided(middle, df) > alpha {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quantiles_match_r_at_every_size() {
        // qt(0.975, df) in R 4.2
        for (df, expected) in [
            (1.0, 12.7062047361747),
            (10.0, 2.22813885198627),
            (1e6, 1.95996635681411),
        ] {
            assert!(
                (t_critical(0.95, df) / expected - 1.0).abs() < 1e-11,
                "{df}"
            );
        }
        assert!((t_critical(0.95, 2000.0) - t_critical(0.95, 2000.0001)).abs() < 1e-9);
        assert!((t_critical(0.95, f64::INFINITY) - 1.95996398454005).abs() < 1e-12);
    }

    #[test]
    fn tails_reach_far_and_pass_missing_values_on() {
        // With 2 numerator degrees of freedom the tail is (1 + 2f/d)^(-d/2).
        assert!((f_tail(900.0, 2.0, 200.0) / 1e-100 - 1.0).abs() < 1e-10);
        assert!((chi_square_tail(1000.0, 2.0) / (-500f64).exp() - 1.0).abs() < 1e-10);
        assert!(t_two_sided(f64::NAN, 5.0).is_nan() && f_tail(1.0, 0.0, 5.0).is_nan());
    }
}
