//! What is left of log Γ after Stirling's formula, and its derivatives. Differences of these keep
//! their digits at large arguments, where those of log Γ and digamma lose them all.

use statrs::function::gamma::ln_gamma;
use std::f64::consts::TAU;

/// From here on, the series below are right to about 10⁻¹⁴.
const LEAST_FOR_SERIES: f64 = 12.0;
/// The Bernoulli numbers B₂ to B₁₀.
const BERNOULLI: [f64; 5] = [1.0 / 6.0, -1.0 / 30.0, 1.0 / 42.0, -1.0 / 30.0, 5.0 / 66.0];

/// The sum of B₂ₖ / (divisor(2k) x²ᵏ).
fn series(x: f64, divisor: impl Fn(f64) -> f64) -> f64 {
    let inverse_square = (x * x).recip();
    let terms = BERNOULLI.iter().enumerate().rev();
    terms.fold(0.0, |sum, (index, bernoulli)| {
        (sum + bernoulli / divisor(2.0 * (index + 1) as f64)) * inverse_square
    })
}

/// log Γ(x) − (x − ½) log x + x − ½ log 2π.
pub fn stirling_remainder(x: f64) -> f64 {
    if x < LEAST_FOR_SERIES {
        ln_gamma(x) - (x - 0.5) * x.ln() + x - TAU.ln() / 2.0
    } else if x.is_finite() {
        x * series(x, |order| order * (order - 1.0))
    } else {
        0.0
    }
}

/// ψ(x) − log x, and its derivative.
pub fn digamma_less_log(x: f64) -> [f64; 2] {
    let (mut value, mut slope, mut raised) = (0.0, 0.0, x);
    if x < LEAST_FOR_SERIES {
        while raised < LEAST_FOR_SERIES {
            let inverse = raised.recip();
            value -= inverse;
            slope += inverse * inverse;
            raised += 1.0;
        }
        value += (raised / x).ln();
        slope += raised.recip() - x.recip();
    }
    [
        value - 0.5 / raised - series(raised, |order| order),
        slope + (0.5 / raised + series(raised, |_| 1.0)) / raised,
    ]
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::f64::consts::PI;

    #[test]
    fn known_values_are_met() {
        let [value, slope] = digamma_less_log(1.0);
        assert!((value + 0.577_215_664_901_532_9).abs() < 1e-13);
        assert!((slope - (PI * PI / 6.0 - 1.0)).abs() < 1e-13);
        let log_factorial = 19.5 * 20f64.ln() - 20.0 + TAU.ln() / 2.0 + stirling_remainder(20.0);
        assert!((log_factorial - 121_645_100_408_832_000f64.ln()).abs() < 1e-13);
    }
}
