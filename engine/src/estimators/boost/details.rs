//! A boosted model's summary, fields and notes.

use super::validate::MOST_TREES_TRIED;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::ensemble::trees::Trees;
use crate::estimators::tree::Importances;
use crate::model::{Details, EnsembleOutline, Fields, Fit};
use crate::report::{Cell, Report};
use crate::resample::Curve;
use crate::words::{counted, grouped, num};
use std::sync::Arc;

pub struct BoostDetails {
    pub trees: Arc<Trees>,
    pub rate: f64,
    pub importances: Importances,
    pub curve: Option<Curve>,
}

impl Details for BoostDetails {
    fn title(&self, _fit: &Fit) -> String {
        "Gradient boosting".into()
    }

    fn curve(&self) -> Option<&Curve> {
        self.curve.as_ref()
    }

    fn describe(&self, fit: &Fit, context: &Context) -> Result<Report> {
        let mut facts = vec![
            ("Trees", Cell::count(self.trees.trees.len())),
            ("Leaves per tree", Cell::Fixed(self.trees.mean_leaves(), 1)),
            ("Rate", Cell::Text(num(self.rate))),
        ];
        facts.extend(fit.training_facts(context)?);
        facts.extend(self.curve.iter().flat_map(Curve::facts));
        Ok(self.importances.added_to(Report::default()).facts(facts))
    }

    fn add_fields<'a>(&'a self, _fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("trees", self.trees.trees.len() as f64);
        fields.lazy("importance", || self.importances.table());
        if let Some(curve) = &self.curve {
            fields.lazy("path", || curve.table());
        }
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let mut notes = Vec::new();
        match &self.curve {
            Some(curve) => {
                notes.push(curve.note(|step| counted(step + 1, "tree")));
                if curve.values.len() == MOST_TREES_TRIED {
                    notes.push(format!(
                        "The search ended at its limit of {} trees. A larger rate=, or more \
                         leaves=, needs fewer.",
                        grouped(MOST_TREES_TRIED)
                    ));
                }
            }
            None => notes
                .push("The training error falls with every tree; `cv` gives an honest one.".into()),
        }
        notes.extend(self.trees.notes(fit));
        Ok(notes)
    }

    fn ensemble_outline(&self) -> Option<EnsembleOutline<'_>> {
        Some(EnsembleOutline {
            importances: self.importances.leading(),
            out_of_bag: &[],
        })
    }
}
