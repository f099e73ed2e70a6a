//! Sums of neighbouring values under Bartlett's weights, which fall evenly to nothing.

/// Replaces each value by half of itself plus the weighted values before it. From one to the next
/// every weight falls by the same step, so the time does not grow with the lags.
pub fn add_earlier_by_bartlett(values: &mut [f64], lags: usize) {
    let own = values.to_vec();
    let step = 1.0 / (lags + 1) as f64;
    let (mut weighted, mut within_reach) = (0.0, 0.0);
    for (row, value) in values.iter_mut().enumerate() {
        *value = own[row] / 2.0 + weighted;
        weighted += (1.0 - step) * own[row] - step * within_reach;
        within_reach += own[row] - row.checked_sub(lags).map_or(0.0, |oldest| own[oldest]);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_value_is_passed_on_with_weights_that_fall_to_nothing() {
        let mut values = [8.0, 0.0, 0.0, 0.0, 0.0, 0.0];
        add_earlier_by_bartlett(&mut values, 3);
        assert_eq!(values, [4.0, 6.0, 4.0, 2.0, 0.0, 0.0]);
    }
}
