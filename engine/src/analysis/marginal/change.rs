//! What a change in some predictors does to the averages. Only the columns that it touches are
//! worked out again.

use super::average::Average;
use super::averager::Averager;
use super::population::Setting;
use super::sums::contribution;
use crate::error::Result;
use crate::formula::{Encoder, Recipe, Slope, Unseen, Varied};
use crate::model::InputSummary;
use crate::numeric::kernels::add_scaled;
use crate::numeric::sparse::SparseVector;
use crate::table::Rows;
use std::ops::Range;

/// Each group's average, whose gradient may still lack the part of the model's own rows.
pub(super) struct Partial {
    pub averages: Vec<Average>,
    /// The slots in which the gradient is complete.
    pub changed: Vec<Range<usize>>,
    /// What each of the model's own rows adds to the other slots, unless that is nothing.
    pub row_weights: Option<Vec<f64>>,
}

impl Partial {
    pub fn complete(averages: Vec<Average>) -> Self {
        Self {
            averages,
            changed: Vec::new(),
            row_weights: None,
        }
    }

    /// Adds one group's sums to the slots that lack them.
    pub fn add_unchanged(&mut self, group: usize, sums: &SparseVector) {
        let unchanged = sums.only(|slot| !self.changed.iter().any(|it| it.contains(&slot)));
        self.averages[group].gradient.add_scaled(1.0, &unchanged);
    }
}

