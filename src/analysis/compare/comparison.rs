//! Models side by side: their coefficients, and then their measures of fit.

use super::label::formula_and_weights;
use crate::analysis::applicability::mismatch;
use crate::analysis::column::Format;
use crate::context::Context;
use crate::error::Result;
use crate::model::{ALIAS_MARK, ALIAS_MARK_NOTE, CoefficientRow, Fit, Value};
use crate::report::{Cell, Grid, Report};
use crate::table::{Table, Vector};

pub struct Comparison {
    /// In order of first appearance.
    pub terms: Vec<TermRow>,
    /// Those that any of the models has.
    pub measures: Vec<MeasureRow>,
    /// Why the measures of fit cannot be compared, if they cannot.
    pub mismatch: Option<String>,
    /// Some models measure R² about zero, and some about the mean.
    pub mixes_centring: bool,
}

pub struct TermRow {
    pub label: String,
    /// One for each model; `None` where it has no such coefficient.
    pub estimates: Vec<Option<Estimate>>,
}

#[derive(Clone, Copy)]
pub struct Estimate {
    pub value: f64,
    /// NaN where there is none, as is `p`.
    pub se: f64,
    pub p: f64,
    pub depends_on_aliased: bool,
}

pub struct MeasureRow {
    pub measure: &'static FitMeasure,
    /// One for each model; NaN where it has none, or none that can be compared.
    pub values: Vec<f64>,
}

pub struct FitMeasure {
    /// The model's field.
    pub name: &'static str,
    pub label: &'static str,
    format: Format,
    needs: Needs,
}

/// What models must share for a measure to be compared across them.
#[derive(Clone, Copy)]
enum Needs {
    Nothing,
    SameData,
    SameDataAndCentring,
}

const FIT_MEASURES: &[FitMeasure] = &[
    FitMeasure::new("n", "n", Format::Datum, Needs::Nothing),
    FitMeasure::new("r2", "R²", Format::Number, Needs::SameDataAndCentring),
    FitMeasure::new(
        "adj_r2",
        "Adjusted R²",
        Format::Number,
        Needs::SameDataAndCentring,
    ),
    FitMeasure::new("rse", "Residual SE", Format::Number, Needs::SameData),
    FitMeasure::new("deviance", "Deviance", Format::Number, Needs::SameData),
    FitMeasure::new("aic", "AIC", Format::Fixed(1), Needs::SameData),
    FitMeasure::new("bic", "BIC", Format::Fixed(1), Needs::SameData),
];

impl FitMeasure {
    const fn new(name: &'static str, label: &'static str, format: Format, needs: Needs) -> Self {
        Self {
            name,
            label,
            format,
            needs,
        }
    }

    fn of(&self, model: &Fit, context: &Context) -> Result<f64> {
        Ok(match model.fields(context).get(self.name)? {
            Some(Value::Vector(value)) => value.as_number().unwrap_or(f64::NAN),
            _ => f64::NAN,
        })
    }
}

impl Comparison {
    pub fn of(models: &[&Fit], context: &Context) -> Result<Self> {
        let mismatch = models[1..]
            .iter()
            .find_map(|other| mismatch(models[0], other));
        let mixes_centring = mixes_centring(models);
        let mut measures = Vec::new();
        for measure in FIT_MEASURES {
            let values = models.iter().map(|model| measure.of(model, context));
            let mut values = values.collect::<Result<Vec<f64>>>()?;
            if values.iter().all(|value| value.is_nan()) {
                continue;
            }
            let is_comparable = match measure.needs {
                Needs::Nothing => true,
                Needs::SameData => mismatch.is_none(),
                Needs::SameDataAndCentring => mismatch.is_none() && !mixes_centring,
            };
            if !is_comparable {
                values.fill(f64::NAN);
            }
            measures.push(MeasureRow { measure, values });
        }
        Ok(Self {
            terms: term_rows(models),
            measures,
            mismatch,
            mixes_centring,
        })
    }

    pub fn into_value(self, names: &[String], models: &[&Fit]) -> Result<Value> {
        let report = Report::default()
            .grid(self.grid(names))
            .notes(self.notes(names, models));
        Ok(Value::from(self.table(names)?).shown_as(report))
    }

    fn table(&self, names: &[String]) -> Result<Table> {
        let terms = self.terms.iter().map(|row| row.label.as_str());
        let measures = self.measures.iter().map(|row| row.measure.name);
        let mut columns = vec![("term".to_owned(), Vector::texts(terms.chain(measures)))];
        for (model, name) in names.iter().enumerate() {
            let estimates = self
                .terms
                .iter()
                .map(|row| row.estimates[model].map_or(f64::NAN, |estimate| estimate.value));
            let measures = self.measures.iter().map(|row| row.values[model]);
            columns.push((name.clone(), Vector::numbers(estimates.chain(measures))));
        }
        Table::with_unique_names(columns)
    }

    fn grid(&self, names: &[String]) -> Grid {
        let mut lines = Vec::new();
        for row in &self.terms {
            lines.push(row.line(&row.label, Estimate::value_cell));
            let mut estimates = row.estimates.iter().flatten();
            if estimates.any(|estimate| !estimate.se.is_nan()) {
                lines.push(row.line("", Estimate::se_cell));
            }
        }
        let rule_above = (!lines.is_empty()).then_some(lines.len());
        for MeasureRow { measure, values } in &self.measures {
            let mut line = vec![Cell::text(measure.label)];
            line.extend(
                values
                    .iter()
                    .map(|&value| measure.format.cell(value).or_blank()),
            );
            lines.push(line);
        }
        let mut headers = vec![String::new()];
        headers.extend_from_slice(names);
        Grid {
            rule_above,
            ..Grid::new(headers, lines)
        }
    }

