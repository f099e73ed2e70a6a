//! The response as numbers, and the way between the model's scale and the response's own units.

use super::trials;
use crate::error::{Error, Located, Result};
use crate::expr::digest::Gist;
use crate::expr::scanned::Learner;
use crate::expr::{Node, numeric};
use crate::formula::transforms::factor::Levels;
use crate::formula::{Formula, Inverse, Variable};
use crate::table::read::doubt_about;
use crate::table::{Kind, Rows, Type, Vector};
use crate::words::{listed, quoted};
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Units {
    /// With `log` or `sqrt` of the response undone.
    Response,
    /// Those of the response as the formula has it.
    Model,
    /// Those of the linear predictor, such as log-odds. No response is observed in them.
    Link,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct ResponseScale {
    /// With all that it learns from the rows fixed.
    pub variable: Variable,
    /// The two levels of a text response; the second counts as 1.
    pub classes: Option<[String; 2]>,
    /// Whether it is such a text, a truth or 0 and 1, to an estimator that takes classes.
    pub has_two_levels: bool,
    /// Whether it is true or false.
    pub is_truth: bool,
    /// With these it counts successes, and is observed and predicted as their share.
    pub trials: Option<Variable>,
}

/// `values` are those of `rows`.
fn classes(variable: &Variable, values: &Vector, rows: &Rows) -> Result<[String; 2]> {
    let whole = Rows::all(&rows.table);
    let teaching = match rows.source() {
        _ if values.distinct().len() > 1 => rows,
        // A draw or a fold may miss a rare level, which is no fault of the user's.
        Some(source) => source,
        None if rows.is_fold() => &whole,
        None => return Err(only_one_level(variable, values)),
    };
    two_levels(
        variable,
        Levels::learn(variable, teaching).at(&variable.span)?,
    )
}

fn only_one_level(variable: &Variable, values: &Vector) -> Error {
    let only = quoted(&values.label(0).unwrap_or_default());
    let error = error!("the response must have two levels, but is always {only}";
        "fit it on rows that have both");
    error.at(&variable.span)
}

fn two_levels(variable: &Variable, levels: Levels) -> Result<[String; 2]> {
    levels.names.try_into().map_err(|levels: Vec<String>| {
        let found = listed(levels.iter().map(|level| quoted(level)));
        error!("the response must have two levels, but has {found}";
            "choose one against the rest: I({} == {}) ~ …", variable.label, quoted(&levels[0]))
        .at(&variable.span)
    })
}

/// As [`classes`], of scanned rows. `None` until the learner has their tally.
fn classes_by(variable: &Variable, learner: &mut Learner) -> Result<Option<[String; 2]>> {
    if let Some(tally) = learner.digest(variable.node(), Gist::Levels)?
        && let values = tally.stand_in().values
        && values.len() == 1
    {
        return Err(only_one_level(variable, &values));
    }
    let levels = Levels::learn_by(variable, learner).at(&variable.span)?;
    levels.map(|it| two_levels(variable, it)).transpose()
}

/// `logit` takes no parts, so it is no way out for a formula that has them.
fn advice_for_two_levels(formula: &Formula, name: &str) -> String {
    match formula.advice_for_binomial_groups() {
        Some(advice) => advice,
        None if formula.parts.is_empty() => {
            "for two categories use logit, family=binomial, knn, tree, forest or boost".into()
        }
        None => format!(
            "for a linear model of one category's probability, write I({name} == \"…\") ~ …"
        ),
    }
}

impl ResponseScale {
    /// `estimator` is named in the refusal of a text response, unless it `takes_classes`.
    pub(super) fn learn(
        formula: &Formula,
        rows: &Rows,
        estimator: &str,
        takes_classes: bool,
    ) -> Result<Self> {
        let variable = formula.response()?;
        let (mut scale, text) =
            Self::but_classes(variable, formula, rows, estimator, takes_classes)?;
        scale.classes = text
            .map(|text| classes(variable, &text, rows))
            .transpose()?;
        Ok(scale)
    }

    /// As [`Self::learn`], for scanned rows; of which the first alone say whether numbers have two
    /// levels. `None` until the learner has what it asks for.
    pub(super) fn learn_by(
        formula: &Formula,
        estimator: &str,
        takes_classes: bool,
        learner: &mut Learner,
    ) -> Result<Option<Self>> {
        let Some(variable) = formula.response()?.learn_by(learner)? else {
            return Ok(None);
        };
        let rows = learner.first_rows()?;
        let (mut scale, text) =
            Self::but_classes(&variable, formula, &rows, estimator, takes_classes)?;
        if text.is_none() {
            return Ok(Some(scale));
        }
        scale.classes = classes_by(&variable, learner)?;
        Ok(scale.classes.is_some().then_some(scale))
    }

    pub(super) fn with_trials(self, trials: Option<Variable>) -> Self {
        Self {
            has_two_levels: self.has_two_levels && trials.is_none(),
            trials,
            ..self
        }
    }

    /// With the rows' text, if it is still to learn its classes.
    fn but_classes(
        variable: &Variable,
        formula: &Formula,
        rows: &Rows,
        estimator: &str,
        takes_classes: bool,
    ) -> Result<(Self, Option<Vector>)> {
        let first = variable.node().per_row(&rows.at([0]))?;
        let mut scale = Self {
            variable: variable.clone(),
            classes: None,
            has_two_levels: false,
            is_truth: first.kind == Kind::Bool,
            trials: None,
        };
        let is_text = first.is_text();
        if !is_text && !takes_classes {
            return Ok((scale, None));
        }
        let values = variable.node().per_row(rows)?;
        if !is_text {
            let is_level = |y: &f64| y * (1.0 - y) == 0.0;
            scale.has_two_levels = numeric(&values)?.iter().all(is_level);
            return Ok((scale, None));
        }
        let name = &variable.typed;
        if values.column_type() == Type::Text
            && let Some(doubt) = doubt_about(name, &values)
        {
            return Err(doubt.at(&variable.span));
        }
        if !takes_classes {
            let hint = match values.tally().len() {
                2 => advice_for_two_levels(formula, name),
                _ => "put a numeric column on the left of ~".into(),
            };
            let error =
                error!("the response {name} is text, and {estimator} needs numbers"; "{hint}");
            return Err(error.at(&variable.span));
        }
        scale.has_two_levels = true;
        Ok((scale, Some(values)))
    }

    /// As the formula has it: `log(y)`.
    pub fn label(&self) -> &str {
        &self.variable.label
    }

    /// The label with the level that counts as 1, if there is one: `Student = Yes`.
    pub fn event_label(&self) -> String {
        match &self.classes {
            Some([_, event]) => format!("{} = {event}", self.label()),
            None => self.label().to_owned(),
        }
    }

    /// The way back to the response's own units, if one is needed.
    pub fn inverse(&self, units: Units) -> Option<Inverse> {
        match units {
            Units::Response => Inverse::of(&self.variable).filter(|_| self.trials.is_none()),
            Units::Model | Units::Link => None,
        }
    }

    /// Values on the model's scale, in these units.
    pub fn in_units(&self, values: impl IntoIterator<Item = f64>, units: Units) -> Vec<f64> {
        match self.inverse(units) {
            Some(inverse) => values
                .into_iter()
                .map(|value| inverse.apply(value))
                .collect(),
            None => values.into_iter().collect(),
        }
    }

    /// The response in these units.
    pub fn node(&self, units: Units) -> Node {
        match self.inverse(units) {
            Some(inverse) => inverse.original,
            None => self.variable.node().clone(),
        }
    }

    /// The response of any rows, as numbers in these units.
    pub fn observed(&self, rows: &Rows, units: Units) -> Result<Vector> {
        if let Some(trials) = &self.trials {
            return trials::shares(&self.variable, trials, rows).map(Vector::numbers);
        }
        let values = self.node(units).per_row(rows)?;
        match &self.classes {
            Some(classes) => self.indicators(&values.to_text(), classes),
            None => {
                numeric(&values)?;
                Ok(values)
            }
        }
    }

    /// Each row's number of trials, if the response counts successes.
    pub fn trials_of(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        let trials = self.trials.as_ref();
        trials.map(|it| trials::counts_of(it, rows)).transpose()
    }

    /// What each row counts for in a score: its frequency times its trials. `None` for all 1.
    pub fn scoring_counts(&self, rows: &Rows) -> Result<Option<Vec<f64>>> {
        let Some(mut counts) = self.trials_of(rows)? else {
            return Ok(rows.frequencies().map(<[f64]>::to_vec));
        };
        for (position, count) in counts.iter_mut().enumerate() {
            *count = count.max(0.0) * rows.frequency(position);
        }
        Ok(Some(counts))
    }

    fn indicators(&self, text: &Vector, classes: &[String; 2]) -> Result<Vector> {
        let codes = text.distinct().into_iter();
        let found: Vec<String> = codes.filter_map(|code| text.spell(code)).collect();
        if let Some(other) = found.iter().find(|level| !classes.contains(level)) {
            let known = listed(classes.iter().map(|level| quoted(level)));
            refuse!("the response must have the model's two levels, {known}, but {} is also {}",
                self.label(), quoted(other);
                "recode it, or filter those rows out");
        }
        let levels = text.levels().unwrap_or_default().iter();
        let by_level = Vector::numbers(levels.map(|level| f64::from(*level == classes[1])));
        Ok(text.look_up(&by_level))
    }
}
