//! Binomial counts, in time that grows with the logarithm of the number of trials.

use crate::numeric::random::Random;

/// So few trials are faster made one by one.
const FEW_TRIALS: f64 = 16.0;

/// Halves the trials by drawing their middle order statistic (Knuth, volume 2, section 3.4.1).
pub fn binomial(mut trials: f64, mut chance: f64, random: &mut Random) -> f64 {
    let mut successes = 0.0;
    while trials > FEW_TRIALS {
        let lower = (trials / 2.0).floor() + 1.0;
        let upper = trials + 1.0 - lower;
        let lower_part = gamma(lower, random);
        let middle = lower_part / (lower_part + gamma(upper, random));
        if middle >= chance {
            trials = lower - 1.0;
            chance /= middle;
        } else {
            successes += lower;
            trials = upper - 1.0;
            chance = (chance - middle) / (1.0 - middle);
        }
    }
    for _ in 0..trials as usize {
        successes += f64::from(random.uniform() < chance);
    }
    successes
}

/// For a shape of at least 1, by Marsaglia and Tsang's (2000) method.
fn gamma(shape: f64, random: &mut Random) -> f64 {
    let centre = shape - 1.0 / 3.0;
    loop {
        let normal = random.normal();
        let root = 1.0 + normal / (9.0 * centre).sqrt();
        if root <= 0.0 {
            continue;
        }
        let cube = root * root * root;
        let log_bound = normal * normal / 2.0 + centre * (1.0 - cube + libm::log(cube));
        if libm::log(random.uniform()) < log_bound {
            return centre * cube;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::numeric::stats::{mean, variance};

    #[test]
    fn the_counts_have_the_binomial_mean_and_variance() {
        let mut random = Random::new(1);
        for (trials, chance) in [(10.0, 0.3), (100.0, 0.02), (1e12, 0.6)] {
            let draw = |_| binomial(trials, chance, &mut random);
            let counts: Vec<f64> = (0..4000).map(draw).collect();
            let expected_variance = trials * chance * (1.0 - chance);
            let z = (mean(&counts) - trials * chance) / (expected_variance / 4000.0).sqrt();
            assert!(z.abs() < 3.5, "{z}");
            assert!((variance(&counts) / expected_variance - 1.0).abs() < 0.1);
        }
    }
}
