//! A fitted model. Once a command has given it, it never changes.

use super::coefficient_table::CoefficientTable;
use super::coefficients::Coefficients;
use super::connected_sets::ConnectedSets;
use super::covariance::Covariance;
use super::distribution::Distribution;
use super::errors::Errors;
use super::estimate_covariance::estimate_covariance;
use super::estimator::{Details, Estimate};
use super::family::{Family, Loss};
use super::fingerprint;
use super::inference::StandardErrors;
use super::inputs::{self, InputRange, InputSummary};
use super::least_squares::LeastSquares;
use super::likeness::Likeness;
use super::predictor::{Noise, Predictor};
use super::sample::Sample;
use super::scanned::training_errors;
use super::search_record::SearchRecord;
use super::spec::{Purpose, Spec};
use super::wald::Wald;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::formula::{Dropped, Formula, Recipe};
use crate::table::{Rows, Table};
use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

/// As many rows as are offered in place of a scanned table, unless it has fewer.
const ROWS_TO_SAMPLE: usize = 100_000;

#[derive(Clone, Debug)]
pub struct FitStatistics {
    /// The name of the table.
    pub data: String,
    pub rows: usize,
    /// The number of observations, which frequencies make differ from the number of rows.
    pub n: f64,
    pub dropped: Dropped,
    /// The effective number of parameters, where there is such a count.
    pub parameters: Option<f64>,
}

/// How a model came to be the one that it is.
#[derive(Clone, Default)]
pub struct Provenance {
    /// The search that led to it, which `cv` and `data=` repeat in full.
    pub procedure: Option<Spec>,
    pub record: Option<Arc<SearchRecord>>,
    /// Whether its terms were chosen on the rows that it is fitted to.
    pub is_selected: bool,
}

#[derive(Clone)]
pub struct Fit {
    /// Of this very model: its terms are the chosen ones, and it holds no search.
    pub spec: Spec,
    pub predictor: Arc<Predictor>,
    pub statistics: FitStatistics,
    pub provenance: Provenance,
    pub details: Arc<dyn Details>,
    training: Training,
    fitted: Arc<OnceLock<Vec<f64>>>,
    inputs: Arc<OnceLock<Vec<InputSummary>>>,
    remembered: Arc<Remembered>,
}

/// What takes a pass over a scanned fit's rows, and so is found only once.
#[derive(Default)]
struct Remembered {
    ranges: OnceLock<Vec<InputRange>>,
    errors: OnceLock<Errors>,
    likeness: OnceLock<Likeness>,
    digest: OnceLock<u64>,
}

/// What a model knows of the data that it was fitted on.
#[derive(Clone)]
enum Training {
    Sample(Arc<Sample>),
    /// All that a model from a file has.
    Digest(u64),
}

pub fn rows_are_needed() -> Error {
    error!("this needs the rows that the model was fitted on, and a model file holds none";
        "add data=, to fit it again on a table; for a field, write update(m, data=…) first")
}

/// Has a refusal by [`Fit::sample`] name the command that asked.
pub fn naming_command(mut error: Error, command: &str) -> Error {
    if error.cause.take_if(|it| *it == Cause::ScannedFit).is_some() {
        error.message = error.message.replacen("this", command, 1);
    }
    error
}

/// Computes a value when first asked for. A failure, such as an interruption, is not remembered.
pub fn cached<T>(cell: &OnceLock<T>, compute: impl FnOnce() -> Result<T>) -> Result<&T> {
    if let Some(value) = cell.get() {
        return Ok(value);
    }
    let value = compute()?;
    Ok(cell.get_or_init(|| value))
}

