//! The predictions for a table and their intervals, and how they are shown.

use super::extrapolation::Extrapolation;
use crate::error::Result;
use crate::estimators::ols::OlsFit;
use crate::formula::{Design, Formula, Inverse, Unseen};
use crate::model::{Model, Units, Value};
use crate::numeric::distributions::t_critical;
use crate::numeric::linear::squared_lengths;
use crate::report::Report;
use crate::table::{Rows, Table, Vector};
use crate::words::{counted, listed, percent};

/// A row breaks a dependence among the columns if it misses by more than this share of the column's
/// root mean square: far above rounding, and far below any real departure.
const DEPENDENCE_TOLERANCE: f64 = 1e-6;

pub struct Request {
    pub level: Option<f64>,
    /// The new rows' weights, for prediction intervals.
    pub weights: Option<Vec<f64>>,
    pub unseen: Unseen,
    pub units: Units,
}

/// Every list has a value for each row of the table, which is NaN where there is no prediction.
pub struct Predictions {
    pub fit: Vec<f64>,
    /// For a model with standard errors.
    pub confidence: Option<Confidence>,
    /// For least squares.
    pub new_case: Option<NewCase>,
    /// The transform of the response that was undone.
    pub inverse: Option<Inverse>,
    /// Rows with a missing input or an unseen level.
    pub unusable: usize,
    /// Rows that would depend on an aliased coefficient.
    pub undetermined: usize,
    pub extrapolations: Vec<Extrapolation>,
}

pub struct Interval {
    pub lower: Vec<f64>,
    pub upper: Vec<f64>,
}

/// The interval for the mean response.
pub struct Confidence {
    pub level: f64,
    pub interval: Interval,
}

/// The prediction interval, at the same level.
pub struct NewCase {
    /// Of the mean response, on the model's scale.
    pub se_fit: Vec<f64>,
    pub interval: Interval,
    /// The model is weighted and the new rows' weights are unknown, so the interval is missing.
    pub lacks_weights: bool,
}

/// The linear predictor of the rows that have one, and the way from it to what was asked for.
struct LinearPredictor<'a> {
    model: &'a dyn Model,
    rows: &'a Rows,
    units: Units,
    values: Vec<f64>,
}

impl LinearPredictor<'_> {
    /// Undoes the link and any transform, and gives a value for each row of the table.
    fn to_response(&self, values: impl Iterator<Item = f64>) -> Vec<f64> {
        let family = self.model.family();
        let means = values.map(|value| family.mean(value));
        self.rows.padded(&self.model.in_units(means, self.units))
    }

    fn interval(&self, critical: f64, variances: &[f64]) -> Interval {
        let margins = || variances.iter().map(|variance| critical * variance.sqrt());
        let pairs = || self.values.iter().zip(margins());
        Interval {
            lower: self.to_response(pairs().map(|(value, margin)| value - margin)),
            upper: self.to_response(pairs().map(|(value, margin)| value + margin)),
        }
    }

    /// `variances` are those of the linear predictor.
    fn new_case(
        &self,
        fit: &OlsFit,
        request: &Request,
        critical: f64,
        variances: &[f64],
    ) -> NewCase {
        let weights = match &request.weights {
            Some(weights) => Some(self.rows.picks().gather(weights)),
            None => fit.precisions_for(self.rows),
        };
        let lacks_weights = weights.is_none();
        let weights = weights.unwrap_or_else(|| vec![f64::NAN; variances.len()]);
        let with_error: Vec<f64> = variances
            .iter()
            .zip(weights)
            .map(|(variance, weight)| variance + fit.rse().powi(2) / weight)
            .collect();
        let se: Vec<f64> = variances.iter().map(|variance| variance.sqrt()).collect();
        NewCase {
            se_fit: self.rows.padded(&se),
            interval: self.interval(critical, &with_error),
            lacks_weights,
        }
    }
}

impl Predictions {
    pub fn of(model: &dyn Model, table: &Table, request: &Request) -> Result<Self> {
        let recipe = &model.training().recipe;
        let all = Rows::all(table);
        let is_usable = recipe.usable(&all, request.unseen)?;
        let usable = all.filter(|row| is_usable[row]);
        let design = determined(model, recipe.apply(&usable)?)?;
        let linear = LinearPredictor {
            model,
            rows: &design.rows,
            units: request.units,
            values: model.linear_predictor(&design)?,
        };
        let mut confidence = None;
        let mut new_case = None;
        if let Some(coefficients) = model.coefficients()
            && let Some(uncertainty) = &coefficients.uncertainty
        {
            let shift = &coefficients.linear.shift;
            let variances = squared_lengths(&design, shift, &uncertainty.root)?;
            let level = request.level.unwrap_or(uncertainty.level);
            let critical = t_critical(level, uncertainty.df);
            let interval = linear.interval(critical, &variances);
            confidence = Some(Confidence { level, interval });
            if let Some(fit) = model.find::<OlsFit>() {
                new_case = Some(linear.new_case(fit, request, critical, &variances));
            }
        }
        Ok(Self {
            fit: linear.to_response(linear.values.iter().copied()),
            confidence,
            new_case,
            inverse: model.inverse(request.units),
            unusable: all.len() - usable.len(),
            undetermined: usable.len() - design.rows.len(),
            extrapolations: Extrapolation::find(model, &design.rows)?,
        })
    }

