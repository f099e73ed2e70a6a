//! What every estimator and every fitted model must offer. Prediction, scoring, cross-validation, tuning and
//! allocation know only these traits.

mod coefficients;
mod family;
mod training;
mod validate;
mod value;

pub use coefficients::{Coefficients, Uncertainty};
pub use family::Family;
pub use training::Training;
pub use validate::{HeldOut, Metrics};
pub use value::{Fields, Shown, Value};

use crate::error::Result;
use crate::formula::{Design, Dropped, Formula, Inverse, Unseen};
use crate::numeric::solve::Solution;
use crate::report::Report;
use crate::resample::Curve;
use crate::table::{Rows, Vector};
use std::any::Any;
use std::sync::Arc;

/// A method and its settings, which has seen no data.
pub trait Estimator: Any + Send + Sync {
    /// The command that fits it.
    fn name(&self) -> &'static str;

    /// Learns everything from `rows` and nothing from the rest of their table.
    fn fit(&self, spec: &Spec, rows: &Rows) -> Result<Arc<dyn Model>>;

    fn usable_rows(&self, formula: &Formula, rows: &Rows) -> Result<(Rows, Dropped)> {
        formula.complete_rows(rows)
    }

    /// How many observations each row stands for.
    fn frequencies(&self, _rows: &Rows) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }

    /// A faster route to each row's prediction, on the model's scale, from a fit without the row's group.
    /// `None` where it has none for this case.
    fn predict_without_group(
        &self,
        _spec: &Spec,
        _rows: &Rows,
        _groups: &[u32],
        _count: usize,
    ) -> Result<Option<Vec<f64>>> {
        Ok(None)
    }
}

/// All that it takes to fit a model again.
#[derive(Clone)]
pub struct Spec {
    pub formula: Arc<Formula>,
    pub estimator: Arc<dyn Estimator>,
}

impl Spec {
    pub fn new(formula: Formula, estimator: impl Estimator) -> Self {
        Self {
            formula: Arc::new(formula),
            estimator: Arc::new(estimator),
        }
    }

    pub fn with_formula(&self, formula: Formula) -> Self {
        Self {
            formula: Arc::new(formula),
            estimator: self.estimator.clone(),
        }
    }

    pub fn fit(&self, rows: &Rows) -> Result<Arc<dyn Model>> {
        self.estimator.fit(self, rows)
    }

    pub fn usable_rows(&self, rows: &Rows) -> Result<(Rows, Dropped)> {
        self.estimator.usable_rows(&self.formula, rows)
    }
}

/// A fitted model, which never changes.
pub trait Model: Any + Send + Sync {
    fn training(&self) -> &Training;

    /// The summary's heading: "Least squares".
    fn title(&self) -> String;

    /// What comes above the summary's heading.
    fn preface(&self) -> Report {
        Report::default()
    }

    /// The summary between its heading and its notes.
    fn describe(&self) -> Result<Report>;

    /// The model's function of the design's rows, before any offset or link.
    fn evaluate(&self, design: &Design) -> Result<Vec<f64>>;

