//! A Poisson model with absorbed effects, at the maximum of its likelihood or, under separation, in
//! the limit.

use super::absorbed_newton::iterate;
use super::objective::Totals;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::{Absorbed, Within};
use crate::model::{
    Coefficients, Direction, Family, GroupEffects, NotEstimable, NullSpace, Sample,
    with_baselines_left_out,
};
use crate::numeric::solve::Solution;
use crate::numeric::stats::sum_by;

pub struct AbsorbedFit {
    /// Of the rows that are not separated.
    pub solution: Solution,
    pub null_space: NullSpace,
    /// Of the design and the effects, on all the rows.
    pub rank: usize,
    pub is_separated: Vec<bool>,
    pub has_converged: bool,
    pub part: AbsorbedPart,
}

/// What a maximum keeps of its absorbed effects.
pub struct AbsorbedPart {
    pub effects: Absorbed,
    /// On all the rows, beyond the constant.
    pub df: f64,
    /// Until the estimate takes them.
    pub group_effects: Vec<GroupEffects>,
    /// Offset and effects included; missing where a row is separated.
    pub eta: Vec<f64>,
}

/// Which columns and effects depend on others in all the rows, separated or not.
struct Structure {
    solution: Solution,
    df: f64,
}

impl Structure {
    fn of(sample: &Sample, context: &Context) -> Result<Self> {
        let design = sample.design(context)?;
        let within = Within::fit(sample, &design, sample.response.values(), None, context)?;
        Ok(Self {
            solution: with_baselines_left_out(within.solution.clone(), &sample.recipe, context)?,
            df: Absorbed::new(within)?.df(),
        })
    }
}

impl AbsorbedFit {
    pub fn find(sample: &Sample, context: &Context) -> Result<Self> {
        let limit = iterate(sample, context)?;
        let design = sample.design(context)?;
        let weights = Some(&limit.weights[..]);
        let within = Within::fit(sample, &design, &limit.response, weights, context)?;
        let eta = limit.linear_predictor(&within.residuals(context)?, sample);
        let is_separated = !limit.is_separated.is_empty();
        let whole = is_separated
            .then(|| Structure::of(sample, context))
            .transpose()?;
        let (solution, mut null_space) =
            left_out(&within.solution, whole.as_ref(), sample, context)?;
        let coefficients = Coefficients::with_null_space(&solution, null_space.clone());
        let mut group_effects = within.group_effects(&coefficients);
        let undetermined = is_separated
            .then(|| within.undetermined_effects())
            .transpose()?;
        let effects = Absorbed::new(within)?;
        let (rank, df) = whole.map_or((solution.rank(), effects.df()), |it| {
            (it.solution.rank(), it.df)
        });
        if let Some(undetermined) = undetermined.filter(|_| effects.df() < df) {
            add_unbounded_effects(undetermined, &mut null_space, &mut group_effects);
        }
        Ok(Self {
            solution,
            null_space,
            rank: rank + df as usize,
            is_separated: limit.is_separated,
            has_converged: limit.has_converged,
            part: AbsorbedPart {
                effects,
                df,
                group_effects,
                eta,
            },
        })
    }
}

/// The solution with the aliased columns left out first, and the directions that it leaves open.
/// There is a `whole` only under separation.
fn left_out(
    solution: &Solution,
    whole: Option<&Structure>,
    sample: &Sample,
    context: &Context,
) -> Result<(Solution, NullSpace)> {
    let slots = sample.recipe.coefficient_slots();
    let Some(whole) = whole else {
        let solution = with_baselines_left_out(solution.clone(), &sample.recipe, context)?;
        let null_space = NullSpace::of_solution(&solution, slots, NotEstimable::Aliased);
        return Ok((solution, null_space));
    };
    let (kept, aliased): (Vec<usize>, Vec<usize>) =
        slots.partition(|&slot| whole.solution.is_kept(slot));
    let solution = solution.leaving_out_first(&aliased, context)?;
    // The effects that go with a direction are the unseparated rows', so it must be theirs too.
    let mut null_space = NullSpace::of_solution(&solution, aliased, NotEstimable::Aliased);
    let unbounded = NullSpace::of_solution(&solution, kept, NotEstimable::Separated);
    null_space.directions.extend(unbounded.directions);
    Ok((solution, null_space))
}

/// Where the effects alone separate rows: a direction in which no column has a part.
fn add_unbounded_effects(
    effects: Vec<Vec<f64>>,
    null_space: &mut NullSpace,
    group_effects: &mut [GroupEffects],
) {
    null_space.directions.push(Direction {
        slot: 0,
        parts: Vec::new(),
        scale: 1.0,
        cause: NotEstimable::Separated,
    });
    for (grouping, effects) in group_effects.iter_mut().zip(effects) {
        grouping.aliased.push(effects);
    }
}

impl AbsorbedPart {
    pub fn means(&self) -> Vec<f64> {
        self.eta.iter().map(|eta| eta.exp()).collect()
    }

    /// Over the rows that are not separated.
    pub fn totals(&self, sample: &Sample) -> Totals {
        let counts = sample.response.values();
        let total = |term: fn(f64, f64) -> f64| {
            let weighted = |row: usize| match self.eta[row] {
                eta if eta.is_nan() => 0.0,
                eta => sample.weights().map_or(1.0, |all| all[row]) * term(counts[row], eta),
            };
            sum_by(counts.len(), &weighted)
        };
        Totals {
            deviance: total(|y, eta| Family::POISSON.unit_deviance(y, eta)),
            pearson: total(|y, eta| match (y, eta.exp()) {
                (0.0, mean) => mean,
                (y, mean) => (y - mean).powi(2) / mean,
            }),
        }
    }
}
