//! Adjusted means: the average prediction with every row set to each level.

use super::average::{Average, quantities};
use super::averager::Averager;
use super::held::{Held, withhold};
use super::population::{Population, crossed, free_inputs, leaves_nothing_free};
use super::question::Question;
use super::request::{Request, settable_input};
use super::results::{self, Results, leading_columns, require_few_enough};
use super::scale::Scale;
use crate::analysis::estimated::predicted_label;
use crate::analysis::typical::{Categories, equal_to, spell};
use crate::context::Context;
use crate::error::Result;
use crate::model::{Fit, InputSummary, Link, Units, Value, rows_are_needed};
use crate::syntax::name_as_typed;
use crate::table::{Kind, Table, Vector};
use crate::words::listed;

/// Some means that are yet to be worked out.
pub struct Means<'a> {
    pub(super) fit: &'a Fit,
    pub(super) request: &'a Request,
    /// A row for each combination of the levels in `by=`.
    pub(super) cells: Table,
    population: Population,
    is_balanced: bool,
    /// Whether `by=` and `at=` leave nothing to average over.
    pub(super) is_fixed: bool,
    /// Whether `at=`, or a cell, gives a number its value.
    sets_values: bool,
    scale: Scale,
    held: Held<'a>,
    pub(super) context: &'a Context,
}

impl<'a> Means<'a> {
    pub fn new(
        fit: &'a Fit,
        by: &[String],
        is_balanced: bool,
        request: &'a Request,
        context: &'a Context,
    ) -> Result<Self> {
        let mut lists = Vec::new();
        for name in by {
            let input = settable_input(fit, name, context)?;
            request.at.require_apart_from(&input.name)?;
            lists.push((input.name.clone(), levels_of(fit, input)?));
        }
        let count: f64 = lists.iter().map(|(_, list)| list.len() as f64).product();
        require_few_enough(count * request.at.table.height() as f64, "mean")?;
        Self::of_cells(fit, crossed(&lists)?, is_balanced, request, context)
    }

    /// One for each row of `cells`, whose columns are predictors.
    pub(super) fn of_cells(
        fit: &'a Fit,
        cells: Table,
        is_balanced: bool,
        request: &'a Request,
        context: &'a Context,
    ) -> Result<Self> {
        let is_set_number =
            |it: &InputSummary| cells.has(&it.name) && Categories::of(fit, it).is_none();
        let sets_number = fit.inputs(context)?.iter().any(is_set_number);
        let mut set = request.at.names();
        set.extend(cells.names());
        let population = if is_balanced {
            Population::balanced(fit, &set, context)?
        } else {
            Population::beside(fit, &set, context)?
        };
        Ok(Self {
            is_fixed: leaves_nothing_free(fit, &set),
            sets_values: sets_number || request.at.table.width() > 0,
            scale: Scale::of(fit, request.units),
            held: Held::of(fit)?,
            fit,
            request,
            cells,
            population,
            is_balanced,
            context,
        })
    }

    fn sets_held_predictor(&self) -> bool {
        self.held.has_any(&self.request.at.names())
            || self.cells.names().any(|name| self.held.has(name))
    }

    /// Whether a main effect that the absorbed effects hold stays in two cells' difference.
    pub(super) fn is_difference_unknown(&self, [a, b]: [usize; 2]) -> bool {
        if !self.scale.is_linear() {
            return self.sets_held_predictor();
        }
        let mut columns = self.cells.columns();
        columns.any(|(name, levels)| self.held.has(name) && levels.label(a) != levels.label(b))
    }

    /// Whether each mean is one value of the linear predictor, carried to the response's scale.
    fn is_back_transformed(&self) -> bool {
        let is_prediction = self.is_fixed && self.sets_values;
        !self.scale.is_linear() && (self.is_balanced || is_prediction)
    }

    /// Each cell's, for one row of `at=`.
    fn averages_on(&self, scale: &Scale, row: usize) -> Result<Vec<Average>> {
        let Self { fit, context, .. } = *self;
        let population = (self.request.at).applied(row, &self.population, fit, context)?;
        let mut questions = Vec::new();
        for cell in 0..self.cells.height() {
            let columns = self.cells.columns();
            let settings = columns.map(|(name, levels)| (name.to_owned(), levels.element(cell)));
            questions.push(Question::Prediction(settings.collect()));
        }
        let answers = Averager::new(fit, scale, population, context)?.answer(&questions)?;
        Ok(answers.into_iter().flatten().collect())
    }

    /// Each cell's mean on the response's scale, for one row of `at=`.
    pub(super) fn averages(&self, row: usize) -> Result<Vec<Average>> {
        if !self.is_back_transformed() {
            return self.averages_on(&self.scale, row);
        }
        let mut averages = self.averages_on(&Scale::LINEAR, row)?;
        for average in &mut averages {
            let prediction = self.scale.at(average.value);
            average.value = prediction.value;
            average.gradient.scale(prediction.first);
            for part in &mut average.own_error {
                *part *= prediction.first;
            }
        }
        Ok(averages)
    }

    pub(super) fn results(&self) -> Result<Results> {
        let Self { fit, request, .. } = *self;
        let scale = if self.is_back_transformed() {
            &Scale::LINEAR
        } else {
            &self.scale
        };
        let mut estimates = Vec::new();
        for row in 0..request.at.table.height() {
            let averages = self.averages_on(scale, row)?;
            estimates.extend(quantities(fit, &averages, self.context)?);
        }
        if self.sets_held_predictor() {
            estimates.iter_mut().for_each(withhold);
        }
        let mut results = Results {
            labels: self.labels(),
            intervals: results::symmetric_intervals(&estimates, request.level),
            p: None,
            quantities: estimates,
            are_simultaneous: false,
        };
        if self.is_back_transformed() {
            self.back_transform(&mut results);
        }
        Ok(results)
    }

