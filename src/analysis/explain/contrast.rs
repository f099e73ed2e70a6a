//! The difference that a model sees between two rows.

use crate::error::Result;
use crate::formula::Unseen;
use crate::model::Model;
use crate::numeric::columns::{Columns, Picks};
use crate::numeric::solve::Solution;
use crate::table::Rows;

/// A sum that should cancel has not if it keeps more than this share of its parts' size: far above
/// rounding, and far below any real departure.
const DEPENDENCE_TOLERANCE: f64 = 1e-6;

/// On the scale of the model's own function.
pub struct Effect {
    /// Missing where the data do not determine it.
    pub estimate: f64,
    /// Half the confidence interval; missing where there is none.
    pub margin: f64,
}

impl Effect {
    const UNKNOWN: Self = Self {
        estimate: f64::NAN,
        margin: f64::NAN,
    };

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
pub fn contrast(model: &dyn Model, rows: &Rows, factor: f64) -> Result<Effect> {
    let recipe = &model.training().recipe;
    if recipe.usable(rows, Unseen::Missing)?.contains(&false) {
        return Ok(Effect::UNKNOWN);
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
    if let Some(solution) = model.solution()
        && breaks_dependence(solution, change.as_slice(), change.amax())
    {
        return Ok(Effect::UNKNOWN);
    }
    let margin = match &coefficients.uncertainty {
        Some(uncertainty) => uncertainty.critical() * (&change * &uncertainty.root).norm(),
        None => f64::NAN,
    };
    let offset = design.offset()?;
    let offset_change = offset.map_or(0.0, |offset| (offset[1] - offset[0]) * factor);
    let estimate: f64 = products(change.as_slice(), &coefficients.linear.weights).sum();
    Ok(Effect {
        estimate: estimate + offset_change,
        margin,
    })
}

/// A change that breaks a dependence among the columns is one that the data never saw.
fn breaks_dependence(solution: &Solution, change: &[f64], largest_change: f64) -> bool {
    for slot in (1..solution.slots()).filter(|&slot| !solution.is_kept(slot)) {
        let weights = solution.dependence(slot).weights;
        let gap: f64 = products(change, &weights).sum();
        let size: f64 = products(change, &weights).map(f64::abs).sum();
        // Where the change does not touch the dependence, the parts themselves are only rounding.
        let size = size.max(DEPENDENCE_TOLERANCE * largest_change);
        if gap.abs() > DEPENDENCE_TOLERANCE * size {
            return true;
        }
    }
    false
}

fn products(a: &[f64], b: &[f64]) -> impl Iterator<Item = f64> {
    a.iter().zip(b).map(|(a, b)| a * b)
}
