//! The difference that a model sees between two rows, and the words for it.

use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Family, Model, Units};
use crate::numeric::columns::{Columns, Picks};
use crate::table::Rows;
use crate::words::{significant, trimmed};

/// On the scale of the model's own function.
pub struct Effect {
    pub estimate: f64,
    /// Half the confidence interval; missing where there is none.
    pub margin: f64,
}

/// The second row less the first, times `factor`.
pub fn contrast(model: &dyn Model, rows: &Rows, factor: f64) -> Result<Effect> {
    let (recipe, unknown) = (
        &model.training().recipe,
        Effect {
            estimate: f64::NAN,
            margin: f64::NAN,
        },
    );
    if recipe.usable(rows, Unseen::Missing)?.contains(&false) {
        return Ok(unknown);
    }
    let design = recipe.apply(rows)?;
    let Some(coefficients) = model.coefficients() else {
        let values = model.linear_predictor(&design)?;
        return Ok(Effect {
            estimate: (values[1] - values[0]) * factor,
            margin: f64::NAN,
        });
    };
    let matrix = design.matrix(&Picks::Range(0..2), &[])?;
    let change = (matrix.row(1) - matrix.row(0)) * factor;
    let along = |weights: &[f64]| {
        change
            .iter()
            .zip(weights)
            .map(|(step, weight)| step * weight)
            .collect::<Vec<f64>>()
    };
    // A change that breaks a dependence among the columns is one that the data never saw.
    let breaks = |weights: &[f64]| {
        along(weights).iter().sum::<f64>().abs()
            > 1e-6
                * along(weights)
                    .iter()
                    .map(|part| part.abs())
                    .sum::<f64>()
                    .max(1e-6 * change.amax())
    };
    if model.solution().is_some_and(|solution| {
        (1..solution.slots())
            .any(|slot| !solution.is_kept(slot) && breaks(&solution.dependence(slot).weights))
    }) {
        return Ok(unknown);
    }
    let margin = coefficients.uncertainty.as_ref().map_or(f64::NAN, |own| {
        own.critical() * (&change * &own.root).norm()
    });
    let offset = design
        .offset()?
        .map_or(0.0, |offset| (offset[1] - offset[0]) * factor);
    Ok(Effect {
        estimate: along(&coefficients.linear.weights).iter().sum::<f64>() + offset,
        margin,
    })
}

pub enum Scale {
    /// A difference in this.
    Difference(String),
    /// A percentage of this, whose logarithm has a base with this natural logarithm.
    Percent(String, f64),
    /// A ratio of this: odds, or an expected count.
    Ratio(String),
}

impl Scale {
    pub fn of(model: &dyn Model) -> Self {
        let (training, inverse) = (model.training(), model.inverse(Units::Response));
        let response = training.response_label();
        match (
            model.family(),
            &training.classes,
            inverse.and_then(|inverse| Some((inverse.log_base()?, inverse.label))),
        ) {
            (Family::Binomial, Some(classes), _) => {
                Self::Ratio(format!("the odds of {response} = {}", classes.names[1]))
            }
            (Family::Binomial, ..) => Self::Ratio(format!("the odds of {response}")),
            (Family::Poisson, ..) => Self::Ratio(format!("the rate of {response}")),
            (_, _, Some((base, label))) => Self::Percent(label, base),
            _ => Self::Difference(response.to_owned()),
        }
    }

    /// The figure as sentences give it.
    pub fn reported(&self, value: f64) -> f64 {
        match self {
            Self::Difference(_) => value,
            Self::Percent(_, base) => 100.0 * (value * base).exp_m1(),
            Self::Ratio(_) => value.exp(),
        }
    }

    /// "goes with 2.5 more Sales (1.9 to 3.1)".
    pub fn words(&self, effect: &Effect) -> String {
        if effect.estimate.is_nan() {
            return "has an effect that these data cannot tell apart from the other terms'".into();
        }
        let [estimate, low, high] = [0.0, -1.0, 1.0].map(|side| {
            self.reported(if side == 0.0 {
                effect.estimate
            } else {
                effect.estimate + side * effect.margin
            })
        });
        let (has_interval, includes_none) = (
            effect.margin.is_finite(),
            effect.margin > effect.estimate.abs(),
        );
        let (unit, what) = match self {
            Self::Ratio(what) => {
                // A ratio near 1 needs more digits to show its distance from it.
                let digits = (3.0 - effect.estimate.abs().max(1e-9).log10().floor().min(-1.0) - 1.0)
                    as usize;
                let interval = format!(
                    " ({} to {}){}",
                    trimmed(low, digits),
                    trimmed(high, digits),
                    if includes_none {
                        ", which could be no difference"
                    } else {
                        ""
                    }
                );
                return format!(
                    "goes with {} times {what}{}",
                    trimmed(estimate, digits),
                    if has_interval { &interval } else { "" }
                );
            }
            Self::Difference(what) => ("", what),
            Self::Percent(what, _) => ("%", what),
        };
        let size = |value: f64| format!("{}{unit}", significant(value.abs(), 3));
        let interval = match (has_interval, includes_none) {
            (false, _) => String::new(),
            (_, true) => format!(
                " ({} lower to {} higher), which could be no difference",
                size(low),
                size(high)
            ),
            _ => format!(
                " ({} to {})",
                size(low.abs().min(high.abs())),
                size(low.abs().max(high.abs()))
            ),
        };
        match estimate {
            0.0 => format!("goes with no difference in {what}"),
            _ => format!(
                "goes with {what} {} by {}{interval}",
                if estimate > 0.0 { "higher" } else { "lower" },
                size(estimate)
            ),
        }
    }
}
