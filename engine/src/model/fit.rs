//! A fitted model. Once a command has given it, it never changes.

use super::coefficient_table::CoefficientTable;
use super::coefficients::Coefficients;
use super::connected_sets::ConnectedSets;
use super::covariance::{Covariance, Wald};
use super::distribution::Distribution;
use super::estimate_covariance::estimate_covariance;
use super::estimator::{Details, Estimate};
use super::family::{Family, Loss};
use super::fingerprint;
use super::inference::StandardErrors;
use super::inputs::{self, InputRange, InputSummary};
use super::least_squares::LeastSquares;
use super::predictor::{Noise, Predictor};
use super::sample::Sample;
use super::search_record::SearchRecord;
use super::spec::{Purpose, Spec};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::formula::{Dropped, Formula, Recipe};
use crate::table::{Rows, Table};
use std::sync::{Arc, OnceLock};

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
        fit.provenance.is_selected |= self.provenance.is_selected && self.has_seen_rows_of(table);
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

    /// The rows that it was fitted on, or an error that says why they are not at hand.
    pub fn sample(&self) -> Result<&Sample> {
        let sample = self.any_sample()?;
        if sample.rows.is_scanned() {
            let error = error!(
                "this needs the rows that the model was fitted on, and {} is scanned",
                self.statistics.data;
                "fit it again on some of them: add data=sample(100000), or for a field write \
                 update(m, data=sample(100000)) first");
            return Err(error);
        }
        Ok(sample)
    }

    /// As [`Self::sample`], for code that can also pass over scanned rows.
    pub fn any_sample(&self) -> Result<&Sample> {
        match &self.training {
            Training::Sample(sample) => Ok(sample),
            Training::Digest(_) => Err(rows_are_needed()),
        }
    }

    /// Stands for its table, in the columns that the formula reads.
    pub fn digest(&self) -> u64 {
        match &self.training {
            Training::Sample(sample) => fingerprint::digest(&self.spec.formula, &sample.rows.table),
            Training::Digest(digest) => *digest,
        }
    }

    /// Whether the table is no fresh data to it. A model from a file knows only its whole table.
    pub fn has_seen_rows_of(&self, table: &Table) -> bool {
        let formula = &self.spec.formula;
        let is_same_data = || self.digest() == fingerprint::digest(formula, table);
        let Training::Sample(sample) = &self.training else {
            return fingerprint::has_response(formula, table) && is_same_data();
        };
        let own_table = &sample.rows.table;
        if own_table.is(table) {
            return true;
        }
        if !fingerprint::has_response(formula, table) {
            return false;
        }
        let is_as_long = own_table.height() == table.height();
        (is_as_long && is_same_data()) || fingerprint::overlap(&sample.rows, table)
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
        let sample = self.sample()?;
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

    /// Each column that the predictors and offsets use, as the fitted rows had it.
    pub fn inputs(&self, context: &Context) -> Result<&[InputSummary]> {
        let compute = || inputs::summaries(self.sample()?, context);
        cached(&self.inputs, compute).map(Vec::as_slice)
    }

    /// The ranges among [`Self::inputs`], without the time that quartiles take.
    pub fn input_ranges(&self, context: &Context) -> Result<Vec<InputRange>> {
        match self.inputs.get() {
            Some(inputs) => Ok(inputs.iter().filter_map(InputSummary::as_range).collect()),
            None => inputs::ranges(self.sample()?, context),
        }
    }
}
