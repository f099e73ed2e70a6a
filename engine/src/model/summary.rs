//! What every model shows and offers: its summary, its notes and its fields.

use super::coefficient_table::CoefficientTable;
use super::distribution::Distribution;
use super::error_sums::Metrics;
use super::fields::Fields;
use super::fit::Fit;
use super::link::Link;
use super::roles::Weights;
use crate::context::Context;
use crate::error::Result;
use crate::report::{Cell, Grid, Report};
use crate::table::Vector;
use crate::words::{counted, listed, num};

/// A constant's R² is no further from zero than this.
const R2_ROUNDING: f64 = 1e-12;

/// With more rows than this, the two ends of a summary are never in sight together.
const LONG_SUMMARY: usize = 100;

impl Fit {
    /// "Least squares".
    pub fn title(&self) -> String {
        self.details.title(self)
    }

    /// What its linear predictor is: "the log-odds of Student = Yes".
    pub fn link_label(&self) -> String {
        let link = self.family().link;
        let (centre, response) = match self.predicts_probability() {
            true => ("probability", self.event()),
            false => ("mean", self.predictor.response.label().to_owned()),
        };
        match link {
            Link::Identity => format!("the {centre} of {response}"),
            Link::Log | Link::Inverse => {
                format!("the {} of the {centre} of {response}", link.scale())
            }
            _ => format!("the {} of {response}", link.scale()),
        }
    }

    /// "Data: credit, 400 rows. Baseline: Student = No."
    pub fn about(&self) -> String {
        let rows = counted(self.statistics.rows, "row");
        let data = format!("Data: {}, {rows}.", self.statistics.data);
        match self.recipe().baseline_note() {
            Some(baselines) => format!("{data} {baselines}"),
            None => data,
        }
    }

    pub fn summary(&self, context: &Context) -> Result<Report> {
        let record = self.provenance.record.as_ref();
        let search = record.map_or_else(Report::default, |record| record.report.clone());
        let heading = Report::titled(format!("{}: {}", self.title(), self.formula().text));
        let mut heading = heading.text(self.about());
        let mut body = self.details.describe(self, context)?;
        let folding_notes = self.fold_long_factors(&mut body, context)?;
        let notes = self.notes(context)?;
        // A terminal shows the end of a long summary, and a page or a pager its start.
        if body.grid_rows() > LONG_SUMMARY {
            heading = heading.notes(notes.clone());
        }
        let report = search.then(heading).then(body);
        Ok(report.notes(folding_notes).notes(notes))
    }

    /// The coefficients, for a summary; empty for a model that has none.
    pub fn coefficient_grid(&self) -> Grid {
        let table = self.coefficient_table();
        table.map_or_else(Grid::default, |table| table.grid())
    }

    /// The errors on the fitted rows. As in `score`, weights do not count.
    pub fn training_metrics(&self, context: &Context) -> Result<Metrics> {
        Ok(self.training_errors(context)?.sums.metrics())
    }

    /// How well it fits its own rows, for a summary.
    pub fn training_facts(&self, context: &Context) -> Result<Vec<(&'static str, Cell)>> {
        let errors = self.training_errors(context)?;
        let metrics = errors.sums.metrics();
        let mut facts = vec![("Training MSE", Cell::Number(metrics.mse))];
        if let Some(outcomes) = &errors.outcomes {
            let label = match outcomes.auc_doubt() > 0.0 {
                true => "Training AUC (approximate)",
                false => "Training AUC",
            };
            facts.push((label, Cell::Number(outcomes.auc())));
            facts.push(("Training accuracy", Cell::Number(outcomes.accuracy())));
        } else {
            let r2 = 1.0 - metrics.fvu;
            let r2 = if r2.abs() < R2_ROUNDING { 0.0 } else { r2 };
            facts.push(("Training R²", Cell::Number(r2)));
        }
        Ok(facts)
    }

    pub fn notes(&self, context: &Context) -> Result<Vec<String>> {
        let table = self.coefficient_table();
        let mut notes = Vec::from_iter(self.spec.roles.note_on(&self.statistics.dropped));
        notes.extend(self.formula().notes.iter().cloned());
        notes.extend(table.iter().flat_map(|table| table.aliasing_notes()));
        notes.extend(self.role_notes());
        notes.extend(self.errors_note());
        notes.extend(table.and_then(|table| table.missing_errors_note()));
        notes.extend(self.details.notes(self, context)?);
        notes.extend(self.orthogonal_note());
        notes.extend(self.selection_caveat());
        Ok(notes)
    }

    /// Whether it was fitted by least squares. Only such a model has a `Noise`, and unlike its sums
    /// of squares that is kept in a model file.
    fn is_least_squares(&self) -> bool {
        self.predictor.noise.is_some()
    }

