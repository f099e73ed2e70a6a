//! The result of a search: the model that it chose, with the story of how.

use crate::error::Result;
use crate::formula::Design;
use crate::model::{Coefficients, Family, Fields, Model, Spec, Training, Value};
use crate::numeric::solve::Solution;
use crate::report::Report;
use crate::report::figure::Scale;
use crate::resample::{Choice, Score};
use std::sync::Arc;

pub struct Chosen {
    pub model: Arc<dyn Model>,
    /// The search itself, so that cross-validation repeats all of it.
    pub search: Spec,
    /// Shown above the model's own summary.
    pub story: Report,
    pub fields: Vec<(&'static str, Value)>,
    pub notes: Vec<String>,
    pub trail: Trail,
}

/// The search as a figure shows it.
pub struct Trail {
    pub axis: String,
    pub scale: Scale,
    pub positions: Vec<f64>,
    /// Candidates with the same name are joined by a line.
    pub series: Vec<String>,
    pub criterion: String,
    pub scores: Vec<Score>,
    /// On the same scale as the scores; empty where there is no such figure.
    pub training: Vec<f64>,
    pub choice: Choice,
}

impl Model for Chosen {
    fn training(&self) -> &Training {
        self.model.training()
    }

    fn title(&self) -> String {
        self.model.title()
    }

    fn preface(&self) -> Report {
        self.story.clone()
    }

    fn describe(&self) -> Result<Report> {
        self.model.describe()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.model.evaluate(design)
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        self.model.own_fields(fields);
        self.fields
            .iter()
            .for_each(|(name, value)| fields.add(name, value.clone()));
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        Ok([self.model.own_notes()?, self.notes.clone()].concat())
    }

    fn coefficients(&self) -> Option<&Coefficients> {
        self.model.coefficients()
    }

    fn solution(&self) -> Option<&Solution> {
        self.model.solution()
    }

    fn family(&self) -> Family {
        self.model.family()
    }

    fn parameters(&self) -> Option<f64> {
        self.model.parameters()
    }

    fn spec(&self) -> &Spec {
        &self.search
    }

    fn chosen(&self) -> Option<&Arc<dyn Model>> {
        Some(&self.model)
    }
}

impl Chosen {
    /// A model whose terms were chosen on the rows that it is fitted to.
    pub fn after_selection(
        model: impl Model,
        search: &Spec,
        story: Report,
        fields: Vec<(&'static str, Value)>,
        trail: Trail,
    ) -> Arc<dyn Model> {
        let caution = "These p-values are too small, and the intervals too narrow, because the same data \
                                   chose the terms. `cv` repeats the whole search, for an honest error.";
        Arc::new(Self {
            model: Arc::new(model),
            search: search.clone(),
            story,
            fields,
            notes: vec![caution.into()],
            trail,
        })
    }
}
