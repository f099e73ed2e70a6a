//! A fitted `knn` as a model: its summary, fields and notes.

use super::neighbourhood::Neighbourhood;
use crate::error::Result;
use crate::estimators::training_fit;
use crate::formula::Design;
use crate::model::{Fields, Model, Training};
use crate::report::{Cell, Report};
use crate::resample::Curve;
use crate::words::counted;

pub struct KnnFit {
    pub(super) training: Training,
    pub(super) neighbourhood: Neighbourhood,
    pub(super) k: usize,
    pub(super) curve: Option<Curve>,
}

impl Model for KnnFit {
    fn training(&self) -> &Training {
        &self.training
    }

    fn title(&self) -> String {
        "Nearest neighbours".into()
    }

    fn evaluate(&self, design: &Design) -> Result<Vec<f64>> {
        self.neighbourhood.predict(design, self.k)
    }

    fn parameters(&self) -> Option<f64> {
        Some(self.training.rows.len() as f64 / self.k as f64)
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self) -> Result<Report> {
        let weighting = if self.neighbourhood.by_distance {
            ", weighted by one over their distance"
        } else {
            ""
        };
        let method = format!(
            "Predicts the mean of the {}{weighting}, on standardised predictors. Rows tied with \
             the last all count.",
            counted(self.k, "nearest row")
        );
        let mut facts = vec![
            ("k", Cell::count(self.k)),
            ("Columns", Cell::count(self.neighbourhood.features())),
        ];
        facts.extend(training_fit(self)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        Ok(Report::default().text(method).facts(facts))
    }

    fn own_fields<'a>(&'a self, fields: &mut Fields<'a>) {
        fields.add("k", self.k as f64);
        if let Some(curve) = &self.curve {
            fields.lazy("path", || curve.table());
        }
    }

    fn own_notes(&self) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(curve) = &self.curve {
            notes.push(curve.note(|candidate| format!("k = {}", curve.values[candidate])));
            if curve.choice.chosen() + 1 == curve.values.len() {
                notes.push("That is the largest k tried; k= takes a list of larger ones.".into());
            }
        }
        notes.push(
            "Each training row is its own neighbour, so the training error flatters. Judge it by \
             `cv`."
                .into(),
        );
        Ok(notes)
    }
}
