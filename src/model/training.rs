//! What every model keeps of the rows that it was fitted on.

use super::Spec;
use crate::error::{Located, Result};
use crate::formula::transforms::factor::Levels;
use crate::formula::{Coding, Design, Dropped, Recipe, Unseen};
use crate::table::read::doubt_about;
use crate::table::{Rows, Vector};
use crate::words::{counted, listed, quoted};
use std::borrow::Cow;
use std::sync::OnceLock;

pub struct Training {
    pub spec: Spec,
    pub recipe: Recipe,
    pub rows: Rows,
    pub dropped: Dropped,
    /// On the model's scale.
    pub response: Vector,
    pub offset: Option<Vec<f64>>,
    /// The two levels of a text response; the second counts as 1.
    pub classes: Option<Levels>,
    pub(super) fitted: OnceLock<Vec<f64>>,
}

impl Training {
    pub fn new(spec: &Spec, rows: &Rows, coding: Coding) -> Result<Self> {
        Self::with_classes(spec, rows, coding, false)
    }

    pub fn with_classes(
        spec: &Spec,
        rows: &Rows,
        coding: Coding,
        allow_classes: bool,
    ) -> Result<Self> {
        const MOST_REPEATS: f64 = 2e7;
        let variable = spec.formula.response()?;
        let (rows, dropped) = spec.usable_rows(rows)?;
        // Means and knots are learnt as if each row stood there as often as its frequency says.
        let repeated = spec.estimator.frequencies(&rows)?.filter(|counts| {
            spec.formula.memory() != crate::formula::Memory::Nothing
                && counts.iter().all(|count| count.fract() == 0.0)
                && counts.iter().sum::<f64>() <= MOST_REPEATS
        });
        let repeated = repeated.map(|counts| {
            rows.at((0..rows.len())
                .flat_map(|position| std::iter::repeat_n(position, counts[position] as usize)))
        });
        let recipe = Recipe::learn(&spec.formula, repeated.as_ref().unwrap_or(&rows), coding)?;
        let values = recipe.formula.response()?.node().per_row(&rows)?;
        let mut classes = None;
        if values.is_text() {
            let name = &variable.typed;
            doubt_about(name, &values)
                .map_or(Ok(()), Err)
                .at(&variable.span)?;
            if !allow_classes {
                let hint = if values.tally().len() == 2 {
                    "for two categories use logit"
                } else {
                    "put a numeric column on the left of ~"
                };
                return Err(
                    error!("the response {name} is text, and {} needs numbers", spec.estimator.name(); "{hint}")
                        .at(&variable.span),
                );
            }
            classes = Some(Levels::learn(recipe.formula.response()?, &rows).at(&variable.span)?);
        }
        let offset = recipe.apply(&rows)?.offset()?;
        let mut training = Self {
            spec: spec.clone(),
            recipe,
            rows,
            dropped,
            response: values,
            offset,
            classes,
            fitted: OnceLock::new(),
        };
        if training.classes.is_some() {
            training.response = training.response_of(&training.rows).at(&variable.span)?;
        }
        Ok(training)
    }

    /// For an estimator that has the fitted values at hand anyway.
    pub fn remember_fitted(&self, fitted: Vec<f64>) {
        self.fitted.get_or_init(|| fitted);
    }

    pub fn design(&self) -> Result<Design<'_>> {
        self.recipe.apply(&self.rows)
    }

    /// The response less any offset.
    pub fn target(&self) -> Cow<'_, [f64]> {
        match &self.offset {
            None => self.response.values().into(),
            Some(offset) => self
                .response
                .values()
                .iter()
                .zip(offset)
                .map(|(value, offset)| value - offset)
                .collect(),
        }
    }

    /// Those of some other rows that have both a response and a prediction: their design, and their target.
    pub fn held_out(&self, rows: &Rows, unseen: Unseen) -> Result<(Design<'_>, Vec<f64>)> {
        let (usable, response) = (self.recipe.usable(rows, unseen)?, self.response_of(rows)?);
        let design =
            self.recipe
                .apply(&rows.filter(|position| {
                    usable[position] && response.values()[position].is_finite()
                }))?;
        let mut target = self.response_of(&design.rows)?.values().to_vec();
        design
            .offset()?
            .inspect(|offset| crate::numeric::kernels::add_scaled(&mut target, -1.0, offset));
        Ok((design, target))
    }

    pub fn response_label(&self) -> &str {
        self.recipe
            .formula
            .response
            .as_ref()
            .map_or("", |response| &response.label)
    }

    /// The response of any rows, on the model's scale.
    pub fn response_of(&self, rows: &Rows) -> Result<Vector> {
        let values = self.recipe.formula.response()?.node().per_row(rows)?;
        let Some(classes) = &self.classes else {
            return crate::expr::numeric(&values).map(drop).and(Ok(values));
        };
        let text = values.to_text();
        let found: Vec<String> = text
            .tally()
            .into_iter()
            .filter_map(|(code, _)| text.spell(code))
            .collect();
        if classes.names.len() != 2 || found.iter().any(|level| !classes.names.contains(level)) {
            refuse!("the response must have two levels, but has {}", listed(found.iter().map(|level| quoted(level)));
                "choose one against the rest: I({} == {}) ~ …", self.response_label(), quoted(&classes.names[0]));
        }
        Ok(text.look_up(&Vector::numbers(
            text.levels()
                .unwrap_or_default()
                .iter()
                .map(|level| f64::from(*level == classes.names[1])),
        )))
    }

    /// "Data: credit, 400 rows. Baseline: Student = No."
    pub fn about(&self) -> String {
        let baselines = self
            .recipe
            .baseline_note()
            .map_or(String::new(), |note| format!(" {note}"));
        format!(
            "Data: {}, {}.{baselines}",
            self.rows.table.name,
            counted(self.rows.len(), "row")
        )
    }
}
