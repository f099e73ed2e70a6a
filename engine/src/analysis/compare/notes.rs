//! What a reader must know of a table of models, and what its author might type next.

use super::facts::FactRow;
use super::labels::Labels;
use super::measures::{self, Measures, PSEUDO_R2};
use super::ratios::Ratio;
use super::terms::{TermGroup, TermRow};
use crate::context::Context;
use crate::error::Result;
use crate::estimators::iv::weakness_caveat;
use crate::model::{ALIAS_MARK_NOTE, Fit, FoldedTerm, NotEstimable, StandardErrors};
use crate::report::{Block, Report};
use crate::words::{counted, listed, percent};
use foldhash::HashSet;
use std::collections::BTreeMap;

const STARS: &str = "* p < 0.05, ** p < 0.01, *** p < 0.001";

pub struct Notes<'a> {
    pub names: &'a [String],
    pub models: &'a [&'a Fit],
    pub labels: &'a Labels,
    /// Facts that are the same for all, and so have no row.
    pub shared: &'a [FactRow],
    /// The coefficients that are listed.
    pub rows: Vec<&'a TermRow<'a>>,
    /// With its test in each model that has it.
    pub folded: Vec<(&'a TermGroup<'a>, &'a [Option<FoldedTerm>])>,
    pub ratios: &'a [Option<Ratio>],
    pub measures: &'a Measures,
}