impl Averager<'_> {
    /// With these predictors set alike in every row.
    pub fn prediction(&self, settings: &[Setting]) -> Result<Partial> {
        let names: Vec<&str> = settings.iter().map(|(name, _)| &name[..]).collect();
        let excerpt = self.fit.recipe().excerpt_using(&names);
        let weights = &self.population.weights;
        let mut partial = self.counterfactual(&excerpt, settings, weights)?;
        if let Some(before) = &self.linear_averages {
            partial.row_weights = None;
            for (group, average) in before.iter().enumerate() {
                partial.add_unchanged(group, &average.gradient);
            }
        }
        Ok(partial)
    }

    fn counterfactual(
        &self,
        excerpt: &Recipe,
        settings: &[Setting],
        weights: &[f64],
    ) -> Result<Partial> {
        let rows = self.population.rows_with(settings)?;
        let Some(coefficients) = self.linear() else {
            let predictor = &self.fit.predictor;
            let predictions = predictor.predict(&rows, Unseen::Missing, self.context)?;
            let eta = predictions.linear_predictor().iter();
            let values: Vec<f64> = eta.map(|&eta| self.scale.at(eta).value).collect();
            return Ok(Partial::complete(self.averages_of(&values, weights)));
        };
        if !self.is_usable(excerpt, &rows)? {
            return Ok(self.undefined());
        }
        let own = excerpt.apply(&self.population.rows, self.context)?;
        let changed = excerpt.apply(&rows, self.context)?;
        let mut values = contribution(&changed, coefficients)?;
        add_scaled(&mut values, -1.0, &contribution(&own, coefficients)?);
        let mut row_weights = weights.to_vec();
        for ((value, weight), eta) in values.iter_mut().zip(&mut row_weights).zip(&self.eta) {
            let prediction = self.scale.at(eta + *value);
            *value = prediction.value;
            *weight *= prediction.first;
        }
        let mut averages = self.averages_of(&values, weights);
        self.add_to_gradients(&mut averages, &changed, &row_weights)?;
        Ok(Partial {
            averages,
            changed: excerpt.term_slots.clone(),
            row_weights: Some(row_weights),
        })
    }

    fn is_usable(&self, excerpt: &Recipe, rows: &Rows) -> Result<bool> {
        let is_usable = excerpt.usable(rows, Unseen::Missing, self.context)?;
        Ok(!is_usable.contains(&false))
    }

    pub fn undefined(&self) -> Partial {
        let groups = self.population.groups.len();
        Partial::complete(vec![Average::undefined(); groups])
    }

    /// The change for each unit of a predictor, from `reach` below each row's value to as far above
    /// it, and no further outside the fitted range than the row is.
    pub fn secant(&self, input: &InputSummary, reach: f64) -> Result<Partial> {
        let rows = &self.population.rows;
        let column = rows.table.require(&input.name)?;
        let (low, high) = input.range();
        let moved = |distance: f64| {
            let within = |&x: &f64| (x + distance).clamp(low.min(x), high.max(x));
            column.with_values(column.values().iter().map(within).collect())
        };
        let below = moved(-reach);
        let above = moved(reach);
        let mut weights = self.population.weights.clone();
        for (weight, row) in weights.iter_mut().zip(rows.ids()) {
            let run = above.values()[row] - below.values()[row];
            // A value that is missing, and filled in by its term, cannot move.
            *weight = if run.is_nan() { 0.0 } else { *weight / run };
        }
        let excerpt = self.fit.recipe().excerpt_using(&[&input.name]);
        let lower = self.counterfactual(&excerpt, &[(input.name.clone(), below)], &weights)?;
        let upper = self.counterfactual(&excerpt, &[(input.name.clone(), above)], &weights)?;
        let mut row_weights = upper.row_weights.filter(|_| !self.scale.is_linear());
        if let Some((upper, lower)) = row_weights.as_mut().zip(lower.row_weights) {
            add_scaled(upper, -1.0, &lower);
        }
        let pairs = upper.averages.into_iter().zip(&lower.averages);
        Ok(Partial {
            averages: pairs.map(|(upper, lower)| upper.less(lower)).collect(),
            changed: upper.changed,
            row_weights,
        })
    }

    /// The derivative in a predictor, by the product rule over the variables that use it. For a
    /// prediction g(η) that is g′·dη, and its gradient is g′·dx + g″·dη·x.
    pub fn slope(&self, input: &InputSummary) -> Result<Partial> {
        let Some(coefficients) = self.linear() else {
            return Ok(self.undefined());
        };
        let recipe = self.fit.recipe();
        let rows = &self.population.rows;
        let (low, high) = input.range();
        let varied = Varied {
            name: &input.name,
            range: high - low,
        };
        let pairs = self.population.weights.iter().zip(&self.predictions);
        let weights: Vec<f64> = pairs.map(|(weight, it)| weight * it.first).collect();
        let mut eta_slopes = vec![0.0; rows.len()];
        let mut averages = self.averages_of(&eta_slopes, &weights);
        for (index, variable) in recipe.formula.variables.iter().enumerate() {
            if recipe.levels(index).is_some() || !variable.column_names().contains(&varied.name) {
                continue;
            }
            let excerpt = recipe.multiples_of(index);
            let derivatives = excerpt.differentiate(variable, varied, rows, self.context)?;
            let slopes = contribution(&derivatives, coefficients)?;
            add_scaled(&mut eta_slopes, 1.0, &slopes);
            self.add_to_gradients(&mut averages, &derivatives, &weights)?;
        }
        for offset in &recipe.formula.offsets {
            if offset.column_names().contains(&varied.name) {
                let slope = Slope::new(offset, &Encoder::Number, varied, &rows.table)?;
                add_scaled(&mut eta_slopes, 1.0, &slope.at(&rows.table, &rows.picks())?);
            }
        }
        let totals = self.averages_of(&eta_slopes, &weights);
        for (average, total) in averages.iter_mut().zip(totals) {
            average.value = total.value;
        }
        Ok(Partial {
            averages,
            changed: Vec::new(),
            row_weights: (!self.scale.is_linear()).then(|| self.times_curvature(eta_slopes)),
        })
    }

    fn times_curvature(&self, mut slopes: Vec<f64>) -> Vec<f64> {
        let factors = self.population.weights.iter().zip(&self.predictions);
        for (slope, (weight, prediction)) in slopes.iter_mut().zip(factors) {
            *slope *= weight * prediction.second;
        }
        slopes
    }
}
