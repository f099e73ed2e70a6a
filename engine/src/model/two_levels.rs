//! The words for a response of two levels.

use super::fit::Fit;
use super::outcomes::Outcomes;
use crate::expr::Nature;

impl Fit {
    /// The first level and the second, whose probability it predicts.
    pub fn level_names(&self) -> [String; 2] {
        let response = &self.predictor.response;
        if let Some(classes) = &response.classes {
            return classes.clone();
        }
        let names = match response.trials {
            Some(_) => ["failure", "success"],
            None if response.is_truth => ["false", "true"],
            None => ["0", "1"],
        };
        names.map(String::from)
    }

    /// What it predicts the probability of: "low = 1", "Student = Yes" or "Balance == 0".
    pub fn event(&self) -> String {
        let response = &self.predictor.response;
        let label = response.label();
        let node = response.variable.node();
        if response.trials.is_some() {
            return format!("a success in {label}");
        }
        if response.classes.is_some() {
            return response.event_label();
        }
        if node.column_name().is_some() {
            let [_, second] = self.level_names();
            return format!("{label} = {second}");
        }
        let inside = label.strip_prefix("I(").and_then(|it| it.strip_suffix(')'));
        let is_wrapped = node.nature() == Nature::Identity;
        inside.filter(|_| is_wrapped).unwrap_or(label).to_owned()
    }

    /// For a column or an axis of predictions: "P(low = 1)", or else the response as it is typed.
    pub fn prediction_label(&self) -> String {
        if self.predicts_probability() {
            format!("P({})", self.event())
        } else {
            self.predictor.response.label().to_owned()
        }
    }

    pub fn no_auc_note(&self, outcomes: &Outcomes) -> String {
        let level = self.only_level(outcomes);
        format!("There is no AUC, since the response is always {level} here.")
    }

    /// The level of outcomes that lack the other.
    pub fn only_level(&self, outcomes: &Outcomes) -> String {
        let [first, second] = self.level_names();
        if outcomes.events() > 0.0 {
            second
        } else {
            first
        }
    }
}
