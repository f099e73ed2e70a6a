//! The random terms of a sample: their columns, what rules one out, and what is estimated of each.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::formula::{Coding, Grouped, RandomTerm, Recipe};
use crate::model::{EffectSpread, GroupEffects, Sample, effect_columns};
use crate::numeric::Matrix;
use crate::numeric::mixed::{RandomColumns, TermEstimate};
use crate::words::{counted, num};
use std::sync::Arc;

pub struct Term {
    pub typed: RandomTerm,
    pub grouped: Grouped,
    /// Of the columns that its effects multiply.
    pub recipe: Arc<Recipe>,
}

impl Term {
    pub fn all_of(sample: &Sample, context: &Context) -> Result<Vec<Self>> {
        let teaching = sample.rows.source().unwrap_or(&sample.rows);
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

    /// `codes` are those of the sample's rows, below `levels`.
    pub fn columns<'a>(
        &self,
        sample: &Sample,
        codes: &'a [u32],
        levels: usize,
        context: &Context,
    ) -> Result<RandomColumns<'a>> {
        Ok(RandomColumns {
            codes,
            levels,
            columns: effect_columns(&self.recipe, &sample.rows, context)?,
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

/// ZᵀWZ for each level, one after another.
pub fn cross_products(term: &RandomColumns, weights: Option<&[f64]>) -> Result<Vec<f64>> {
    let width = term.columns.len();
    let size = width * width;
    require_memory(2.0 * (term.levels * size) as f64, "the random effects")?;
    let mut sums = vec![0.0; term.levels * size];
    for (a, first) in term.columns.iter().enumerate() {
        for (b, second) in term.columns.iter().enumerate() {
            for (row, &code) in term.codes.iter().enumerate() {
                let weight = weights.map_or(1.0, |weights| weights[row]);
                sums[code as usize * size + a * width + b] += weight * first[row] * second[row];
            }
        }
    }
    Ok(sums)
}

/// What each level's own rows leave of the effects' covariance Σ: (I + Σ ZᵀWZ / σ²)⁻¹ Σ.
pub fn spread(covariance: &Matrix, sigma: f64, cross_products: &[f64]) -> EffectSpread {
    let width = covariance.nrows();
    let relative = covariance / (sigma * sigma);
    let mut products = Matrix::zeros(width, width);
    let mut given_rows = Vec::with_capacity(cross_products.len());
    for sums in cross_products.chunks(width * width) {
        products.copy_from_slice(sums);
        let mut shrinkage = Matrix::identity(width, width);
        shrinkage.gemm(1.0, &relative, &products, 1.0);
        let remaining = shrinkage.lu().solve(covariance);
        given_rows.extend(remaining.as_ref().unwrap_or(covariance));
    }
    EffectSpread {
        between_groups: covariance.as_slice().to_vec(),
        given_rows,
    }
}