impl Fit {
    pub(super) fn new(spec: Spec, sample: Sample, estimate: Estimate) -> Self {
        let noise = estimate.details.residual_sd().map(|sd| Noise {
            sd,
            weighting: sample.weighting.clone(),
        });
        let predictor = Predictor {
            recipe: sample.recipe.clone(),
            response: sample.response_scale.clone(),
            family: estimate.family.unwrap_or(spec.family()),
            function: estimate.function,
            coefficients: estimate.coefficients,
            noise,
            group_effects: estimate.group_effects,
            connected_sets: ConnectedSets::among(&sample.absorbed),
        };
        let statistics = FitStatistics {
            data: sample.rows.table.name.to_string(),
            rows: sample.row_count(),
            n: sample.n(),
            dropped: sample.dropped.clone(),
            parameters: estimate.parameters,
        };
        Self {
            spec,
            predictor: Arc::new(predictor),
            statistics,
            provenance: Provenance::default(),
            details: estimate.details,
            training: Training::Sample(Arc::new(sample)),
            fitted: Arc::new(estimate.fitted.map_or_else(OnceLock::new, OnceLock::from)),
            inputs: Arc::default(),
            remembered: Arc::default(),
        }
    }

    /// A model that has no rows, as one from a file.
    pub fn without_rows(
        spec: Spec,
        predictor: Predictor,
        statistics: FitStatistics,
        inputs: Vec<InputSummary>,
        details: Arc<dyn Details>,
        digest: u64,
    ) -> Self {
        Self {
            spec,
            predictor: Arc::new(predictor),
            statistics,
            provenance: Provenance::default(),
            details,
            training: Training::Digest(digest),
            fitted: Arc::default(),
            inputs: Arc::new(OnceLock::from(inputs)),
            remembered: Arc::default(),
        }
    }

    /// The same estimates with another covariance. Nothing is fitted again.
    pub fn with_errors(
        mut self,
        errors: StandardErrors,
        level: f64,
        context: &Context,
    ) -> Result<Self> {
        self.spec.errors = errors;
        self.spec.level = level;
        self.spec.require_honoured()?;
        let sample = self.any_sample()?;
        sample.require_counts_for_classic_errors(&self.spec, context)?;
        let mut covariance = self.details.own_covariance(sample, context)?;
        if let Some(inference) = self.details.inference().filter(|_| covariance.is_none()) {
            covariance = Some(estimate_covariance(inference, errors, sample, context)?);
        }
        if covariance.is_some()
            && let Some(coefficients) = &mut Arc::make_mut(&mut self.predictor).coefficients
        {
            coefficients.covariance = covariance;
        }
        Ok(self)
    }

    pub fn with_provenance(self, provenance: Provenance) -> Self {
        Self { provenance, ..self }
    }

    /// What `cv` repeats in each fold. For the result of a search, that is the whole search.
    pub fn procedure(&self) -> &Spec {
        self.provenance.procedure.as_ref().unwrap_or(&self.spec)
    }

    /// Repeats all that went into it on another table.
    pub fn refitted(&self, table: &Table, context: &Context) -> Result<Fit> {
        let mut fit = self.procedure().fit(&Rows::all(table), context)?;
        if self.provenance.is_selected && !fit.provenance.is_selected {
            fit.provenance.is_selected = self.has_seen_rows_of(table, context)?;
        }
        Ok(fit)
    }

    /// The same estimator on the same rows and weights, with other terms and no covariance.
    pub fn with_terms(&self, terms: &[usize], context: &Context) -> Result<Fit> {
        let formula = self.spec.formula.with_terms(terms);
        let sample = self.any_sample()?.with_formula(formula, context)?;
        self.spec.fit_sample(Purpose::Prediction, sample, context)
    }

    /// Tests that the coefficients of these terms are all zero, with the columns that were left out
    /// taken as absent. `None` with no covariance.
    pub fn test_terms(&self, terms: &[usize], context: &Context) -> Result<Option<Wald>> {
        let Some(coefficients) = self.coefficients() else {
            return Ok(None);
        };
        let term_slots = &self.recipe().term_slots;
        let slots = terms.iter().flat_map(|&term| term_slots[term].clone());
        coefficients.test_slots(slots, context)
    }

