//! A model's predictions for a population as it is, from which every question starts.

use super::average::Average;
use super::population::Population;
use super::scale::{Prediction, Scale};
use super::sums::weighted_rows;
use crate::context::Context;
use crate::error::Result;
use crate::formula::Design;
use crate::model::Fit;
use crate::numeric::kernels::dot;
use crate::numeric::linear::Linear;

pub(super) struct Averager<'a> {
    pub fit: &'a Fit,
    pub scale: &'a Scale,
    pub population: Population,
    pub design: Design<'a>,
    /// The linear predictor, offset included.
    pub eta: Vec<f64>,
    pub predictions: Vec<Prediction>,
    /// Each group's average, where the scale is linear and the model has coefficients. There a
    /// change in some columns leaves the others' part of the gradient as it is.
    pub linear_averages: Option<Vec<Average>>,
    /// Whether the answers must allow for their error.
    pub has_absorbed_effects: bool,
    pub context: &'a Context,
}

impl<'a> Averager<'a> {
    /// The population's rows must be usable.
    pub fn new(
        fit: &'a Fit,
        scale: &'a Scale,
        population: Population,
        context: &'a Context,
    ) -> Result<Self> {
        let design = fit.recipe().apply(&population.rows, context)?;
        let has_absorbed_effects = fit.predictor.has_absorbed_effects();
        let mut eta = fit.predictor.in_average_group(&design)?;
        // Random effects average zero, and an average is of their population.
        if has_absorbed_effects && !population.is_made_up {
            for effects in &fit.predictor.group_effects {
                effects.add_to(&population.rows, &mut eta, context)?;
            }
        }
        let mut averager = Self {
            predictions: eta.iter().map(|&eta| scale.at(eta)).collect(),
            linear_averages: None,
            has_absorbed_effects,
            fit,
            scale,
            population,
            design,
            eta,
            context,
        };
        if scale.is_linear() && fit.coefficients().is_some() {
            averager.linear_averages = Some(averager.averages_of_rows()?);
        }
        Ok(averager)
    }

    /// For slopes and differences alone, from which absorbed effects cancel on a linear scale.
    pub fn for_differences(mut self) -> Self {
        self.has_absorbed_effects &= !self.scale.is_linear();
        self
    }

    fn averages_of_rows(&self) -> Result<Vec<Average>> {
        let weights = &self.population.weights;
        let mut averages = self.averages_of(&self.eta, weights);
        for (average, group) in averages.iter_mut().zip(&self.population.groups) {
            average.gradient = weighted_rows(&self.design, group, &[weights])?.remove(0);
        }
        Ok(averages)
    }

    /// `None` for a model that has no coefficients.
    pub fn linear(&self) -> Option<&Linear> {
        Some(&self.fit.coefficients()?.linear)
    }

    /// Each group's weighted sum of these values, as yet with a gradient of zero.
    pub fn averages_of(&self, values: &[f64], weights: &[f64]) -> Vec<Average> {
        let groups = self.population.groups.iter();
        let averages = groups.map(|group| dot(&values[group.clone()], &weights[group.clone()]));
        averages.map(Average::constant).collect()
    }

    /// Adds the weighted sum of an excerpt's rows to each group's gradient.
    pub fn add_to_gradients(
        &self,
        averages: &mut [Average],
        excerpt: &Design,
        weights: &[f64],
    ) -> Result<()> {
        for (average, group) in averages.iter_mut().zip(&self.population.groups) {
            let sums = weighted_rows(excerpt, group, &[weights])?.remove(0);
            // The constant is no part of an excerpt.
            average.add_to_slopes(1.0, &sums);
        }
        Ok(())
    }
}
