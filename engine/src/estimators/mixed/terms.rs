//! The random terms of a sample: their columns, what rules one out, and what is estimated of each.

use crate::context::Context;
use crate::error::Result;
use crate::formula::{Coding, Grouped, RandomTerm, Recipe};
use crate::model::{EffectSpread, GroupEffects, Sample, effect_columns};
use crate::numeric::mixed::{RandomColumns, TermEstimate};
use crate::numeric::stats::range;
use crate::words::{counted, num};
use std::sync::Arc;

/// The variances are those at a column's zero. If that is this many times its range away, they keep
/// too few digits to give those within the data.
const FARTHEST_ORIGIN: f64 = 1e6;

pub struct Term {
    pub typed: RandomTerm,
    pub grouped: Grouped,
    /// Of the columns that its effects multiply.
    pub recipe: Arc<Recipe>,
}

impl Term {
    pub fn all_of(sample: &Sample, context: &Context) -> Result<Vec<Self>> {
        let teaching = sample.rows.teaching();
        let mut terms = Vec::new();
        for (typed, grouped) in sample.formula.parts.random.iter().zip(&sample.random) {
            let recipe = Recipe::learn(&typed.effects, teaching, Coding::Contrasts, context)?;
            terms.push(Self {
                typed: typed.clone(),
                grouped: grouped.clone(),
                recipe: Arc::new(recipe),
            });
        }
        Ok(terms)
    }

    pub fn group(&self) -> &str {
        &self.typed.grouping.label
    }

    /// One for each effect.
    pub fn labels(&self) -> &[String] {
        &self.recipe.labels[self.recipe.coefficient_slots()]
    }

    /// The number of its variances and correlations.
    pub fn parameters(&self) -> usize {
        let width = self.labels().len();
        if self.typed.is_correlated {
            width * (width + 1) / 2
        } else {
            width
        }
    }

    /// Refuses groups whose variance could not be told from the intercept or from the residuals'.
    pub fn require_replication(&self, n: f64) -> Result<()> {
        let grouping = &self.typed.grouping;
        let (group, levels) = (grouping.typed(), self.grouped.count());
        let width = self.labels().len();
        let error = if levels < 2 {
            error!("{group} has only one level in these rows, so it has no variance to estimate";
                "leave out {}, or use rows from several groups", self.typed.typed())
        } else if levels as f64 >= n {
            error!("each level of {group} has only one row, so its variance cannot be told from \
                the residuals'"; "leave out {}, or group by something that rows share",
                self.typed.typed())
        } else if self.typed.is_correlated && (levels * width) as f64 >= n {
            error!("{} has {} for {} observations, so their variances cannot be told from the \
                residuals'", self.typed.typed(), counted(levels * width, "effect"), num(n);
                "give each group fewer effects, as in (1 | {group})")
        } else {
            return Ok(());
        };
        Err(error.at(&grouping.keys[0].span))
    }

    pub fn require_identified(&self, estimate: &TermEstimate) -> Result<()> {
        if estimate.is_identified {
            return Ok(());
        }
        let grouping = &self.typed.grouping;
        let error = error!("the data do not determine the variances of {}", self.typed.typed();
            "leave it out if the fixed terms or another random term have the same groups, and \
             leave out a slope that does not vary within {}", grouping.typed());
        Err(error.at(&grouping.keys[0].span))
    }

    fn require_near_origin(&self, columns: &[Vec<f64>]) -> Result<()> {
        for (column, label) in columns.iter().zip(self.labels()).skip(1) {
            let (low, high) = range(column);
            if high > low && high.abs() > FARTHEST_ORIGIN * (high - low) {
                refuse!("{label} is too far from zero, for how little it varies, to have a random \
                    slope"; "subtract a typical value from it first, such as {}", num(low));
            }
        }
        Ok(())
    }

    /// `codes` are those of the sample's rows, below `levels`.
    pub fn columns<'a>(
        &self,
        sample: &Sample,
        codes: &'a [u32],
        levels: usize,
        context: &Context,
    ) -> Result<RandomColumns<'a>> {
        let columns = effect_columns(&self.recipe, &sample.rows, context)?;
        if self.typed.effects.intercept && !sample.rows.is_fold() {
            self.require_near_origin(&columns)?;
        }
        Ok(RandomColumns {
            codes,
            levels,
            columns,
            is_correlated: self.typed.is_correlated,
        })
    }

    /// For predicting. Levels beyond its own are the further copies in a bootstrap draw.
    pub fn group_effects(&self, estimate: &TermEstimate, spread: EffectSpread) -> GroupEffects {
        let by_level = estimate.effects.rows(0, self.grouped.count()).transpose();
        let levels = self.grouped.levels.clone();
        GroupEffects {
            spread: Some(spread),
            ..GroupEffects::random(levels, self.recipe.clone(), by_level.as_slice().to_vec())
        }
    }
}