    /// Whether the rows that it was fitted on are in memory.
    pub fn has_rows(&self) -> bool {
        matches!(&self.training, Training::Sample(sample) if !sample.rows.is_scanned())
    }

    /// Whether it was fitted on a scanned table, which passes can still reach.
    pub fn is_scanned(&self) -> bool {
        matches!(&self.training, Training::Sample(sample) if sample.rows.is_scanned())
    }

    /// A clause for a fit without [`Self::has_rows`].
    pub fn why_no_rows(&self) -> String {
        match self.is_scanned() {
            true => format!("the rows of {} are scanned", self.statistics.data),
            false => "a model file holds no rows".into(),
        }
    }

    /// The option that gives such a fit rows: "data=", with a sample of a scanned table.
    pub fn option_for_rows(&self) -> String {
        match self.is_scanned() {
            true => format!("data=sample({})", self.statistics.rows.min(ROWS_TO_SAMPLE)),
            false => "data=".into(),
        }
    }

    /// The rows that it was fitted on, or an error that says why they are not at hand.
    pub fn sample(&self) -> Result<&Sample> {
        if self.is_scanned() {
            let (table, option) = (&self.statistics.data, self.option_for_rows());
            let error = error!("this needs the model's rows in memory, and {table} is scanned";
                "fit it again on some of them: add {option}, or for a field write \
                 update(m, {option}) first");
            return Err(error.because(Cause::ScannedFit));
        }
        self.any_sample()
    }

    /// As [`Self::sample`], for code that can also pass over scanned rows.
    pub fn any_sample(&self) -> Result<&Sample> {
        match &self.training {
            Training::Sample(sample) => Ok(sample),
            Training::Digest(_) => Err(rows_are_needed()),
        }
    }

    /// Stands for its table, in the columns that the formula reads.
    pub fn digest(&self, context: &Context) -> Result<u64> {
        let table = match &self.training {
            Training::Sample(sample) => &sample.rows.table,
            Training::Digest(digest) => return Ok(*digest),
        };
        let compute = || fingerprint::digest(&self.spec.formula, table, context);
        cached(&self.remembered.digest, compute).copied()
    }

    fn is_fitted_on(&self, table: &Table) -> bool {
        matches!(&self.training, Training::Sample(sample) if sample.rows.table.is(table))
    }

    /// Whether the table has the values that its own has, in the columns that the formula reads.
    pub fn has_data_of(&self, table: &Table, context: &Context) -> Result<bool> {
        let digest = || fingerprint::digest(&self.spec.formula, table, context);
        Ok(self.is_fitted_on(table) || self.digest(context)? == digest()?)
    }

    /// Whether the table is no fresh data to it. A model from a file knows only its whole table.
    /// Scanned rows, on either side, take passes.
    pub fn has_seen_rows_of(&self, table: &Table, context: &Context) -> Result<bool> {
        if self.is_fitted_on(table) {
            return Ok(true);
        }
        if !fingerprint::has_response(&self.spec.formula, table) {
            return Ok(false);
        }
        let Training::Sample(sample) = &self.training else {
            return self.has_data_of(table, context);
        };
        let height = |table| Rows::all(table).count(context);
        if height(&sample.rows.table)? == height(table)? && self.has_data_of(table, context)? {
            return Ok(true);
        }
        fingerprint::overlap(&sample.rows, table, context)
    }

    /// As [`Self::has_seen_rows_of`], as far as it shows without a pass.
    pub fn is_known_to_have_seen(&self, table: &Table, context: &Context) -> Result<bool> {
        match self.is_scanned() || table.is_scanned() {
            true => Ok(self.is_fitted_on(table)),
            false => self.has_seen_rows_of(table, context),
        }
    }

