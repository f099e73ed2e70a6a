//! The search for a variance that changes with a predictor, the fit or the weights.
//!
//! It is Glejser's regression of the residuals' sizes, with the term of Im (2000) that keeps its
//! level under skewed errors. Against a factor's level, that is Levene's test.

use super::axes::{Axis, Levels, Numbers, Scale, Source, roughest};
use super::evidence::{Evidence, bonferroni, without_skew};
use super::residuals::Residuals;
use super::serial::Serial;
use crate::error::Result;
use crate::numeric::columns::in_parallel;
use crate::numeric::distributions::t_two_sided;
use crate::numeric::kernels::dot;
use crate::numeric::normality::{Shape, Test};
use crate::table::Vector;

/// Standard deviations that differ by less than this factor move a standard error by under a tenth.
const MATTERS_FROM: f64 = 1.2;
/// The residuals of a smaller level mirror each other, and say little of its variance.
const LEAST_IN_LEVEL: f64 = 5.0;
/// Sizes, which are near 1, differ only by rounding if their variance is below this.
const CONSTANT_SIZES: f64 = 1e-20;
/// The fit follows its strongest predictor, and is named only where it does clearly better.
const HANDICAP_OF_FIT: f64 = 0.9;

#[derive(Clone, Debug, PartialEq)]
pub enum Pattern {
    /// The ratio is of high values to low ones.
    Fan,
    /// The ratio is of both ends to the middle.
    BowTie,
    /// The ratio is of this level to the others.
    Level(String),
}

#[derive(Clone)]
pub struct UnequalVariance {
    pub evidence: Evidence,
    pub source: Source,
    pub pattern: Pattern,
    /// Of the residuals' standard deviations.
    pub ratio: f64,
}

/// The absolute standardised residuals.
struct Sizes {
    counts: Vec<f64>,
    /// Each row's count times its size less the mean.
    excesses: Vec<f64>,
    n: f64,
    mean: f64,
    variance: f64,
    skew: f64,
}

/// Sums over the observations for one regressor, about its mean.
struct Contrast {
    pattern: Pattern,
    square: f64,
    cube: f64,
    product: f64,
    /// The observations in which it is above its mean, and their sizes' excess.
    count_above: f64,
    excess_above: f64,
    /// Its own correlation at the lag where the errors have one; 1 where that is not worked out.
    persistence: f64,
}

impl Sizes {
    fn of(model: &Residuals) -> Self {
        let counts: Vec<f64> = (0..model.rows()).map(|row| model.free_count(row)).collect();
        let n: f64 = counts.iter().sum();
        let mut sizes = model.standardised();
        let signed = sizes.iter().zip(&counts);
        let imbalance = signed.map(|(r, count)| count * r.signum()).sum::<f64>() / n;
        for size in &mut sizes {
            *size = size.abs() - imbalance * *size;
        }
        let mean = dot(&sizes, &counts) / n;
        let excess = |(size, count): (&f64, &f64)| count * (size - mean);
        let excesses: Vec<f64> = sizes.iter().zip(&counts).map(excess).collect();
        Self {
            variance: dot(&excesses, &sizes) / n,
            skew: Shape::of(&sizes, Some(&counts)).skew,
            counts,
            excesses,
            n,
            mean,
        }
    }

    fn along(&self, numbers: &Numbers, serial: Option<Serial>) -> Vec<Contrast> {
        let rows = 0..self.counts.len();
        let mut values: Vec<f64> = rows.map(|row| numbers.bounded(row)).collect();
        let fan = self.contrast(Pattern::Fan, &values, serial);
        let centre = dot(&values, &self.counts) / self.n;
        for value in &mut values {
            *value = (*value - centre).powi(2);
        }
        vec![fan, self.contrast(Pattern::BowTie, &values, serial)]
    }

    fn contrast(&self, pattern: Pattern, values: &[f64], serial: Option<Serial>) -> Contrast {
        let centre = dot(values, &self.counts) / self.n;
        let mut sums = Contrast {
            pattern,
            square: 0.0,
            cube: 0.0,
            product: dot(values, &self.excesses),
            count_above: 0.0,
            excess_above: 0.0,
            persistence: serial.map_or(1.0, |(timeline, found)| {
                timeline.persistence(values, &self.counts, found.lag)
            }),
        };
        for ((value, count), excess) in values.iter().zip(&self.counts).zip(&self.excesses) {
            let centred = value - centre;
            let is_above = f64::from(centred > 0.0);
            sums.square += count * centred.powi(2);
            sums.cube += count * centred.powi(3);
            sums.count_above += is_above * count;
            sums.excess_above += is_above * excess;
        }
        sums
    }

