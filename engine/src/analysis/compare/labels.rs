//! The words that stand for variables, terms and coefficients in a table.

use super::selection::{Choice, Vocabulary, spelling};
use super::terms::{Factor, TermGroup, TermRow};
use crate::error::Result;
use crate::formula::Variable;
use crate::model::Fit;

/// Each name, with its label.
#[derive(Default)]
pub struct Labels(pub Vec<(Choice, String)>);

impl Labels {
    /// Refuses a label for something that none of the models has.
    pub(super) fn require_known(&self, models: &[&Fit], vocabulary: &Vocabulary) -> Result<()> {
        let mut names = Vec::new();
        for variable in models.iter().flat_map(|model| variables_of(model)) {
            names.push(variable.label.as_str());
            names.extend(variable.columns().iter().filter_map(|it| it.column_name()));
        }
        for (name, _) in &self.0 {
            let is_variable = names.iter().any(|it| spelling(it) == spelling(&name.text));
            if !is_variable && !vocabulary.has(&name.text) {
                return Err(vocabulary.unknown(name, &names));
            }
        }
        Ok(())
    }

    fn get(&self, name: &str) -> Option<String> {
        let exact = self.0.iter().find(|(key, _)| key.text == name);
        let is_alike = |(key, _): &&(Choice, String)| spelling(&key.text) == spelling(name);
        let entry = exact.or_else(|| self.0.iter().find(is_alike));
        entry.map(|(_, label)| label.clone())
    }

    /// Its own label, or else its text with the labels of its columns: `log(Annual income)`.
    pub(super) fn of_variable(&self, variable: &Variable) -> String {
        if let Some(label) = self.get(&variable.label) {
            return label;
        }
        let columns = variable.columns();
        let names: Vec<&str> = columns.iter().filter_map(|it| it.column_name()).collect();
        if let [name] = names[..]
            && variable.label.starts_with("factor(")
            && let Some(label) = self.get(name)
        {
            return label;
        }
        let mut text = String::new();
        for word in words_of(&variable.label) {
            let name = word.trim_matches('`');
            let label = names.contains(&name).then(|| self.get(name)).flatten();
            text += label.as_deref().unwrap_or(word);
        }
        text
    }

    pub(super) fn of_term(&self, term: &TermGroup) -> String {
        let parts = term
            .variables
            .iter()
            .map(|it| (it.label.clone(), self.of_variable(it)));
        self.get(&term.label)
            .or_else(|| product(parts.collect()))
            .unwrap_or_else(|| term.label.clone())
    }

    pub(super) fn of_coefficient(&self, term: &TermGroup, row: &TermRow) -> String {
        if let Some(label) = self.get(row.label) {
            return label;
        }
        if term.variables.len() > 1
            && let Some(label) = self.get(&term.label)
        {
            if term.rows.len() == 1 {
                return label;
            }
            let columns = row.parts.iter().filter_map(|part| part.column.as_deref());
            return format!("{label}: {}", columns.collect::<Vec<_>>().join(", "));
        }
        let parts = row.parts.iter().map(|it| (it.label(), self.of_factor(it)));
        product(parts.collect()).unwrap_or_else(|| row.label.to_owned())
    }

    fn of_factor(&self, factor: &Factor) -> String {
        if let Some(label) = self.get(&factor.label()) {
            return label;
        }
        let label = self.of_variable(factor.variable);
        match factor.column.as_deref() {
            _ if label == factor.variable.label => factor.label(),
            None | Some("true") => label,
            Some(level) if factor.is_categorical => format!("{label}: {level}"),
            Some(column) => format!("{label} [{column}]"),
        }
    }
}

/// Of names and their labels; `None` if no label differs from its name.
fn product(parts: Vec<(String, String)>) -> Option<String> {
    let is_labelled = parts.iter().any(|(name, label)| name != label);
    let labels: Vec<String> = parts.into_iter().map(|(_, label)| label).collect();
    is_labelled.then(|| labels.join(" × "))
}

/// The text in pieces, of which each name is one, with its backticks if it has them.
fn words_of(mut text: &str) -> Vec<&str> {
    let is_in_name = |character: char| character.is_alphanumeric() || "_.".contains(character);
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        let end = match first {
            '`' => text[1..].find('`').map(|at| at + 2),
            _ if is_in_name(first) => text.find(|it| !is_in_name(it)),
            _ => Some(first.len_utf8()),
        };
        let (word, rest) = text.split_at(end.unwrap_or(text.len()));
        words.push(word);
        text = rest;
    }
    words
}

fn variables_of(model: &Fit) -> impl Iterator<Item = &Variable> {
    let roles = &model.spec.roles;
    let variables = model.formula().all_variables();
    variables
        .chain(roles.weight_variables())
        .chain(&roles.freq)
        .chain(&roles.trials)
        .chain(roles.clusters())
}
