//! The difference that a model sees between two rows.

use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Fit, NotEstimable, Quantity};
use crate::numeric::Matrix;
use crate::numeric::columns::{Columns, Picks};
use crate::table::Rows;

/// On the scale of the model's own function.
pub struct Effect {
    /// Missing where the data do not determine it, or a term has no value in one of the rows.
    pub estimate: f64,
    /// Half the confidence interval; missing where there is none.
    pub margin: f64,
    /// Why the data determine no estimate, or no interval.
    pub obstacle: Option<NotEstimable>,
}

impl Effect {
    pub(super) fn of(quantity: &Quantity, level: f64) -> Self {
        Self {
            estimate: quantity.estimate,
            margin: quantity.margin(level),
            obstacle: quantity.obstacle,
        }
    }

    fn without_interval(estimate: f64) -> Self {
        Self {
            estimate,
            margin: f64::NAN,
            obstacle: None,
        }
    }

    pub fn lower(&self) -> f64 {
        self.estimate - self.margin
    }

    pub fn upper(&self) -> f64 {
        self.estimate + self.margin
    }

    pub fn has_interval(&self) -> bool {
        self.margin.is_finite()
    }

    pub fn could_be_zero(&self) -> bool {
        self.margin > self.estimate.abs()
    }
}

/// The second row less the first, times `factor`.
pub fn contrast(fit: &Fit, rows: &Rows, factor: f64, context: &Context) -> Result<Effect> {
    let Some(coefficients) = fit.coefficients() else {
        let predictions = fit.predictor.predict(rows, Unseen::Missing, context)?;
        let eta = predictions.linear_predictor();
        return Ok(Effect::without_interval((eta[1] - eta[0]) * factor));
    };
    let recipe = fit.recipe();
    if recipe
        .usable(rows, Unseen::Missing, context)?
        .contains(&false)
    {
        return Ok(Effect::without_interval(f64::NAN));
    }
    let design = recipe.apply(rows, context)?;
    let matrix = design.matrix(&Picks::Range(0..2), &[])?;
    let gradient: Matrix = (matrix.rows(1, 1) - matrix.rows(0, 1)) * factor;
    let mut values = coefficients.combinations(&gradient);
    if let Some(offset) = design.offset()? {
        values[0] += (offset[1] - offset[0]) * factor;
    }
    let quantities = coefficients.delta(&values, &gradient);
    Ok(Effect::of(&quantities[0], fit.spec.level))
}
