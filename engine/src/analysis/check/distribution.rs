//! Whether the residuals have the shape, or the dispersion, that the model's distribution gives
//! them.

use super::evidence::{Evidence, THRESHOLD, without_skew};
use super::residuals::Residuals;
use crate::numeric::distributions::normal_tail;
use crate::numeric::normality::{Shape, Test, shapiro_wilk};

/// By the usual rule of thumb, a distribution with less skew is nearly symmetric.
pub const MARKED_SKEW: f64 = 0.5;
pub const NORMAL_KURTOSIS: f64 = 3.0;
/// A kurtosis nearer than this to the normal's hardly moves a 95% prediction interval.
const MARKED_KURTOSIS: f64 = 1.0;
/// Royston's approximation of Shapiro and Wilk's test holds up to this many observations.
const MOST_FOR_SHAPIRO: f64 = 5000.0;
/// A dispersion within this factor of 1 moves a standard error by under a tenth.
const DISPERSION_MATTERS_FROM: f64 = 1.2;

#[derive(Clone, Copy)]
pub struct Normality {
    pub evidence: Evidence,
    pub shape: Shape,
}

impl Normality {
    /// Of the weighted residuals, as other programs test them.
    pub fn of_residuals(model: &Residuals) -> Option<Self> {
        model
            .can_test()
            .then(|| Self::of(&model.pearson, &model.counts))?
    }

    /// Free of the long tails that unequal leverages give the residuals of normal errors.
    pub fn of_standardised(model: &Residuals) -> Option<Self> {
        let counts: Vec<f64> = (0..model.rows()).map(|row| model.free_count(row)).collect();
        model
            .can_test()
            .then(|| Self::of(&model.standardised(), &counts))?
    }

    pub fn of(values: &[f64], counts: &[f64]) -> Option<Self> {
        let shape = Shape::of(values, Some(counts));
        let is_small_sample =
            shape.sums.count <= MOST_FOR_SHAPIRO && counts.iter().all(|count| count.fract() == 0.0);
        let (name, test) = if is_small_sample {
            let copies = |(&value, &count)| std::iter::repeat_n(value, count as usize);
            let expanded: Vec<f64> = values.iter().zip(counts).flat_map(copies).collect();
            ("Shapiro-Wilk test", shapiro_wilk(&expanded))
        } else {
            ("Jarque-Bera test", shape.jarque_bera())
        };
        let matters = shape.skew.abs() >= MARKED_SKEW
            || (shape.kurtosis - NORMAL_KURTOSIS).abs() >= MARKED_KURTOSIS;
        let evidence = Evidence {
            name,
            test,
            is_adjusted: false,
            matters,
        };
        (!test.p.is_nan()).then_some(Self { evidence, shape })
    }
}

/// Whether too many residuals have one sign. Unlike their skew, this owes nothing to unequal
/// variance.
pub fn is_lopsided(model: &Residuals) -> bool {
    let signed = |row: usize| model.free_count(row) * model.pearson[row].signum();
    let balance: f64 = (0..model.rows()).map(signed).sum();
    2.0 * normal_tail(balance.abs() / model.n.sqrt()) < THRESHOLD
}

/// The score test of Dean (1992) that the response has the variance that its distribution gives it.
/// Its statistic is Pearson's dispersion.
///
/// Each row brings its squared residual, less the part that goes with the residual itself. The
/// cumulants of that follow from the variance function, if it is quadratic (Morris 1982).
pub fn dispersion(model: &Residuals) -> Option<Evidence> {
    let family = model.fit.family();
    let is_testable = model.fit.spec.may_be_overdispersed() && model.has_unit_dispersion();
    if !is_testable || !model.can_test() {
        return None;
    }
    let [linear, quadratic] = family.distribution.variance_coefficients();
    let mut excess = 0.0;
    let mut variance = 0.0;
    let mut third_cumulant = 0.0;
    for row in (0..model.rows()).filter(|&row| model.counts[row] > 0.0) {
        let precision = model.sample().precision(row);
        let mean = family.link.linkinv(match model.sample().absorbed[..] {
            [] => model.linear_predictor[row],
            // A Poisson model's working weight is its mean, effects and all.
            _ => (model.root_weights[row].powi(2) / precision).ln(),
        });
        let slope = linear + 2.0 * quadratic * mean.value;
        let skew = slope / (precision * family.distribution.variance(mean)).sqrt();
        let bend = quadratic / precision;
        if bend <= -1.0 {
            // One trial's mean fixes its variance.
            continue;
        }
        // Or else the rows with the rarest events would decide the test.
        let weight = (1.0 + skew * skew).recip();
        let count = model.counts[row];
        let residual = model.pearson[row];
        let freedom = 1.0 - model.leverages[row];
        let second = count * freedom * 2.0 * (1.0 + bend) * weight.powi(2);
        excess += count * weight * (residual * residual - skew * residual - freedom);
        variance += second;
        third_cumulant += second * weight * (4.0 + 8.0 * bend + 2.0 * skew * skew);
    }
    if variance == 0.0 {
        return None;
    }
    let z = without_skew(
        excess / variance.sqrt(),
        third_cumulant / variance.powf(1.5),
    );
    let statistic = model.dispersion();
    let p = 2.0 * normal_tail(z.abs());
    let factor = if z > 0.0 {
        statistic
    } else {
        statistic.recip()
    };
    (!p.is_nan()).then_some(Evidence {
        name: "Dean's score test",
        test: Test { statistic, p },
        is_adjusted: false,
        matters: factor >= DISPERSION_MATTERS_FROM,
    })
}
