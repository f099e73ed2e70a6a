//! A fitted forest's summary, fields and notes.

use super::out_of_bag::OutOfBag;
use crate::context::Context;
use crate::error::Result;
use crate::estimators::ensemble::trees::Trees;
use crate::estimators::tree::Importances;
use crate::model::{Details, EnsembleOutline, Fields, Fit, Loss, Metrics, Outcomes};
use crate::report::{Cell, Report};
use crate::words::{counted, num};
use std::sync::Arc;

pub struct ForestDetails {
    pub trees: Arc<Trees>,
    pub features: usize,
    pub importances: Importances,
    pub out_of_bag: OutOfBag,
}

impl ForestDetails {
    fn metrics(&self) -> Metrics {
        self.out_of_bag.scored.metrics(Loss::SquaredError)
    }

    fn out_of_bag_facts(&self, fit: &Fit) -> Vec<(&'static str, Cell)> {
        let metrics = self.metrics();
        let mse = ("Out-of-bag MSE", Cell::Number(metrics.mse));
        if !fit.predicts_probability() {
            return vec![mse, ("Out-of-bag R²", Cell::Number(1.0 - metrics.fvu))];
        }
        let outcomes = Outcomes::new(&self.out_of_bag.scored);
        vec![
            mse,
            ("Out-of-bag AUC", Cell::Number(outcomes.auc())),
            ("Out-of-bag accuracy", Cell::Number(outcomes.accuracy())),
        ]
    }

    /// The observations that every tree drew.
    fn never_left_out(&self) -> f64 {
        let scored = &self.out_of_bag.scored;
        let pairs = scored
            .predicted
            .iter()
            .zip(scored.frequencies.iter().flatten());
        let unscored = pairs.filter(|(predicted, _)| predicted.is_nan());
        unscored.map(|(_, frequency)| frequency).sum()
    }
}

impl Details for ForestDetails {
    fn title(&self, _fit: &Fit) -> String {
        "Random forest".into()
    }

    fn describe(&self, fit: &Fit, _context: &Context) -> Result<Report> {
        let mut facts = vec![
            ("Trees", Cell::count(self.trees.trees.len())),
            ("Leaves per tree", Cell::Fixed(self.trees.mean_leaves(), 1)),
            ("Features per split", Cell::count(self.features)),
        ];
        facts.extend(self.out_of_bag_facts(fit));
        Ok(self.importances.added_to(Report::default()).facts(facts))
    }

    fn add_fields<'a>(&'a self, _fit: &'a Fit, fields: &mut Fields<'a>, _context: &'a Context) {
        fields.add("trees", self.trees.trees.len() as f64);
        fields.add("features", self.features as f64);
        fields.lazy("oob_mse", || Ok(self.metrics().mse));
        fields.lazy("importance", || self.importances.table());
    }

    fn notes(&self, fit: &Fit, _context: &Context) -> Result<Vec<String>> {
        let unit = match &fit.spec.roles.cluster {
            Some(cluster) => format!("its cluster of {}", cluster.typed),
            None => "it".into(),
        };
        let mut notes = vec![format!(
            "Out of bag, each row is predicted by the trees that never drew {unit}. `score` on \
             these same rows would flatter the forest."
        )];
        if self.never_left_out() > 0.0 {
            notes.push(format!(
                "The out-of-bag error leaves out {} of the {}, which every tree drew; more \
                 trees= would take them in.",
                num(self.never_left_out()),
                counted(fit.statistics.n.round() as usize, "observation")
            ));
        }
        notes.extend(self.trees.notes(fit));
        Ok(notes)
    }

    fn ensemble_outline(&self) -> Option<EnsembleOutline<'_>> {
        Some(EnsembleOutline {
            importances: self.importances.leading(),
            out_of_bag: &self.out_of_bag.errors,
        })
    }
}
