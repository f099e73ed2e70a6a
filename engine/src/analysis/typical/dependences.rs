//! Moves typical values until they keep the dependences among a model's columns. The medians of
//! x, z and x + z do not add up, and a row of them would have no prediction.

use super::values::Typical;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Unseen;
use crate::model::{Direction, Fit, NotEstimable, NullSpace};
use std::collections::BTreeMap;

/// Each one costs a pass over all the others, and a model with more has too few rows to be asked.
const MOST_DEPENDENCES: usize = 50;
/// Enough to halve any range down to rounding. A linear dependence takes one step.
const MOST_ROOT_STEPS: usize = 120;

/// By how much a row misses each aliased direction that it does not keep, by that one's position.
type Gaps = BTreeMap<usize, f64>;

/// A value of one predictor, with the others typical.
struct Trial {
    value: f64,
    gaps: Gaps,
}

impl Trial {
    fn gap(&self, direction: usize) -> f64 {
        self.gaps.get(&direction).copied().unwrap_or(0.0)
    }
}

/// Each broken dependence is mended by one predictor, within its range, if one that is not `fixed`
/// can do so.
pub fn keep_dependences(
    typical: &mut Typical,
    fit: &Fit,
    fixed: &[usize],
    context: &Context,
) -> Result<()> {
    let Some(coefficients) = fit.coefficients() else {
        return Ok(());
    };
    let null_space = &coefficients.null_space;
    if null_space.directions.is_empty() || typical.predictors.is_empty() {
        return Ok(());
    }
    let mut mender = Mender {
        typical,
        fit,
        null_space,
        context,
    };
    let mut gaps = mender.present_gaps()?;
    if gaps.len() > MOST_DEPENDENCES {
        return Ok(());
    }
    for direction in gaps.clone().into_keys() {
        if gaps.contains_key(&direction) {
            mender.mend(direction, gaps.len(), fixed)?;
            gaps = mender.present_gaps()?;
        }
    }
    Ok(())
}

struct Mender<'a> {
    typical: &'a mut Typical,
    fit: &'a Fit,
    null_space: &'a NullSpace,
    context: &'a Context,
}

impl Mender<'_> {
    /// Takes the first move that keeps this direction and leaves fewer than `broken` unkept.
    fn mend(&mut self, direction: usize, broken: usize, fixed: &[usize]) -> Result<()> {
        let mut movable = self.predictors_in(&self.null_space.directions[direction]);
        movable.retain(|predictor| !fixed.contains(predictor));
        for predictor in movable {
            if let Some(trial) = self.value_keeping(direction, predictor)?
                && trial.gaps.len() < broken
            {
                self.typical.predictors[predictor].typical = trial.value;
                break;
            }
        }
        Ok(())
    }

    /// Those of the aliased column come first, and then the others from the last.
    fn predictors_in(&self, direction: &Direction) -> Vec<usize> {
        let formula = self.fit.formula();
        let terms = || formula.terms.iter().zip(&self.fit.recipe().term_slots);
        let mut names = Vec::new();
        for slot in direction.sources().chain([direction.slot]) {
            if let Some((term, _)) = terms().find(|(_, slots)| slots.contains(&slot)) {
                let variables = term.iter().map(|&variable| &formula.variables[variable]);
                names.extend(variables.flat_map(|variable| variable.column_names()));
            }
        }
        let mut predictors = Vec::new();
        for name in names.into_iter().rev() {
            let mut all = self.typical.predictors.iter();
            if let Some(position) = all.position(|predictor| predictor.name == name)
                && !predictors.contains(&position)
            {
                predictors.push(position);
            }
        }
        predictors
    }

    /// One of its categories or landmarks, or else a number between two landmarks.
    fn value_keeping(&self, direction: usize, predictor: usize) -> Result<Option<Trial>> {
        let input = &self.typical.predictors[predictor];
        let (keeping, missing): (Vec<Trial>, Vec<Trial>) = self
            .trials(predictor, input.values.values())?
            .into_iter()
            .partition(|trial| trial.gap(direction) == 0.0);
        if input.is_categorical || !keeping.is_empty() {
            return Ok(keeping.into_iter().min_by_key(|trial| trial.gaps.len()));
        }
        let is_above = |trial: &Trial| trial.gap(direction) > 0.0;
        let mut neighbours = missing.windows(2);
        match neighbours.find(|pair| is_above(&pair[0]) != is_above(&pair[1])) {
            Some(bracket) => self.root(direction, predictor, bracket),
            None => Ok(None),
        }
    }

    /// False position between two trials whose gaps differ in sign. Every other step bisects, since
    /// false position alone crawls along a curve.
    fn root(&self, direction: usize, predictor: usize, bracket: &[Trial]) -> Result<Option<Trial>> {
        let (mut low, mut low_gap) = (bracket[0].value, bracket[0].gap(direction));
        let (mut high, mut high_gap) = (bracket[1].value, bracket[1].gap(direction));
        for step in 0..MOST_ROOT_STEPS {
            let share = if step % 2 == 0 {
                low_gap / (low_gap - high_gap)
            } else {
                0.5
            };
            let value = low + share * (high - low);
            let Some(trial) = self.trials(predictor, &[value])?.pop() else {
                break;
            };
            let gap = trial.gap(direction);
            if gap == 0.0 {
                return Ok(Some(trial));
            }
            if (gap > 0.0) == (low_gap > 0.0) {
                (low, low_gap) = (value, gap);
            } else {
                (high, high_gap) = (value, gap);
            }
        }
        Ok(None)
    }

    fn present_gaps(&self) -> Result<Gaps> {
        let mut trials = self.trials(0, &[self.typical.predictors[0].typical])?;
        Ok(trials.pop().map(|trial| trial.gaps).unwrap_or_default())
    }

    /// A value at which some term is undefined gives no trial.
    fn trials(&self, predictor: usize, values: &[f64]) -> Result<Vec<Trial>> {
        let recipe = self.fit.recipe();
        let settings = [(predictor, values.to_vec())];
        let rows = self.typical.rows(values.len(), &settings)?;
        let is_usable = recipe.usable(&rows, Unseen::Missing, self.context)?;
        let usable = rows.filter(|position| is_usable[position]);
        let unmeasured = |row: usize| Trial {
            value: values[row],
            gaps: Gaps::new(),
        };
        let mut trials: Vec<Trial> = usable.ids().map(unmeasured).collect();
        let design = recipe.apply(&usable, self.context)?;
        self.null_space.visit_gaps(&design, |row, direction, gap| {
            if self.null_space.directions[direction].cause == NotEstimable::Aliased {
                trials[row].gaps.insert(direction, gap);
            }
        })?;
        Ok(trials)
    }
}