    pub fn into_value(self) -> Result<Value> {
        let Self { fit, request, .. } = self;
        let results = self.results()?;
        let mut notes = vec![self.legend()?];
        if self.is_back_transformed() && fit.covariance().is_some() {
            let note = "Each interval is made on the model's own scale and transformed back.";
            notes.push(note.into());
        }
        notes.extend(self.impossible_limits_note(&results));
        let noun = fit.quantile_name().map_or("means", |_| "predictions");
        let title = format!("Adjusted {noun} of {}", self.subject());
        let quantity = predicted_label(fit, request.units);
        results.into_value([title, quantity], notes, fit, request, self.context)
    }

    /// The delta method's intervals are symmetric, and so can pass the ends of the mean's range.
    fn impossible_limits_note(&self, results: &Results) -> Option<String> {
        if self.request.units == Units::Link {
            return None;
        }
        let distribution = self.fit.family().distribution;
        let is_impossible =
            |&limit: &f64| limit.is_finite() && !distribution.admits_mean(limit.into());
        let mut limits = results.intervals.iter().flatten();
        limits.any(is_impossible).then(|| {
            format!(
                "An interval reaches values that the mean cannot have, so the data are too few \
                 for the delta method. `bootstrap {}` keeps within them.",
                self.request.expression
            )
        })
    }

    fn back_transform(&self, results: &mut Results) {
        for (quantity, interval) in results.quantities.iter_mut().zip(&mut results.intervals) {
            let prediction = self.scale.at(quantity.estimate);
            quantity.estimate = prediction.value;
            quantity.se *= prediction.first.abs();
            *interval = interval.map(|end| self.scale.at(end).value);
            if prediction.first < 0.0 {
                interval.reverse();
            }
            // One over an interval that spans zero has no end on that side.
            if interval[0] > interval[1] && self.fit.family().link == Link::Inverse {
                let end = usize::from(prediction.value > 0.0);
                interval[end] = f64::INFINITY.copysign(prediction.value);
            }
        }
    }

    fn labels(&self) -> Vec<(String, Vector)> {
        let at = &self.request.at.table;
        let cells = self.cells.height() as u32;
        let rows = || 0..at.height() as u32 * cells;
        let at_rows: Vec<u32> = rows().map(|row| row / cells).collect();
        let cell_rows: Vec<u32> = rows().map(|row| row % cells).collect();
        let mut labels = leading_columns(at, &at_rows);
        labels.extend(leading_columns(&self.cells, &cell_rows));
        labels
    }

    /// "salary, by rank".
    pub(super) fn subject(&self) -> String {
        let response = results::response_label(self.fit, self.request);
        match self.cells.width() {
            0 => response,
            _ => format!("{response}, by {}", listed(self.cells.names())),
        }
    }

    /// What a mean is.
    pub(super) fn legend(&self) -> Result<String> {
        if self.is_fixed {
            return Ok("Each mean is the prediction with every predictor fixed.".into());
        }
        let mut set = self.request.at.names();
        set.extend(self.cells.names());
        if self.is_balanced {
            return Ok(self.balance_legend(&free_inputs(self.fit.inputs(self.context)?, &set)));
        }
        let over = results::over_observations(self.fit);
        Ok(match &set[..] {
            [] => format!("The mean is the average prediction {over}."),
            _ => format!(
                "Each mean is the average prediction {over}, as if they all had the same {}.",
                listed(set)
            ),
        })
    }

    fn balance_legend(&self, free: &[&InputSummary]) -> String {
        let mut factors = Vec::new();
        let mut numbers = Vec::new();
        for input in free {
            match input.mean {
                Some(mean) if !input.is_binary => numbers.push(equal_to(input, mean)),
                _ => factors.push(&input.name),
            }
        }
        let mut clauses = Vec::new();
        if !factors.is_empty() {
            let place = if self.scale.is_linear() {
                ""
            } else {
                " on the model's own scale"
            };
            let factors = listed(factors);
            clauses.push(format!("weights the levels of {factors} equally{place}"));
        }
        if !numbers.is_empty() {
            clauses.push(format!(
                "holds numbers at their means ({})",
                listed(numbers)
            ));
        }
        if self.fit.predictor.has_absorbed_effects() {
            clauses.push("is for the average absorbed group".into());
        }
        format!("Each mean {}.", clauses.join(", and "))
    }
}

fn levels_of(fit: &Fit, input: &InputSummary) -> Result<Vector> {
    let name = name_as_typed(&input.name);
    let Some(categories) = Categories::of(fit, input) else {
        let as_typed = |&value: &f64| match input.values.kind {
            Kind::Date => format!("date(\"{}\")", spell(input, value)),
            _ => spell(input, value),
        };
        let quartiles = input.quartiles().unwrap_or_default().iter().map(as_typed);
        let quartiles = quartiles.collect::<Vec<_>>().join(", ");
        refuse!("by= is for categories, and the model takes {name} as a number";
            "give means its values, as in at=table({name}=[{quartiles}]), or fit with C({name})");
    };
    if input.unlisted > 0 {
        return Err(rows_are_needed());
    }
    Ok(input.values.with_values(categories.values))
}
