//! The ends of a percentile interval, by Davison and Hinkley's (1997) equation 5.8.

use crate::numeric::distributions::normal_quantile;

/// The value of rank (count + 1) · probability. Between ranks it is interpolated on the scale of
/// normal quantiles.
pub fn percentile(sorted: &[f64], probability: f64) -> f64 {
    let places = (sorted.len() + 1) as f64;
    let rank = (places * probability) as usize;
    if rank == 0 {
        return sorted[0];
    }
    if rank >= sorted.len() {
        return sorted[sorted.len() - 1];
    }
    let below = normal_quantile(rank as f64 / places);
    let above = normal_quantile((rank + 1) as f64 / places);
    let share = (normal_quantile(probability) - below) / (above - below);
    sorted[rank - 1] + share * (sorted[rank] - sorted[rank - 1])
}

/// The fewest draws whose extremes lie beyond the ends of an interval at this level.
pub fn fewest_draws(level: f64) -> usize {
    (2.0 / (1.0 - level)).round() as usize
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From R: boot.ci(b, type="perc", t0=0, t=(1:100)^2), where b has R=100.
    #[test]
    fn the_ends_are_those_of_boot() {
        let squares: Vec<f64> = (1..=100).map(|value| f64::from(value * value)).collect();
        assert!((percentile(&squares, 0.025) - 6.8345086965).abs() < 1e-8);
        assert!((percentile(&squares, 0.975) - 9689.3203573567).abs() < 1e-6);
    }
}