    fn notes(&self, names: &[String], models: &[&Fit]) -> Vec<String> {
        let mut notes = Vec::new();
        for (name, model) in names.iter().zip(models) {
            let title = model.title().to_lowercase();
            let arguments = formula_and_weights(&model.formula().text, &model.spec);
            notes.push(format!("{name}: {title}, {arguments}"));
        }
        if models.iter().any(|model| model.covariance().is_some()) {
            notes.push(
                "Standard errors in brackets. * p < 0.05, ** p < 0.01, *** p < 0.001.".into(),
            );
        }
        let mut estimates = self.terms.iter().flat_map(|row| &row.estimates).flatten();
        if estimates.any(|estimate| estimate.depends_on_aliased) {
            notes.push(ALIAS_MARK_NOTE.to_owned());
        }
        for (name, model) in names.iter().zip(models) {
            notes.extend(inference_notes(model).map(|note| format!("{name}: {note}")));
        }
        if let Some(reason) = &self.mismatch {
            let remedy = remedy_for_mismatch(models);
            notes.push(format!(
                "The measures of fit are blank because the models {reason}. {remedy}"
            ));
        }
        if self.mixes_centring {
            notes.push(
                "R² is blank because it is about zero in a model with no intercept, and about the \
                 mean in the others."
                    .into(),
            );
        }
        if models.iter().any(|model| model.coefficients().is_none()) {
            notes.push(
                "Not every model has coefficients. With folds=10, compare ranks them all by error."
                    .into(),
            );
        }
        notes
    }
}

fn remedy_for_mismatch(models: &[&Fit]) -> &'static str {
    let freq = |model: &Fit| {
        model
            .spec
            .roles
            .freq
            .as_ref()
            .map(|freq| freq.typed.clone())
    };
    if models.iter().any(|model| freq(model) != freq(models[0])) {
        "They differ in freq=; given the same, compare ranks them with folds=."
    } else if models.iter().all(|model| model.has_rows()) {
        "With folds=, compare ranks them on common rows."
    } else {
        "With data=, compare fits them again on one table."
    }
}

/// A model from a file does not say, but its R² is set against no other's anyway.
fn mixes_centring(models: &[&Fit]) -> bool {
    let is_centred = |model: &Fit| {
        let sums = model.details.sums_of_squares();
        sums.is_none_or(|sums| sums.is_centred)
    };
    let known = || models.iter().copied().filter(|model| model.has_rows());
    known().any(is_centred) && !known().all(is_centred)
}

/// What to know before reading a model's standard errors and stars.
fn inference_notes(model: &Fit) -> impl Iterator<Item = String> {
    let table = model.coefficient_table();
    let missing_errors = table.and_then(|table| table.missing_errors_note());
    let notes = [
        model.errors_note(),
        missing_errors,
        model.selection_caveat(),
    ];
    notes.into_iter().flatten()
}

/// Lines the models' coefficients up by their labels.
fn term_rows(models: &[&Fit]) -> Vec<TermRow> {
    let mut labels: Vec<&str> = Vec::new();
    let mut by_model: Vec<foldhash::HashMap<&str, Estimate>> = Vec::new();
    for model in models {
        let rows = model.coefficient_table().map(|table| table.rows);
        let mut estimates = foldhash::HashMap::default();
        for row in rows.unwrap_or_default() {
            let label = row.label;
            if !by_model.iter().any(|earlier| earlier.contains_key(label)) {
                labels.push(label);
            }
            estimates.insert(label, Estimate::of(&row));
        }
        by_model.push(estimates);
    }
    let mut rows = Vec::new();
    for label in labels {
        let estimates = by_model.iter().map(|model| model.get(label).copied());
        rows.push(TermRow {
            label: label.to_owned(),
            estimates: estimates.collect(),
        });
    }
    rows
}

impl TermRow {
    fn line(&self, label: &str, cell: fn(Estimate) -> Cell) -> Vec<Cell> {
        let mut line = vec![Cell::text(label)];
        for estimate in &self.estimates {
            line.push(estimate.map_or(Cell::Blank, cell));
        }
        line
    }
}

impl Estimate {
    fn of(row: &CoefficientRow) -> Self {
        Self {
            value: row.quantity.estimate,
            se: row.quantity.se,
            p: row.quantity.p(),
            depends_on_aliased: row.depends_on_aliased,
        }
    }

    fn value_cell(self) -> Cell {
        let stars = match self.p {
            ..0.001 => "***",
            ..0.01 => "**",
            ..0.05 => "*",
            _ => "",
        };
        let mut cell = Cell::Number(self.value).marked(stars);
        if self.depends_on_aliased {
            cell = cell.marked(ALIAS_MARK);
        }
        cell
    }

    fn se_cell(self) -> Cell {
        if self.se.is_nan() {
            Cell::Blank
        } else {
            Cell::Wrapped("(", Box::new(Cell::Number(self.se)), ")")
        }
    }
}
