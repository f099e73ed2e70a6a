//! The scale on which an effect is told, and the words for it.

use super::contrast::Effect;
use crate::model::{Fit, Link, NotEstimable, Units};
use crate::words::{significant, trimmed};

/// As many as a reader takes in from a sentence.
const DIGITS: usize = 3;
/// A log ratio nearer to zero gets no further digits, so that an exact zero does not ask for all.
const LEAST_LOG_RATIO: f64 = 1e-9;

pub enum EffectScale {
    /// A difference in this.
    Difference(String),
    /// A percentage of a response that was fitted by its logarithm.
    Percent {
        of: String,
        /// The natural logarithm of that logarithm's base.
        log_base: f64,
    },
    /// A ratio of this: odds, or an expected count.
    Ratio(String),
}

impl EffectScale {
    pub fn of(fit: &Fit) -> Self {
        let response = &fit.predictor.response;
        match fit.family().link {
            Link::Logit => Self::Ratio(format!("the odds of {}", response.event_label())),
            Link::Log => Self::Ratio(format!("the rate of {}", response.label())),
            Link::Identity => {
                if let Some(inverse) = response.inverse(Units::Response)
                    && let Some(log_base) = inverse.log_base()
                {
                    let of = inverse.label;
                    Self::Percent { of, log_base }
                } else {
                    Self::Difference(response.label().to_owned())
                }
            }
        }
    }

    /// The figure as sentences give it.
    pub fn reported(&self, value: f64) -> f64 {
        match self {
            Self::Difference(_) => value,
            Self::Percent { log_base, .. } => 100.0 * (value * log_base).exp_m1(),
            Self::Ratio(_) => value.exp(),
        }
    }

    /// "goes with Sales higher by 2.5 (1.9 to 3.1)".
    pub fn words(&self, effect: &Effect) -> String {
        if effect.estimate.is_nan() {
            return missing_words(effect.obstacle).into();
        }
        let words = match self {
            Self::Difference(what) => self.difference_words(effect, what, ""),
            Self::Percent { of, .. } => self.difference_words(effect, of, "%"),
            Self::Ratio(what) => self.ratio_words(effect, what),
        };
        match effect.obstacle {
            Some(cause) => format!("{words}, with no interval because {}", cause.reason()),
            None => words,
        }
    }

    fn ratio_words(&self, effect: &Effect, what: &str) -> String {
        // A ratio near 1 needs more digits to show its distance from it.
        let magnitude = effect.estimate.abs().max(LEAST_LOG_RATIO).log10().floor();
        let leading_zeros = (-magnitude - 1.0).max(0.0) as usize;
        let ratio = |value: f64| trimmed(self.reported(value), DIGITS + leading_zeros);
        let mut words = format!("goes with {} times {what}", ratio(effect.estimate));
        if effect.has_interval() {
            words += &format!(" ({} to {})", ratio(effect.lower()), ratio(effect.upper()));
            if effect.could_be_zero() {
                words += ", which could be no difference";
            }
        }
        words
    }

    fn difference_words(&self, effect: &Effect, what: &str, unit: &str) -> String {
        let estimate = self.reported(effect.estimate);
        if estimate == 0.0 {
            return format!("goes with no difference in {what}");
        }
        let size = |value: f64| format!("{}{unit}", significant(value, DIGITS));
        let direction = if estimate > 0.0 { "higher" } else { "lower" };
        let words = format!("goes with {what} {direction} by {}", size(estimate.abs()));
        if !effect.has_interval() {
            return words;
        }
        let low = self.reported(effect.lower()).abs();
        let high = self.reported(effect.upper()).abs();
        if effect.could_be_zero() {
            format!(
                "{words} ({} lower to {} higher), which could be no difference",
                size(low),
                size(high)
            )
        } else {
            format!(
                "{words} ({} to {})",
                size(low.min(high)),
                size(low.max(high))
            )
        }
    }
}

/// For an effect that has no estimate.
fn missing_words(obstacle: Option<NotEstimable>) -> &'static str {
    match obstacle {
        Some(NotEstimable::Separated) => "has an effect with no finite estimate, under separation",
        Some(_) => {
            "has an effect that these data cannot tell apart from the other terms' (aliased)"
        }
        None => {
            "has an effect that cannot be worked out: at these values a term is undefined, or has \
             a level that the model never saw"
        }
    }
}
