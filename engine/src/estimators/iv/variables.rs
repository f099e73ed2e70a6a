//! The response, the exogenous columns, the instrumented ones and the instruments, with any
//! absorbed effects taken out of them all.

use super::regressors::Regressors;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::estimators::absorbed::{Absorbed, Within};
use crate::formula::{Formula, Recipe};
use crate::model::Sample;
use crate::numeric::columns::Columns;
use crate::numeric::linear::whole_column;
use std::borrow::Cow;

/// An instrumented column is held with its fitted values and its residuals.
const COPIES_HELD: f64 = 3.0;

pub struct Variables {
    /// Of the exogenous terms, in the model's own slots, and then of the instruments.
    pub first_stage: Recipe,
    /// The same without the instruments' columns.
    exogenous: Recipe,
    /// Its design is the first stage's.
    pub absorbed: Option<Absorbed>,
    /// The slot at which the instrumented columns start, as do the instruments in the first stage.
    pub first_instrumented: usize,
    pub instrumented: Vec<Vec<f64>>,
    /// The response less any offset.
    pub target: Vec<f64>,
}

impl Variables {
    /// `within` is the sample's own design, if it absorbs effects.
    pub fn new(
        first_stage: &Formula,
        within: Option<&Within>,
        sample: &Sample,
        context: &Context,
    ) -> Result<Self> {
        let teaching = sample.rows.teaching();
        let first_stage = Recipe::learn(first_stage, teaching, sample.recipe.coding, context)?;
        let mut exogenous = Recipe::clone(&sample.recipe);
        for instruments in sample.formula.parts.instruments.iter() {
            for &term in &instruments.instrumented {
                exogenous = exogenous.without_columns_of(term)?;
            }
        }
        let start = exogenous.layout.slots;
        let (instrumented, target) = match within {
            Some(within) => (
                columns_from(start, &within.design.columns(context))?,
                within.response.clone(),
            ),
            None => (
                columns_from(start, &sample.design(context)?)?,
                sample.target().into_owned(),
            ),
        };
        let absorbed = within.map(|within| absorbed_from(&first_stage, within, sample, context));
        Ok(Self {
            absorbed: absorbed.transpose()?,
            first_stage,
            exogenous,
            first_instrumented: start,
            instrumented,
            target,
        })
    }

    /// A recipe whose slots are the first of the first stage's.
    fn regressors<'a>(
        &'a self,
        recipe: &'a Recipe,
        extra: Vec<&'a [f64]>,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Regressors<'a>> {
        let base: Box<dyn Columns> = match &self.absorbed {
            Some(absorbed) => Box::new(absorbed.design.columns(context)),
            None => Box::new(recipe.apply(&sample.rows, context)?),
        };
        Ok(Regressors::new(base, recipe.layout.slots, extra, sample))
    }

    /// With the exogenous columns, which instrument themselves.
    pub fn instruments<'a>(
        &'a self,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Regressors<'a>> {
        self.regressors(&self.first_stage, Vec::new(), sample, context)
    }

    pub fn exogenous_and<'a>(
        &'a self,
        columns: impl IntoIterator<Item = &'a Vec<f64>>,
        sample: &'a Sample,
        context: &'a Context,
    ) -> Result<Regressors<'a>> {
        let extra = columns.into_iter().map(Vec::as_slice).collect();
        self.regressors(&self.exogenous, extra, sample, context)
    }

    /// Beyond the constant.
    pub fn absorbed_df(&self) -> f64 {
        self.absorbed.as_ref().map_or(0.0, Absorbed::df)
    }

    pub fn df_within(
        &self,
        clusterings: &[&[u32]],
        sample: &Sample,
        context: &Context,
    ) -> Result<f64> {
        let absorbed = self.absorbed.as_ref();
        absorbed.map_or(Ok(0.0), |it| it.df_within(clusterings, sample, context))
    }

    /// Leverages among some of these columns, with the absorbed effects' part added.
    pub fn whole_leverages<'a>(
        &self,
        leverages: &'a [f64],
        sample: &Sample,
        context: &Context,
    ) -> Result<Cow<'a, [f64]>> {
        if self.absorbed.is_none() {
            return Ok(Cow::Borrowed(leverages));
        }
        let weights = sample.precisions.as_deref();
        Absorbed::whole_leverages(leverages, weights, sample, context).map(Cow::Owned)
    }
}

fn absorbed_from(
    first_stage: &Recipe,
    model: &Within,
    sample: &Sample,
    context: &Context,
) -> Result<Absorbed> {
    let design = first_stage.apply(&sample.rows, context)?;
    let within = Within::fit(sample, &design, &model.response, sample.weights(), context)?;
    let mut absorbed = Absorbed::new(within)?;
    absorbed.has_converged &= model.has_converged();
    Ok(absorbed)
}

/// The columns from this slot on, whole.
fn columns_from(start: usize, design: &dyn Columns) -> Result<Vec<Vec<f64>>> {
    let slots = design.layout().slots;
    let numbers = COPIES_HELD * (slots - start) as f64 * design.row_count() as f64;
    require_memory(numbers, "instrumenting so many columns")?;
    let column = |slot| whole_column(design, slot);
    (start..slots).map(column).collect()
}