    fn weights_note(&self, weights: &str) -> String {
        let meaning = if self.is_least_squares() {
            ", taken as inverse variances"
        } else if self.family().distribution == Distribution::Gaussian {
            ": the larger its weight, the more a row counts in the fit"
        } else {
            ", which multiplies each row's log-likelihood"
        };
        format!("Rows are weighted by {weights}{meaning}.")
    }

    fn role_notes(&self) -> Vec<String> {
        let roles = &self.spec.roles;
        let mut notes = Vec::new();
        match &roles.weights {
            Some(Weights::Given(variable)) => notes.push(self.weights_note(&variable.typed)),
            Some(Weights::Estimated(variance)) => notes.push(format!(
                "The weights are estimated from log(residual²) {}.",
                variance.text
            )),
            None => {}
        }
        if let Some(trials) = &roles.trials {
            notes.push(format!(
                "{} counts the successes in {} trials. Predictions are the probability that one \
                 trial succeeds.",
                self.predictor.response.label(),
                trials.typed
            ));
        }
        if let Some(freq) = &roles.freq {
            let n = num(self.statistics.n);
            notes.push(format!(
                "Each row counts {} times, so n is {n}.",
                freq.typed
            ));
        }
        if let Some(cluster) = roles
            .cluster
            .as_ref()
            .filter(|_| self.covariance().is_none())
        {
            let name = &cluster.typed;
            let second = roles.second_cluster.as_ref();
            let rest = second.map(|it| format!(", and may divide those of {}", it.typed));
            let rest = rest.unwrap_or_default();
            notes.push(format!(
                "Shuffled folds keep the clusters of {name} whole{rest}."
            ));
        }
        notes
    }

    /// What the standard errors allow for, unless they are the classic ones.
    pub fn errors_note(&self) -> Option<String> {
        let vcov = self.covariance()?.vcov();
        let has_effects_alone =
            self.formula().terms.is_empty() && self.predictor.has_absorbed_effects();
        let has_wald_f = vcov.is_sandwich() && self.is_least_squares() && !has_effects_alone;
        let test = if has_wald_f {
            "; F is the Wald test"
        } else {
            ""
        };
        let mut note = format!("Standard errors {}{test}.", vcov.description()?);
        if vcov.is_clipped() {
            note += " The two-way covariance had negative eigenvalues, which were set to zero.";
        }
        Some(note)
    }

    fn orthogonal_note(&self) -> Option<String> {
        self.coefficients()?;
        let polynomials = self.formula().orthogonal_polynomials();
        let verb = match polynomials.len() {
            0 => return None,
            1 => "is",
            _ => "are",
        };
        let names = listed(polynomials.iter().map(|variable| &variable.typed));
        Some(format!(
            "{names} {verb} orthogonal, so the estimates are not those of the plain powers; \
             `equation` gives those."
        ))
    }

    /// For wherever a selected model's tests or intervals are shown.
    pub fn selection_caveat(&self) -> Option<String> {
        if !self.provenance.is_selected || self.covariance().is_none() {
            return None;
        }
        let remedy = match self.provenance.procedure {
            Some(_) => " `cv` repeats the whole search, for an honest prediction error.",
            None => "",
        };
        Some(format!(
            "The same data chose the terms, so the model's p-values are too small and its \
             confidence intervals too narrow.{remedy}"
        ))
    }

    pub fn fields<'a>(&'a self, context: &'a Context) -> Fields<'a> {
        let mut fields = Fields::new(self.sample().map(|sample| &sample.rows));
        fields.add("formula", Vector::text(&self.formula().text));
        fields.lazy("terms", || Ok(Vector::texts(self.formula().term_labels())));
        fields.add("n", self.statistics.n);
        fields.add("dropped", self.statistics.dropped.total() as f64);
        if let Some(coefficients) = self.coefficients() {
            let level = self.spec.level;
            fields.lazy("coef", move || {
                CoefficientTable::new(coefficients, self.recipe(), level).table()
            });
        }
        self.details.add_fields(self, &mut fields, context);
        if let Some(coefficients) = self.coefficients().filter(|_| self.covariance().is_some()) {
            let labels = coefficients
                .aliased()
                .map(|slot| &self.recipe().labels[slot]);
            fields.add("aliased", Vector::texts(labels));
        }
        for (name, value) in self
            .provenance
            .record
            .iter()
            .flat_map(|record| &record.fields)
        {
            fields.add(name, value.clone());
        }
        fields.per_row("fitted", || Ok(self.fitted(context)?.to_vec()));
        fields.per_row("resid", || self.residuals(context));
        fields.lazy("notes", || Ok(Vector::texts(self.notes(context)?)));
        fields
    }
}