impl Notes<'_> {
    pub fn report(&self, context: &Context) -> Result<Report> {
        let mut notes = Vec::from_iter(self.subject());
        notes.extend(self.legend());
        notes.extend(self.baselines());
        if !self.folded.is_empty() {
            notes.push(
                "A factor of many levels is folded to one line. Any p-value under it is of the \
                 Wald test that its coefficients are all zero."
                    .into(),
            );
        }
        let mut estimates = self.rows.iter().flat_map(|row| &row.estimates).flatten();
        if estimates.any(|estimate| estimate.depends_on_aliased) {
            notes.push(ALIAS_MARK_NOTE.to_owned());
        }
        let cautions = (0..self.models.len()).map(|model| self.cautions(model, context));
        notes.extend(self.attributed(cautions.collect::<Result<_>>()?));
        notes.extend(self.on_measures());
        let mut report = Report::default().notes(notes);
        report.blocks.extend(self.advice().map(Block::Advice));
        Ok(report)
    }

    /// Each model's notes. One that several share is given once, and names them unless it is of all.
    fn attributed(&self, by_model: Vec<Vec<String>>) -> Vec<String> {
        let mut notes = Vec::new();
        let mut seen = HashSet::default();
        for note in by_model.iter().flatten() {
            if !seen.insert(note) {
                continue;
            }
            let owners = self.names.iter().zip(&by_model);
            let owners = owners.filter(|(_, own)| own.contains(note));
            let names: Vec<&String> = owners.map(|(name, _)| name).collect();
            if names.len() == self.names.len() {
                notes.push(note.clone());
            } else {
                notes.push(format!("{}: {note}", listed(names)));
            }
        }
        notes
    }

    fn subject(&self) -> Option<String> {
        let sentence = |fact: &FactRow| format!("{}: {}.", fact.label, fact.words[0]);
        let sentences: Vec<String> = self.shared.iter().map(sentence).collect();
        (!sentences.is_empty()).then(|| sentences.join(" "))
    }

    fn legend(&self) -> Vec<String> {
        let has_errors = self.models.iter().any(|it| it.covariance().is_some());
        if self.ratios.iter().all(Option::is_none) {
            let legend = format!("Standard errors in parentheses. {STARS}.");
            return Vec::from_iter(has_errors.then_some(legend));
        }
        let by_model = (0..self.models.len()).map(|model| self.scale(model));
        let mut notes = self.attributed(by_model.map(Vec::from_iter).collect());
        if has_errors {
            notes.push(format!("Tests of no effect: {STARS}."));
        }
        notes
    }

    fn scale(&self, model: usize) -> Option<String> {
        let fit = self.models[model];
        fit.coefficients()?;
        let ratio = self.ratios[model];
        let mut text = match ratio {
            Some(ratio) => format!("Estimates are {}", ratio.name()),
            None => "Estimates are coefficients, not ratios".to_owned(),
        };
        if fit.covariance().is_some() {
            let level = percent(fit.spec.level);
            text += &format!(", with {level} confidence intervals in brackets");
        }
        let is_intercept = |row: &&TermRow| row.parts.is_empty() && row.estimates[model].is_some();
        if let Some(ratio) = ratio.filter(|_| self.rows.iter().any(is_intercept)) {
            text += &format!("; the intercept is the baseline {}", ratio.baseline());
        }
        Some(text + ".")
    }

    /// Of the factors that are listed. Only where the models disagree are they named.
    fn baselines(&self) -> Vec<String> {
        let by_model: Vec<Vec<(&str, String)>> = (0..self.models.len())
            .map(|model| self.baselines_of(model))
            .collect();
        let mut distinct: Vec<&(&str, String)> = Vec::new();
        for baseline in by_model.iter().flatten() {
            if !distinct.contains(&baseline) {
                distinct.push(baseline);
            }
        }
        let factors: HashSet<&str> = distinct.iter().map(|(factor, _)| *factor).collect();
        let sentence = |baselines: Vec<&(&str, String)>| {
            let plural = if baselines.len() > 1 { "s" } else { "" };
            let texts = listed(baselines.iter().map(|(_, text)| text));
            Vec::from_iter((!baselines.is_empty()).then(|| format!("Baseline{plural}: {texts}.")))
        };
        if factors.len() == distinct.len() {
            return sentence(distinct);
        }
        let sentences = by_model.iter().map(|own| sentence(own.iter().collect()));
        self.attributed(sentences.collect())
    }

    /// Each factor's name, and its baseline in words.
    fn baselines_of(&self, model: usize) -> Vec<(&str, String)> {
        let rows = self.rows.iter().filter(|it| it.estimates[model].is_some());
        let parts = rows.flat_map(|row| &row.parts);
        let shown: HashSet<&str> = parts.map(|part| part.variable.label.as_str()).collect();
        let recipe = self.models[model].recipe();
        let parts = recipe.slot_parts().into_iter().flatten();
        let contrasted: HashSet<usize> = parts
            .filter_map(|part| part.is_contrast.then_some(part.variable))
            .collect();
        let mut baselines = Vec::new();
        for (index, variable) in recipe.formula.variables.iter().enumerate() {
            let name = variable.label.as_str();
            let Some(levels) = recipe.levels(index).filter(|_| shown.contains(name)) else {
                continue;
            };
            let label = self.labels.of_variable(variable);
            let level = &levels.names[levels.baseline];
            let text = if !contrasted.contains(&index) {
                format!("none for {label}")
            } else if levels.sum_to_zero {
                format!("{label} sums to zero with {level}")
            } else {
                format!("{label} = {level}")
            };
            baselines.push((name, text));
        }
        baselines
    }

    /// What to know before reading a model's column.
    fn cautions(&self, model: usize, context: &Context) -> Result<Vec<String>> {
        let fit = self.models[model];
        let mut notes = Vec::new();
        if fit.coefficients().is_none() {
            let formula = &fit.formula().text;
            notes.push(format!("The model of {formula} has no coefficients."));
        }
        if measures::field(fit, "converged", context)? == 0.0 && !fit.predictor.is_separated() {
            notes.push("The fit did not converge.".into());
        }
        notes.extend(self.missing_figures(model));
        notes.extend(self.missing_tests(model));
        let errors = fit.covariance().and_then(|it| it.vcov().description());
        notes.extend(errors.map(|errors| format!("Standard errors {errors}.")));
        notes.extend(fit.selection_caveat());
        notes.extend(weakness_caveat(fit, context)?);
        if fit.formula().parts.instruments.is_some() {
            notes
                .push("With instruments, R² does not judge the model, and can be negative.".into());
        }
        if fit.is_mixed() && fit.has_rows() {
            notes.push(
                "Training R² includes each group's own fitted effects. With folds=, compare scores \
                 new groups."
                    .into(),
            );
        }
        if self.measures.is_uncentred[model] {
            notes.push("With no intercept, R² is measured about zero, not about the mean.".into());
        }
        if fit.any_sample().is_err() && !measures::has_own_r2(fit, context) {
            notes.push("The model file holds no training R².".into());
        }
        Ok(notes)
    }

    fn missing_figures(&self, model: usize) -> Vec<String> {
        let cause = |row: &TermRow| row.estimates[model]?.quantity.obstacle;
        let mut by_cause: BTreeMap<NotEstimable, Vec<String>> = BTreeMap::new();
        for row in &self.rows {
            if let Some(cause) = cause(row) {
                by_cause.entry(cause).or_default().push(row.label.into());
            }
        }
        for (term, _) in &self.folded {
            let mut causes: Vec<NotEstimable> = term.rows.iter().filter_map(cause).collect();
            causes.sort();
            for run in causes.chunk_by(|a, b| a == b) {
                let count = counted(run.len(), "coefficient");
                let label = format!("{count} of {}", self.labels.of_term(term));
                by_cause.entry(run[0]).or_default().push(label);
            }
        }
        let note = |(cause, labels): (NotEstimable, Vec<String>)| {
            let each = if labels.len() > 1 { "for each, " } else { "" };
            let labels = listed(labels);
            match cause {
                NotEstimable::Aliased => format!("Left out as collinear: {labels}."),
                NotEstimable::Separated => {
                    format!("No finite estimate, because of separation: {labels}.")
                }
                _ => format!("No standard error for {labels}: {each}{}.", cause.reason()),
            }
        };
        by_cause.into_iter().map(note).collect()
    }

    /// Of folded terms, where no note on their coefficients gives the cause.
    fn missing_tests(&self, model: usize) -> Vec<String> {
        let note = |(term, tests): &(&TermGroup, &[Option<FoldedTerm>])| {
            let cause = tests[model].as_ref()?.test?.obstacle?;
            let label = self.labels.of_term(term);
            (cause.is_of_joint_tests())
                .then(|| format!("No joint test of {label}: {}.", cause.reason()))
        };
        self.folded.iter().filter_map(note).collect()
    }

    fn on_measures(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if self.measures.has(PSEUDO_R2) {
            notes.push("Pseudo-R² is 1 − deviance / null deviance.".into());
        }
        if let Some(reason) = &self.measures.mismatch {
            let withheld = self.measures.rows.iter().filter(|row| row.is_withheld());
            let labels: Vec<&str> = withheld.map(|row| row.measure.label).collect();
            let mut note = format!("The models {reason}, so their fits cannot be compared");
            if !labels.is_empty() {
                note += &format!("; left out for that reason: {}", listed(labels));
            }
            notes.push(note + ".");
        } else if let Some(note) = self.measures.unlike_criteria {
            notes.push(note.into());
        } else if self.measures.rows.iter().any(|row| row.is_withheld()) {
            notes
                .push("Deviances of different families or thetas do not compare; AIC does.".into());
        }
        if self
            .models
            .iter()
            .any(|it| it.spec.errors == StandardErrors::Quasi)
        {
            notes.push("A model with se=quasi has no AIC or BIC.".into());
        }
        notes
    }

    fn advice(&self) -> impl Iterator<Item = String> {
        let remedy = self.measures.mismatch.as_ref().and_then(|_| self.remedy());
        let lacks_coefficients = self.models.iter().any(|it| it.coefficients().is_none());
        let ranking = "With folds=10, compare ranks models of any kind by their errors.";
        let unfolding = "A factor that keep= names is listed in full.";
        let advice = [
            remedy.or(lacks_coefficients.then_some(ranking)),
            (!self.folded.is_empty()).then_some(unfolding),
        ];
        advice.into_iter().flatten().map(str::to_owned)
    }

    /// `None` for models of different things, which nothing ranks.
    fn remedy(&self) -> Option<&'static str> {
        let first = self.models[0];
        if self.models.iter().any(|it| outcome(it) != outcome(first)) {
            return None;
        }
        Some(if self.models.iter().any(|it| freq(it) != freq(first)) {
            "They differ in freq=; given the same, compare ranks them with folds=."
        } else if self.models.iter().all(|model| model.has_rows()) {
            "With folds= or test=, compare ranks them on common rows."
        } else if self.models.iter().all(|model| model.any_sample().is_ok()) {
            "With test=, compare ranks them on common rows."
        } else {
            "With data=, compare fits them again on one table."
        })
    }
}

fn freq(model: &Fit) -> Option<&str> {
    model.spec.roles.freq.as_ref().map(|it| it.typed.as_str())
}

/// The columns that the response is made from.
fn outcome(model: &Fit) -> Vec<Option<&str>> {
    let columns = model.formula().response.iter().flat_map(|it| it.columns());
    columns.map(|column| column.column_name()).collect()
}
