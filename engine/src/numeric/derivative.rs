//! The derivative of a function that can only be evaluated.

/// The first step, as a share of the argument's scale. Each later one is half the last.
const FIRST_STEP: f64 = 1.0 / 128.0;
/// By then a step is below the last digit of any argument near its scale.
const MOST_HALVINGS: usize = 50;
/// A hundredth of what standard errors need.
const WANTED_ERROR: f64 = 1e-10;

/// Richardson's extrapolation of central differences, at the step with the least estimated relative
/// error (after Ridders, 1982). `scale` is a size over which `x` might move. NaN if the function is
/// undefined however near to `x`.
pub fn derivative(x: f64, scale: f64, mut function: impl FnMut(f64) -> f64) -> f64 {
    let mut step = FIRST_STEP * if scale > 0.0 { scale } else { 1.0 };
    let mut last_quotient = f64::NAN;
    let mut last_estimate = f64::NAN;
    let mut best = f64::NAN;
    let mut least_error = f64::INFINITY;
    for _ in 0..MOST_HALVINGS {
        let above = function(x + step);
        let below = function(x - step);
        let quotient = (above - below) / ((x + step) - (x - step));
        let estimate = quotient + (quotient - last_quotient) / 3.0;
        let rounding = f64::EPSILON * above.abs().max(below.abs()) / step;
        let error = ((estimate - last_estimate).abs() + rounding) / estimate.abs();
        if error < least_error {
            least_error = error;
            best = estimate;
        } else if best.is_nan() {
            best = estimate;
        }
        if least_error < WANTED_ERROR {
            break;
        }
        last_quotient = quotient;
        last_estimate = estimate;
        step /= 2.0;
    }
    best
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_suit_a_pole_a_steep_function_and_a_flat_one() {
        let relative_error = |found: f64, wanted: f64| (found / wanted - 1.0).abs();
        assert!(relative_error(derivative(1e-6, 1.0, |x| 1.0 / x), -1e12) < 1e-9);
        assert!(relative_error(derivative(1e-6, 1.0, f64::ln), 1e6) < 1e-9);
        let steep = derivative(2.0, 2.0, |x| (2000.0 * (x - 2.0)).exp());
        assert!(relative_error(steep, 2000.0) < 1e-9);
        assert_eq!(derivative(3.0, 3.0, |_| 7.0), 0.0);
    }
}
