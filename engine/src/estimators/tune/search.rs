//! Tuning from start to end: try every candidate, choose one, and give its fit.

use super::results::TuningResults;
use super::settings::describe_settings;
use super::shared_rows::{SharedRows, add_dropped};
use super::trial::{Trial, Trials, choose_among};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::formula::Formula;
use crate::model::{Fit, Provenance, Purpose, Search, SearchRecord, Spec, Units};
use crate::report::Report;
use crate::resample::{Folds, Validation};
use crate::table::{Rows, Table};
use crate::words::counted;
use std::sync::Arc;

pub struct Tune {
    /// One row for each candidate.
    pub settings: Table,
    /// Never empty.
    pub candidates: Vec<Spec>,
    pub validation: Validation,
    /// The call, as typed.
    pub call: String,
}

impl Search for Tune {
    fn name(&self) -> &'static str {
        "tune"
    }

    fn run(&self, spec: &Spec, rows: &Rows, purpose: Purpose, context: &Context) -> Result<Fit> {
        self.choose(spec, rows, &[], purpose, context)
    }

    fn specs(&self) -> &[Spec] {
        &self.candidates
    }
}

impl Tune {
    /// Runs the search. `fitted` may hold the first candidates' models on `rows`, to save fitting
    /// them again.
    pub fn fit(self, rows: &Rows, fitted: &[Arc<Fit>], context: &Context) -> Result<Fit> {
        let tune = Arc::new(self);
        let spec = Spec {
            search: Some(tune.clone()),
            ..tune.candidates[0].clone()
        };
        tune.choose(&spec, rows, fitted, Purpose::Inference, context)
    }

    fn choose(
        &self,
        spec: &Spec,
        all_rows: &Rows,
        fitted: &[Arc<Fit>],
        purpose: Purpose,
        context: &Context,
    ) -> Result<Fit> {
        let SharedRows { rows, mut dropped } =
            SharedRows::new(&self.candidates, all_rows, context)?;
        let folds = self.validation.plan.split(&rows, &spec.structure())?;
        let models = CandidateModels {
            specs: &self.candidates,
            fitted,
            rows: &rows,
        };
        let results = self.cross_validate(&models, &folds, context)?;

        let mut best = models.fit(results.choice.chosen(), purpose, context)?;
        if best.statistics.rows < rows.len() {
            // A search of its own may leave out more.
            add_dropped(&mut dropped, best.statistics.dropped);
        }
        best.statistics.dropped = dropped;
        best.provenance.is_selected |= self.formulas_differ();
        let provenance = Provenance {
            procedure: Some(spec.clone()),
            record: Some(Arc::new(self.record(&results, &folds, &best)?)),
            is_selected: best.provenance.is_selected,
        };
        Ok(best.with_provenance(provenance))
    }

    fn cross_validate(
        &self,
        models: &CandidateModels,
        folds: &Folds,
        context: &Context,
    ) -> Result<TuningResults<'_>> {
        let progress = context.start("tuning", self.candidates.len());
        let first = models.fit(0, Purpose::Prediction, context);
        let first = first.map_err(|error| self.blame(0, error))?;
        let mut runner = Trials::new(&first, folds)?;
        let mut trials = Vec::with_capacity(self.candidates.len());
        for index in 0..self.candidates.len() {
            trials.push(self.try_candidate(index, models, &mut runner, context)?);
            progress.step()?;
        }
        // This is rare, and keeping every candidate's predictions for it would take much room.
        for (index, trial) in trials.iter_mut().enumerate() {
            if runner.is_outdated(trial) {
                *trial = self.try_candidate(index, models, &mut runner, context)?;
            }
        }
        Ok(TuningResults {
            settings: &self.settings,
            loss: runner.loss,
            choice: choose_among(&trials, self.validation.rule)?,
            trials,
            unscored: runner.unscored,
        })
    }

    fn try_candidate(
        &self,
        index: usize,
        models: &CandidateModels,
        runner: &mut Trials,
        context: &Context,
    ) -> Result<Trial> {
        models
            .fit(index, Purpose::Prediction, context)
            .and_then(|fit| runner.run(&fit, context))
            .map_err(|error| self.blame(index, error))
    }

    fn blame(&self, candidate: usize, error: Error) -> Error {
        let settings = describe_settings(&self.settings, candidate, 0);
        error.within(format!("with {settings}"))
    }

    fn formulas_differ(&self) -> bool {
        let first = &self.candidates[0].formula;
        let mut candidates = self.candidates.iter();
        candidates.any(|spec| !are_alike(first, &spec.formula))
    }

    fn record(&self, results: &TuningResults, folds: &Folds, best: &Fit) -> Result<SearchRecord> {
        let table = results.table()?;
        let mut fields = match &best.provenance.record {
            Some(own_search) => own_search.fields.clone(),
            None => Vec::new(),
        };
        fields.push(("results".into(), table.clone().into()));
        fields.push(("best".into(), best.clone().into()));
        Ok(SearchRecord {
            report: self.report(results, folds, best),
            fields,
            results: table,
            trail: results.trail(),
            is_main_figure: true,
        })
    }

    fn report(&self, results: &TuningResults, folds: &Folds, best: &Fit) -> Report {
        let candidates = counted(self.candidates.len(), "candidate");
        let rows = counted(folds.row_count(), "row");
        let mut notes = results.notes();
        if let Some(inverse) = best.predictor.response.inverse(Units::Response) {
            notes.push(best.inverse_note(&inverse));
        }
        Report::titled(format!("Tuning {}", self.call))
            .text(format!("{candidates} on {rows}; {}.", folds.description))
            .grid(results.grid())
            .notes(notes)
    }
}

/// By their variables, whose text has the settings' values in it.
fn are_alike(a: &Formula, b: &Formula) -> bool {
    let variables_of_a = a.all_variables().map(|variable| &variable.typed);
    let variables_of_b = b.all_variables().map(|variable| &variable.typed);
    a.intercept == b.intercept && a.terms == b.terms && variables_of_a.eq(variables_of_b)
}

/// Each candidate's model on the rows that all of them can use.
struct CandidateModels<'a> {
    specs: &'a [Spec],
    /// Perhaps on more rows than those, and perhaps empty.
    fitted: &'a [Arc<Fit>],
    rows: &'a Rows,
}

impl CandidateModels<'_> {
    fn fit(&self, index: usize, purpose: Purpose, context: &Context) -> Result<Fit> {
        match self.fitted.get(index) {
            Some(fit) if fit.statistics.rows == self.rows.len() => Ok(Fit::clone(fit)),
            _ => self.specs[index].fit_for(purpose, self.rows, context),
        }
    }
}
