//! The scale on which an effect is told, and its figures in words.

use crate::model::{Fit, Link, Quantity, Units};
use crate::words::{percent, significant};

/// As many as a reader takes in from a sentence.
const DIGITS: usize = 3;
/// A log ratio nearer to zero gets no further digits, so that an exact zero does not ask for all.
const LEAST_LOG_RATIO: f64 = 1e-9;
/// From here on, "3 times as high" is clearer than "200% higher".
const LEAST_MULTIPLE: f64 = 2.0;
/// Below this, "99.9% lower" would round to "100% lower".
const LEAST_FRACTION: f64 = 0.01;
/// An estimate below this share of its standard error is the rounding of an exact zero.
const ROUNDING: f64 = 1e-12;

#[derive(Clone, Copy, PartialEq)]
pub enum Measure {
    Difference,
    /// Of a response that was fitted by its logarithm; with the natural logarithm of the base.
    Percent {
        log_base: f64,
    },
    OddsRatio,
    /// Of rates, means, risks or hazards; with its name.
    Ratio(&'static str),
    /// A difference between probabilities.
    Points,
}

pub struct EffectScale {
    pub measure: Measure,
    /// What is higher or lower: "price", or for odds and probabilities the event, "low = 1".
    pub response: String,
    /// What of the response changes, unless that is its mean or its odds: "median", "hazard".
    pub aspect: Option<String>,
    /// Of the confidence intervals.
    pub level: f64,
}

/// How one case compares with another.
pub enum Amount {
    Same,
    /// "8.74".
    Higher(String),
    Lower(String),
    /// "2.89 times".
    Times(String),
}

impl EffectScale {
    pub fn of(fit: &Fit) -> Self {
        let scale = &fit.predictor.response;
        let family = fit.family();
        let is_probability = fit.predicts_probability();
        let mut response = match is_probability {
            true => fit.event(),
            false => scale.label().to_owned(),
        };
        let inverse = scale.inverse(Units::Response);
        let measure = match (family.link, family.ratio()) {
            (Link::Logit, _) => Measure::OddsRatio,
            (_, Some(name)) => Measure::Ratio(name),
            (Link::Identity, _) if is_probability => Measure::Points,
            (Link::Identity, _) => match inverse.and_then(|it| Some((it.log_base()?, it.label))) {
                Some((log_base, label)) => {
                    response = label;
                    Measure::Percent { log_base }
                }
                None => Measure::Difference,
            },
            _ => Measure::Difference,
        };
        let aspect = match family.link {
            Link::Probit => Some("probit"),
            Link::Cloglog => Some("hazard"),
            Link::Inverse => Some("reciprocal mean"),
            Link::Identity | Link::Log if is_probability => Some("probability"),
            Link::Identity | Link::Log | Link::Logit => None,
        };
        Self {
            measure,
            response,
            aspect: fit.quantile_name().or(aspect.map(String::from)),
            level: fit.spec.level,
        }
    }

    /// What of the response a sentence is about, to stand before its name: "average", "median of".
    pub fn centre(&self) -> String {
        let aspect = self.aspect.as_ref();
        aspect.map_or_else(|| "average".into(), |name| format!("{name} of"))
    }

    /// For the average effects on the mean or the probability, where this tells of something else.
    pub fn of_averages(fit: &Fit) -> Option<Self> {
        let (measure, aspect) = match fit.family().link {
            link if link.gives_probabilities() => (Measure::Points, "probability"),
            Link::Inverse if fit.predictor.response.inverse(Units::Response).is_none() => {
                (Measure::Difference, "mean")
            }
            _ => return None,
        };
        Some(Self {
            measure,
            aspect: Some(aspect.into()),
            ..Self::of(fit)
        })
    }

    /// The figure as sentences give it.
    pub fn reported(&self, value: f64) -> f64 {
        match self.measure {
            Measure::Difference => value,
            Measure::Percent { log_base } => 100.0 * (value * log_base).exp_m1(),
            Measure::OddsRatio | Measure::Ratio(_) => value.exp(),
            Measure::Points => 100.0 * value,
        }
    }

    /// The estimate and its confidence limits, as reported.
    pub fn figures(&self, effect: &Quantity) -> [f64; 3] {
        with_limits(effect, self.level).map(|value| self.reported(value))
    }

    pub fn amount(&self, effect: &Quantity) -> Amount {
        let [estimate, ..] = with_limits(effect, self.level);
        if estimate == 0.0 {
            return Amount::Same;
        }
        let reported = self.reported(estimate);
        let size = match self.measure {
            Measure::Difference => figure(reported.abs()),
            Measure::Percent { .. } => format!("{}%", figure(reported.abs())),
            Measure::Points => format!("{} percentage points", figure(reported.abs())),
            Measure::OddsRatio | Measure::Ratio(_) => {
                if !(LEAST_FRACTION..LEAST_MULTIPLE).contains(&reported) {
                    return Amount::Times(format!("{} times", figure(reported)));
                }
                format!("{}%", figure(100.0 * estimate.exp_m1().abs()))
            }
        };
        if estimate > 0.0 {
            Amount::Higher(size)
        } else {
            Amount::Lower(size)
        }
    }

    /// "95% CI −39.9 to 22.4", after the ratio if it is of one.
    pub fn parenthesis(&self, effect: &Quantity) -> Vec<String> {
        let [estimate, lower, upper] = self.figures(effect);
        let spell = |value: f64| match self.measure {
            Measure::Difference | Measure::Points => figure(value),
            Measure::Percent { .. } => format!("{}%", figure(value)),
            Measure::OddsRatio | Measure::Ratio(_) => ratio(value, effect.estimate),
        };
        let mut parts = Vec::new();
        match self.measure {
            Measure::OddsRatio => parts.push(format!("odds ratio {}", spell(estimate))),
            Measure::Ratio(name) => parts.push(format!("{name} {}", spell(estimate))),
            Measure::Difference | Measure::Percent { .. } | Measure::Points => {}
        }
        if !lower.is_nan() {
            parts.push(interval(self.level, &spell(lower), &spell(upper)));
        }
        parts
    }
}

/// The estimate, then its lower and upper confidence limits.
pub fn with_limits(quantity: &Quantity, level: f64) -> [f64; 3] {
    let margin = quantity.margin(level);
    let is_zero = quantity.estimate.abs() < ROUNDING * quantity.se;
    let estimate = if is_zero { 0.0 } else { quantity.estimate };
    [estimate, estimate - margin, estimate + margin]
}

pub fn interval(level: f64, lower: &str, upper: &str) -> String {
    format!("{} CI {lower} to {upper}", percent(level))
}

/// With a true minus sign, which is not lost among words as a hyphen is.
pub fn figure(value: f64) -> String {
    let sign = if value < 0.0 { "−" } else { "" };
    format!("{sign}{}", significant(value.abs(), DIGITS))
}

/// Where the estimate is near 1, a ratio needs more digits to show its distance from it.
fn ratio(value: f64, log_estimate: f64) -> String {
    if log_estimate == 0.0 {
        return significant(value, DIGITS);
    }
    let magnitude = log_estimate.abs().max(LEAST_LOG_RATIO).log10().floor();
    let leading_zeros = (-magnitude - 1.0).max(0.0) as usize;
    significant(value, DIGITS + leading_zeros)
}
