//! The exponential and the logarithm without branches or calls, so that loops over them vectorise.

use std::f64::consts::LOG2_E;

/// Within this distance of zero, the exponential is a normal number.
const LARGEST_EXPONENT: f64 = 708.0;
/// Adding 1.5 · 2⁵² rounds to a whole number, and leaves it in the last bits.
const ROUNDER: f64 = 6_755_399_441_055_744.0;
/// ln 2 in two parts, the first so short that its whole multiples are exact.
const LN_2_HIGH: f64 = 0.693_145_751_953_125;
const LN_2_LOW: f64 = 1.428_606_820_309_417_3e-6;

/// 1/k!, which reach rounding within ln 2 / 2 of zero.
const EXP_SERIES: [f64; 14] = {
    let mut series = [1.0; 14];
    let mut k = 1;
    while k < series.len() {
        series[k] = series[k - 1] / k as f64;
        k += 1;
    }
    series
};

/// 2/(2k + 1), the series of 2 atanh(s) / s in s², which reach rounding for s up to a third.
const ATANH_SERIES: [f64; 14] = {
    let mut series = [0.0; 14];
    let mut k = 0;
    while k < series.len() {
        series[k] = 2.0 / (2 * k + 1) as f64;
        k += 1;
    }
    series
};

/// By Estrin's scheme, whose products need not wait for each other.
#[inline(always)]
fn polynomial(series: &[f64; 14], x: f64) -> f64 {
    let x2 = x * x;
    let x4 = x2 * x2;
    let pair = |k: usize| series[k] + series[k + 1] * x;
    let four = |k: usize| pair(k) + pair(k + 2) * x2;
    (four(0) + four(4) * x4) + (four(8) + pair(12) * x4) * (x4 * x4)
}

/// eˣ, held between e⁻⁷⁰⁸ and e⁷⁰⁸.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    let x = x.clamp(-LARGEST_EXPONENT, LARGEST_EXPONENT);
    let rounded = x * LOG2_E + ROUNDER;
    let twos = rounded - ROUNDER;
    let rest = (x - twos * LN_2_HIGH) - twos * LN_2_LOW;
    let power_of_two = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    polynomial(&EXP_SERIES, rest) * power_of_two
}

/// ln(1 + x) for x from 0 to 1.
#[inline(always)]
pub fn ln_1p_of_share(x: f64) -> f64 {
    let s = x / (2.0 + x);
    s * polynomial(&ATANH_SERIES, s * s)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn both_agree_with_the_standard_library() {
        for step in -7000..7000 {
            let x = f64::from(step) * 0.1003;
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-15, "{x}");
            let share = (-x.abs() / 20.0).exp();
            assert!((ln_1p_of_share(share) / share.ln_1p() - 1.0).abs() < 3e-15);
        }
        assert!(exp(f64::NAN).is_nan() && exp(1e300).is_finite() && exp(-1e300) > 0.0);
    }
}