    /// Each level against the others.
    fn among(&self, levels: &Levels) -> Vec<Contrast> {
        let mut totals = vec![(0.0, 0.0); levels.names.len()];
        for (row, &code) in levels.codes.iter().enumerate() {
            totals[code as usize].0 += self.counts[row];
            totals[code as usize].1 += self.excesses[row];
        }
        let mut contrasts = Vec::new();
        for (name, &(count, excess)) in levels.names.iter().zip(&totals) {
            let mirrors_the_other = totals.len() == 2 && excess < 0.0;
            if count.min(self.n - count) < LEAST_IN_LEVEL || mirrors_the_other {
                continue;
            }
            let share = count / self.n;
            let square = count * (1.0 - share);
            contrasts.push(Contrast {
                pattern: Pattern::Level(name.clone()),
                square,
                cube: square * (1.0 - 2.0 * share),
                product: excess,
                count_above: count,
                excess_above: excess,
                persistence: 1.0,
            });
        }
        contrasts
    }

    /// The regression's t, corrected for the skew that a small level or a long tail gives it.
    fn t(&self, contrast: &Contrast) -> f64 {
        let r = contrast.product / (contrast.square * self.n * self.variance).sqrt();
        let t = r * ((self.n - 2.0) / (1.0 - r * r).max(f64::EPSILON)).sqrt();
        let skew = self.skew * contrast.cube / contrast.square.powf(1.5);
        without_skew(t, skew)
    }

    fn ratio(&self, contrast: &Contrast) -> f64 {
        let above = self.mean + contrast.excess_above / contrast.count_above;
        let below = self.mean - contrast.excess_above / (self.n - contrast.count_above);
        above.max(0.0) / below.max(0.0)
    }
}

/// The strongest pattern; `None` where there is nothing to test. Errors that are correlated with
/// their neighbours have sizes that are too, which the test allows for as far as its regressor
/// persists as well (Bartlett 1935).
pub fn search(model: &Residuals, serial: Option<Serial>) -> Result<Option<UnequalVariance>> {
    if !model.can_test() {
        return Ok(None);
    }
    let sizes = Sizes::of(model);
    if sizes.variance < CONSTANT_SIZES {
        return Ok(None);
    }
    let others: Vec<Axis> = model
        .fitted_axis()
        .into_iter()
        .chain(weights_axis(model))
        .collect();
    let excesses = &sizes.excesses;
    let counts = &sizes.counts;
    let mut numeric = roughest(&model.predictors, excesses, counts, model.shortlist())?;
    numeric.extend(roughest(&others, excesses, counts, others.len())?);
    let mut found = in_parallel(&numeric, |&(source, numbers)| {
        Ok((source, sizes.along(numbers, serial)))
    })?;
    let mut tried = 0;
    for axis in model.predictors.iter().chain(&others) {
        match &axis.scale {
            Scale::Numbers(_) => tried += 2,
            Scale::Levels(levels) => {
                let contrasts = sizes.among(levels);
                tried += contrasts.len();
                found.push((&axis.source, contrasts));
            }
        }
    }
    let of_sizes = serial.map_or(0.0, |(_, found)| found.correlation.powi(2));
    let df = model.df().min(sizes.n - 2.0);
    // The residuals of a small absorbed group mirror each other, and so repeat their sizes.
    let unrepeated = (1.0 - model.absorbed_share()).sqrt();
    let mut patterns = Vec::new();
    for (source, contrasts) in found {
        for contrast in contrasts {
            let overlap = of_sizes * contrast.persistence.max(0.0);
            let dilution = ((1.0 - overlap).max(0.0) / (1.0 + overlap)).sqrt();
            let statistic = unrepeated * dilution * sizes.t(&contrast);
            let p = bonferroni(t_two_sided(statistic, df), tried as f64);
            let ratio = sizes.ratio(&contrast);
            let evidence = Evidence {
                name: "Glejser t test",
                test: Test { statistic, p },
                is_adjusted: true,
                matters: ratio.max(ratio.recip()) >= MATTERS_FROM,
            };
            patterns.push(UnequalVariance {
                evidence,
                source: source.clone(),
                pattern: contrast.pattern,
                ratio,
            });
        }
    }
    patterns.retain(|pattern| pattern.evidence.test.statistic.is_finite());
    Ok(patterns.into_iter().max_by(|a, b| {
        let by_failure = a.evidence.fails().cmp(&b.evidence.fails());
        by_failure.then(strength(a).total_cmp(&strength(b)))
    }))
}

fn strength(pattern: &UnequalVariance) -> f64 {
    let size = pattern.evidence.test.statistic.abs();
    if pattern.source == Source::Fit && pattern.evidence.fails() {
        HANDICAP_OF_FIT * size
    } else {
        size
    }
}

fn weights_axis(model: &Residuals) -> Option<Axis> {
    let sample = model.sample();
    let logarithms = sample.precisions.as_ref()?.iter().map(|weight| weight.ln());
    Axis::of_numbers(Source::Weights, Vector::numbers(logarithms), sample)
}
