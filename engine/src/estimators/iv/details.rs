//! A two-stage fit as a summary and as fields.

use super::diagnostics::Diagnostics;
use super::examination::examine;
use super::stages::Stages;
use super::{notes, tables};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::absorbed::Absorbed;
use crate::model::{Details, Fields, Fit, Inference, Sample, StandardErrors};
use crate::numeric::kernels::sum_of_squares;
use crate::numeric::stats::centred_sum_of_squares;
use crate::report::{Block, Cell, Report};
use crate::table::{Table, Vector};
use std::sync::{Arc, Mutex, PoisonError};

/// A longer first stage would push the model's own coefficients out of sight.
const MOST_FIRST_STAGE_ROWS: usize = 12;

/// The kind of errors and the level.
type Settings = (StandardErrors, f64);

pub struct IvDetails {
    stages: Stages,
    tss: f64,
    /// Copies of a fit with other errors share these details, so the last asked for is kept.
    diagnostics: Mutex<Option<(Settings, Arc<Diagnostics>)>>,
}

impl IvDetails {
    pub fn new(stages: Stages, sample: &Sample) -> Self {
        let tss = match sample.formula.intercept {
            true => centred_sum_of_squares(&sample.target(), sample.weights()),
            false => sum_of_squares(&sample.target(), sample.weights()),
        };
        Self {
            stages,
            tss,
            diagnostics: Mutex::default(),
        }
    }

    fn diagnostics(&self, fit: &Fit, context: &Context) -> Result<Arc<Diagnostics>> {
        let settings @ (errors, level) = (fit.spec.errors, fit.spec.level);
        let kept = || {
            self.diagnostics
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        if let Some((_, diagnostics)) = kept().clone().filter(|it| it.0 == settings) {
            return Ok(diagnostics);
        }
        let diagnostics = examine(&self.stages, fit.sample()?, errors, level, context)?;
        Ok(kept().insert((settings, Arc::new(diagnostics))).1.clone())
    }

    fn explained_share(&self, total: f64) -> f64 {
        if total > 0.0 {
            1.0 - self.stages.rss / total
        } else {
            f64::NAN
        }
    }

    fn r2(&self) -> f64 {
        self.explained_share(self.tss)
    }

    fn within_r2(&self, sample: &Sample) -> f64 {
        let target = &self.stages.variables.target;
        self.explained_share(centred_sum_of_squares(target, sample.weights()))
    }

    fn first_stage(&self, fit: &Fit, diagnostics: &Diagnostics) -> Block {
        let rows = tables::first_stage_rows(fit, &self.stages.variables.first_stage, diagnostics);
        match rows.len() {
            0..=MOST_FIRST_STAGE_ROWS => Block::Grid(tables::first_stage_grid(&rows)),
            count => Block::Advice(format!(
                "The first stage has {count} coefficients of instruments; m.first_stage lists them."
            )),
        }
    }

    fn anderson_rubin(diagnostics: &Diagnostics) -> Result<Table> {
        let pieces = notes::require_anderson_rubin(diagnostics)?;
        let ends = |end: usize| Vector::numbers(pieces.iter().map(|piece| piece[end]));
        Table::new([("lower", ends(0)), ("upper", ends(1))])
    }

    /// Why there are no tests, if there are none.
    fn untestable_note(&self) -> Option<&'static str> {
        if self.stages.df_resid() == 0.0 {
            Some(
                "No degrees of freedom are left to estimate the error variance, so there are no tests.",
            )
        } else if self.stages.rss == 0.0 {
            Some("The fit is exact: the residuals are zero up to rounding, so there are no tests.")
        } else {
            None
        }
    }
}

impl Details for IvDetails {
    fn title(&self, _: &Fit) -> String {
        "Two-stage least squares".into()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let sample = fit.sample()?;
        let mut report = Report::default();
        let mut facts = vec![
            ("Residual SE", Cell::Number(self.stages.variance().sqrt())),
            ("Residual df", Cell::Datum(self.stages.df_resid())),
        ];
        if self.stages.variables.absorbed.is_some() {
            report = report.text(Absorbed::line(sample));
        }
        if self.untestable_note().is_some() || self.stages.first.is_empty() {
            return Ok(report.grid(fit.coefficient_grid()).facts(facts));
        }
        let diagnostics = self.diagnostics(fit, context)?;
        facts.push(("Instruments", Cell::count(self.stages.basis.excluded())));
        report = report.grid(fit.coefficient_grid()).facts(facts);
        report = report.with(self.first_stage(fit, &diagnostics));
        report = report.grid(tables::tests_grid(fit, &diagnostics));
        report
            .blocks
            .extend(notes::anderson_rubin(fit, &diagnostics).map(Block::Text));
        Ok(report)
    }

    fn add_fields<'a>(&'a self, fit: &'a Fit, fields: &mut Fields<'a>, context: &'a Context) {
        fields.add("df_resid", self.stages.df_resid());
        fields.add("rss", self.stages.rss);
        fields.add("tss", self.tss);
        fields.add("rse", self.stages.variance().sqrt());
        fields.add("r2", self.r2());
        if let Some(absorbed) = &self.stages.variables.absorbed {
            fields.lazy("within_r2", move || Ok(self.within_r2(fit.sample()?)));
            absorbed.add_fields(fit, fields);
        }
        let diagnostics = move || self.diagnostics(fit, context);
        fields.lazy("tests", move || tables::tests_table(fit, &*diagnostics()?));
        fields.lazy("first_stage", move || {
            let recipe = &self.stages.variables.first_stage;
            tables::first_stage_table(&tables::first_stage_rows(fit, recipe, &*diagnostics()?))
        });
        fields.lazy("weak", move || {
            Ok(Vector::texts(notes::weakly_instrumented(
                fit,
                &*diagnostics()?,
            )))
        });
        fields.lazy(
            "effective_f",
            move || Ok(diagnostics()?.least_effective_f()),
        );
        fields.if_any("anderson_rubin", move || {
            Ok(Self::anderson_rubin(&*diagnostics()?))
        });
    }

    fn notes(&self, fit: &Fit, context: &Context) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(absorbed) = &self.stages.variables.absorbed {
            notes.extend(absorbed.notes(fit.sample()?));
        }
        if let Some(note) = self.untestable_note() {
            notes.push(note.into());
        } else if !self.stages.first.is_empty() {
            notes.extend(notes::of_instruments(
                fit,
                &self.stages,
                &*self.diagnostics(fit, context)?,
            ));
        }
        Ok(notes)
    }

    fn inference(&self) -> Option<&dyn Inference> {
        Some(&self.stages)
    }
}