    /// The fields beyond those that every model has.
    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>);

    fn own_notes(&self) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        None
    }

    /// The least-squares problem behind the coefficients, or the last of a series of them.
    fn solution(&self) -> Option<&Solution> {
        None
    }

    fn family(&self) -> Family {
        Family::Gaussian
    }

    /// The effective number of parameters, where there is such a count.
    fn parameters(&self) -> Option<f64> {
        self.solution().map(|solution| solution.rank() as f64)
    }

    /// The errors by which it chose a setting of its own.
    fn curve(&self) -> Option<&Curve> {
        None
    }

    /// What to repeat in each fold. For the result of a search, that is the whole search.
    fn spec(&self) -> &Spec {
        &self.training().spec
    }

    /// The model that a search chose.
    fn chosen(&self) -> Option<&Arc<dyn Model>> {
        None
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Units {
    /// With `log` or `sqrt` of the response undone.
    Response,
    Model,
}

impl dyn Model {
    /// This model as a `T`, looking through searches to what they chose.
    pub fn find<T: Model>(&self) -> Option<&T> {
        (self as &dyn Any)
            .downcast_ref()
            .or_else(|| self.chosen()?.find())
    }

    pub fn formula(&self) -> &Formula {
        &self.training().recipe.formula
    }

    /// The way back to the response's own units, if one is needed.
    pub fn inverse(&self, units: Units) -> Option<Inverse> {
        self.formula()
            .response
            .as_ref()
            .filter(|_| units == Units::Response)
            .and_then(Inverse::of)
    }

    /// Values on the model's scale, in these units.
    pub fn in_units(&self, values: impl IntoIterator<Item = f64>, units: Units) -> Vec<f64> {
        let inverse = self.inverse(units);
        values
            .into_iter()
            .map(|value| {
                inverse
                    .as_ref()
                    .map_or(value, |inverse| inverse.apply(value))
            })
            .collect()
    }

    /// The model's function plus any offset, for usable rows.
    pub fn linear_predictor(&self, design: &Design) -> Result<Vec<f64>> {
        let mut values = self.evaluate(design)?;
        design
            .offset()?
            .inspect(|offset| crate::numeric::kernels::add_scaled(&mut values, 1.0, offset));
        Ok(values)
    }

    fn means(&self, design: &Design) -> Result<Vec<f64>> {
        let family = self.family();
        Ok(self
            .linear_predictor(design)?
            .into_iter()
            .map(|value| family.mean(value))
            .collect())
    }

    /// One prediction per row, missing where an input is.
    pub fn predict(&self, rows: &Rows, unseen: Unseen, units: Units) -> Result<Vec<f64>> {
        let recipe = &self.training().recipe;
        let usable = recipe.usable(rows, unseen)?;
        let mut means = self
            .means(&recipe.apply(&rows.filter(|position| usable[position]))?)?
            .into_iter();
        let predictions = usable
            .into_iter()
            .map(|usable| usable.then(|| means.next()).flatten().unwrap_or(f64::NAN));
        Ok(self.in_units(predictions, units))
    }

    /// The response of some rows, on the scale of [`predict`](Self::predict).
    pub fn observed(&self, rows: &Rows, units: Units) -> Result<Vector> {
        match self.inverse(units) {
            Some(inverse) => inverse
                .original
                .per_row(rows)
                .and_then(|values| crate::expr::numeric(&values).map(drop).and(Ok(values))),
            None => self.training().response_of(rows),
        }
    }

    /// On the model's scale, one for each training row.
    pub fn fitted(&self) -> Result<&[f64]> {
        let training = self.training();
        cached(&training.fitted, || self.means(&training.design()?)).map(Vec::as_slice)
    }

    pub fn residuals(&self) -> Result<Vec<f64>> {
        Ok(self
            .training()
            .response
            .values()
            .iter()
            .zip(self.fitted()?)
            .map(|(actual, fit)| actual - fit)
            .collect())
    }

    pub fn notes(&self) -> Result<Vec<String>> {
        let training = self.training();
        let common = training
            .dropped
            .note()
            .into_iter()
            .chain(self.formula().notes.iter().cloned());
        Ok(common.chain(self.own_notes()?).collect())
    }

    pub fn summary(&self) -> Result<Report> {
        let heading = Report::titled(format!("{}: {}", self.title(), self.formula().text))
            .text(self.training().about());
        Ok(self
            .preface()
            .then(heading)
            .then(self.describe()?)
            .notes(self.notes()?))
    }

    pub fn fields(&self) -> Fields<'_> {
        let (mut fields, training) = (Fields::default(), self.training());
        let per_row = |values: &[f64]| Vector::numbers(training.rows.padded(values));
        fields.add("formula", Vector::text(&self.formula().text));
        fields.lazy("terms", || Ok(Vector::texts(self.formula().term_labels())));
        fields.add("n", training.rows.len() as f64);
        fields.add("dropped", training.dropped.total() as f64);
        if let Some(coefficients) = self.coefficients() {
            fields.lazy("coef", || coefficients.table(&training.recipe));
        }
        self.own_fields(&mut fields);
        fields.lazy("fitted", move || Ok(per_row(self.fitted()?)));
        fields.lazy("resid", move || Ok(per_row(&self.residuals()?)));
        fields.lazy("notes", || Ok(Vector::texts(self.notes()?)));
        fields
    }
}

/// Computes a value when first asked for. A failure, such as an interruption, is not remembered.
pub fn cached<T>(cell: &std::sync::OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}