    /// The value has all of `table` beside the predictions; the report, only what `formula` uses.
    pub fn into_value(self, formula: &Formula, table: &Table) -> Result<Value> {
        let notes = self.notes();
        let results = self.into_columns();
        let used: Vec<&str> = formula
            .predictor_columns()
            .into_iter()
            .filter_map(|column| table.resolve(column.column_name()?))
            .collect();
        let inputs = table.columns().filter(|(name, _)| used.contains(name));
        let report = Report::default()
            .data_keeping(&beside(inputs, &results)?, results.len())
            .notes(notes);
        Ok(Value::from(beside(table.columns(), &results)?).shown_as(report))
    }

    fn into_columns(self) -> Vec<(&'static str, Vector)> {
        let (se_fit, prediction) = self
            .new_case
            .map(|new_case| (new_case.se_fit, new_case.interval))
            .unzip();
        let mut columns = vec![("fit", Vector::numbers(self.fit))];
        if let Some(se) = se_fit {
            columns.push(("se", Vector::numbers(se)));
        }
        if let Some(Confidence { interval, .. }) = self.confidence {
            columns.push(("conf_lower", Vector::numbers(interval.lower)));
            columns.push(("conf_upper", Vector::numbers(interval.upper)));
        }
        if let Some(interval) = prediction {
            columns.push(("pred_lower", Vector::numbers(interval.lower)));
            columns.push(("pred_upper", Vector::numbers(interval.upper)));
        }
        columns
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if let Some(confidence) = &self.confidence {
            notes.push(self.intervals_note(confidence.level));
        }
        if self.unusable > 0 {
            notes.push(format!(
                "No prediction for {}, where an input is missing or a level unseen.",
                counted(self.unusable, "row")
            ));
        }
        if self.undetermined > 0 {
            notes.push(format!(
                "No prediction for {}: it would depend on a coefficient that the data could not \
                 determine (m.aliased).",
                counted(self.undetermined, "row")
            ));
        }
        if let Some(inverse) = &self.inverse {
            notes.push(inverse.note());
        }
        if self
            .new_case
            .as_ref()
            .is_some_and(|new_case| new_case.lacks_weights)
        {
            notes.push(
                "The model is weighted, so a prediction interval needs each new row's weight: add \
                 weights=."
                    .into(),
            );
        }
        if !self.extrapolations.is_empty() {
            let places = listed(&self.extrapolations);
            notes.push(format!("Extrapolation beyond the fitted data: {places}."));
        }
        notes
    }

    fn intervals_note(&self, level: f64) -> String {
        let level = percent(level);
        let mut note = format!("conf is the {level} interval for the average at these inputs");
        if self.new_case.is_some() {
            note += ", and pred for one new case";
            if self.inverse.is_some() {
                note += "; se stays on the model's scale";
            }
        }
        note + "."
    }
}

/// The inputs and then the results. An input gives way to a result of the same name.
fn beside<'a>(
    inputs: impl Iterator<Item = (&'a str, Vector)>,
    results: &[(&str, Vector)],
) -> Result<Table> {
    let mut columns = Vec::new();
    for (name, column) in inputs {
        let is_taken = results.iter().any(|(result, _)| *result == name);
        let suffix = if is_taken { "_input" } else { "" };
        columns.push((format!("{name}{suffix}"), column));
    }
    for (name, column) in results {
        columns.push(((*name).to_owned(), column.clone()));
    }
    Table::with_unique_names(columns)
}

/// Where columns were left out as dependent, the fit says nothing of rows that break the
/// dependence. This is the design without them.
fn determined<'a>(model: &dyn Model, design: Design<'a>) -> Result<Design<'a>> {
    let Some(solution) = model.solution() else {
        return Ok(design);
    };
    let mut is_determined = vec![true; design.rows.len()];
    for slot in (1..solution.slots()).filter(|&slot| !solution.is_kept(slot)) {
        let root_mean_square = solution.lengths[slot] / solution.sums[0].sqrt();
        let gaps = solution.dependence(slot).apply(&design)?;
        for (verdict, gap) in is_determined.iter_mut().zip(gaps) {
            *verdict &= gap.abs() <= DEPENDENCE_TOLERANCE * root_mean_square;
        }
    }
    let rows = design.rows.filter(|position| is_determined[position]);
    Ok(design.over(&rows))
}