    /// What tells whether another fit is of the same observations.
    pub fn likeness(&self, context: &Context) -> Result<&Likeness> {
        let compute = || Likeness::of(self.any_sample()?, context);
        cached(&self.remembered.likeness, compute)
    }

    pub fn recipe(&self) -> &Recipe {
        &self.predictor.recipe
    }

    /// With what its terms learnt fixed in them.
    pub fn formula(&self) -> &Formula {
        &self.recipe().formula
    }

    /// Whether it has random effects.
    pub fn is_mixed(&self) -> bool {
        !self.formula().parts.random.is_empty()
    }

    pub fn family(&self) -> Family {
        self.predictor.family
    }

    /// What its predictions are scored by.
    pub fn loss(&self) -> Loss {
        let own = self.spec.estimator.profile().loss;
        own.unwrap_or(self.family().loss())
    }

    /// Whether it predicts the probability of the second of two levels, or of a trial's success.
    pub fn predicts_probability(&self) -> bool {
        // Without a link, an offset could take a prediction anywhere.
        (self.predictor.response.has_two_levels && self.formula().offsets.is_empty())
            || self.family().distribution == Distribution::Binomial
    }

    pub fn coefficients(&self) -> Option<&Coefficients> {
        self.predictor.coefficients.as_ref()
    }

    pub fn covariance(&self) -> Option<&Covariance> {
        self.coefficients()?.covariance.as_ref()
    }

    pub fn coefficient_table(&self) -> Option<CoefficientTable<'_>> {
        let coefficients = self.coefficients()?;
        Some(CoefficientTable::new(
            coefficients,
            self.recipe(),
            self.spec.level,
        ))
    }

    /// `None` for another kind of model. A model from a file is asked for its rows.
    pub fn least_squares<'a>(&'a self, context: &'a Context) -> Result<Option<LeastSquares<'a>>> {
        self.sample()?;
        self.any_least_squares(context)
    }

    /// As [`Self::least_squares`], for code that needs no row of it.
    pub fn any_least_squares<'a>(
        &'a self,
        context: &'a Context,
    ) -> Result<Option<LeastSquares<'a>>> {
        let sample = self.any_sample()?;
        let view = |sums| LeastSquares {
            fit: self,
            sample,
            sums,
            context,
        };
        Ok(self.details.sums_of_squares().map(view))
    }

    /// On the model's scale, one for each row of the sample; missing where a row is separated.
    pub fn fitted(&self, context: &Context) -> Result<&[f64]> {
        let compute = || self.predictor.fitted(&self.sample()?.rows, context);
        cached(&self.fitted, compute).map(Vec::as_slice)
    }

    pub fn residuals(&self, context: &Context) -> Result<Vec<f64>> {
        let response = self.sample()?.response.values();
        let pairs = response.iter().zip(self.fitted(context)?);
        Ok(pairs.map(|(actual, fitted)| actual - fitted).collect())
    }

    /// On the fitted rows, and the model's scale.
    pub(super) fn training_errors(&self, context: &Context) -> Result<Cow<'_, Errors>> {
        let compute = || training_errors(self, context);
        match self.is_scanned() {
            true => cached(&self.remembered.errors, compute).map(Cow::Borrowed),
            false => compute().map(Cow::Owned),
        }
    }

    /// Each column that the predictors and offsets use, as the fitted rows had it.
    pub fn inputs(&self, context: &Context) -> Result<&[InputSummary]> {
        let compute = || inputs::summaries(self.any_sample()?, context);
        cached(&self.inputs, compute).map(Vec::as_slice)
    }

    /// The ranges among [`Self::inputs`], without the time that quartiles take.
    pub fn input_ranges(&self, context: &Context) -> Result<Vec<InputRange>> {
        if let Some(inputs) = self.inputs.get() {
            return Ok(inputs.iter().filter_map(InputSummary::as_range).collect());
        }
        let compute = || inputs::ranges(self.any_sample()?, context);
        cached(&self.remembered.ranges, compute).cloned()
    }
}
