//! The summary, fields and notes of a `knn` fit.

use crate::context::Context;
use crate::error::Result;
use crate::model::{Details, Fields, Fit};
use crate::report::{Cell, Report};
use crate::resample::Curve;
use crate::words::counted;

pub struct KnnDetails {
    pub k: usize,
    pub by_distance: bool,
    pub curve: Option<Curve>,
}

impl Details for KnnDetails {
    fn title(&self, _fit: &Fit) -> String {
        "Nearest neighbours".into()
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let weighting = if self.by_distance {
            ", weighted by one over their distance"
        } else {
            ""
        };
        let predicted = if fit.predicts_probability() {
            format!("the probability of {} by its share of", fit.event())
        } else {
            "the mean of".into()
        };
        let method = format!(
            "Predicts {predicted} the {}{weighting}, on standardised predictors. Rows tied with \
             the last all count.",
            counted(self.k, "nearest row")
        );
        let mut facts = vec![
            ("k", Cell::count(self.k)),
            ("Columns", Cell::count(fit.recipe().layout.slots - 1)),
        ];
        facts.extend(fit.training_facts(context)?);
        if let Some(curve) = &self.curve {
            facts.extend(curve.facts());
        }
        Ok(Report::default().text(method).facts(facts))
    }

    fn add_fields<'a>(&'a self, _fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("k", self.k as f64);
        if let Some(curve) = &self.curve {
            fields.lazy("path", || curve.table());
        }
    }

    fn notes(&self, _fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        if let Some(curve) = &self.curve {
            notes.push(curve.note(|candidate| format!("k = {}", curve.values[candidate])));
            if curve.choice.chosen() + 1 == curve.values.len() {
                notes.push("That is the largest k tried; k= takes a list of larger ones.".into());
            }
        }
        notes.push(
            "Each training row is its own neighbour, so the training error is optimistic. Judge it \
             by `cv`."
                .into(),
        );
        Ok(notes)
    }
}
