//! The variables of Stata and SPSS, with their value labels, as a table's columns.

use super::options::Options;
use super::stored::apply_options;
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::{Table, unique_names};
use crate::table::text::tidied;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::{counted, listed};
use foldhash::HashMap;

/// What a variable's values stand for.
pub enum Meaning {
    Number,
    /// Positions in this list.
    Text(Vec<String>),
    /// Days since 1970.
    Date,
    /// The first day of a week, month, quarter or half-year.
    Period,
    DateTime,
    /// A length of time or a time of day, in days.
    Duration,
}

pub struct Variable {
    pub name: String,
    pub meaning: Meaning,
    /// NaN where missing.
    pub values: Vec<f64>,
    /// Values with their labels, but for the values that are declared missing.
    pub labels: Vec<(f64, String)>,
    /// How many values were missing by a code of their own.
    pub declared_missing: usize,
}

impl Variable {
    /// Everything that was decoded from the file's bytes.
    pub fn texts_mut(&mut self) -> Vec<&mut String> {
        let mut texts = vec![&mut self.name];
        texts.extend(self.labels.iter_mut().map(|(_, label)| label));
        if let Meaning::Text(values) = &mut self.meaning {
            texts.extend(values);
        }
        texts
    }
}

/// The variables that each note is about.
#[derive(Default)]
struct Receipt {
    labelled: Vec<String>,
    partly_labelled: Vec<String>,
    periods: Vec<String>,
    durations: Vec<String>,
    with_declared_missing: Vec<String>,
    declared_missing: usize,
}

pub fn into_table(
    variables: Vec<Variable>,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let height = variables.first().map_or(0, |first| first.values.len());
    let names: Vec<String> = variables.iter().map(|it| it.name.clone()).collect();
    let mut receipt = Receipt::default();
    let mut columns = Vec::new();
    for (name, variable) in unique_names(&names).into_iter().zip(variables) {
        context.checkpoint()?;
        columns.push((name, into_column(variable, options, &mut receipt)));
    }
    receipt.write(notes);
    apply_options(Table::with_height(height, columns)?, options, notes)
}

fn into_column(variable: Variable, options: &Options, receipt: &mut Receipt) -> Vector {
    let name = name_as_typed(&variable.name).to_string();
    if variable.declared_missing > 0 {
        receipt.declared_missing += variable.declared_missing;
        receipt.with_declared_missing.push(name.clone());
    }
    let mut labels = variable.labels;
    let codes = match variable.meaning {
        Meaning::Number => Vector::wholes_or_numbers(variable.values),
        Meaning::Text(texts) => into_text(&texts, variable.values, &mut labels),
        Meaning::Date => return Vector::new(Kind::Date, variable.values),
        Meaning::DateTime => return Vector::date_times(variable.values),
        Meaning::Period => {
            receipt.periods.push(name);
            return Vector::new(Kind::Date, variable.values);
        }
        Meaning::Duration => {
            receipt.durations.push(name);
            return Vector::numbers(variable.values);
        }
    };
    if options.labels == Some(false) {
        return codes;
    }
    let labels = usable(labels, &codes, options);
    if labels.is_empty() {
        return codes;
    }
    let mut unlabelled = codes.distinct();
    unlabelled.retain(|&code| position(&labels, code).is_none());
    let is_missing = |&code: &f64| is_marked(code, &codes, options);
    if options.labels.is_none() && !unlabelled.iter().all(is_missing) {
        receipt.partly_labelled.push(name);
        return codes;
    }
    receipt.labelled.push(name);
    into_categories(&codes, labels, &unlabelled)
}

/// The labels' codes are renumbered with the values.
fn into_text(texts: &[String], positions: Vec<f64>, labels: &mut [(f64, String)]) -> Vector {
    let seen = texts.iter().map(|text| tidied(text));
    let by_position = Vector::optional_texts(seen.map(|it| (!it.is_empty()).then_some(it)));
    for (code, _) in labels {
        *code = by_position.values()[*code as usize];
    }
    Vector::numbers(positions).look_up(&by_position)
}

/// Whether `na=` names this code.
fn is_marked(code: f64, codes: &Vector, options: &Options) -> bool {
    let is_declared = |spelling: String| options.declares_missing(&spelling);
    options.missing.is_some() && codes.spell(code).is_some_and(is_declared)
}

/// In the order of their codes. A code that `na=` names loses its label, so that it is still found.
fn usable(labels: Vec<(f64, String)>, codes: &Vector, options: &Options) -> Vec<(f64, String)> {
    let mut usable = Vec::new();
    for (code, label) in labels {
        let label = tidied(&label);
        if !code.is_nan() && !label.is_empty() && !is_marked(code, codes, options) {
            usable.push((code, label.into_owned()));
        }
    }
    usable.sort_by(|a, b| a.0.total_cmp(&b.0));
    usable.dedup_by_key(|(code, _)| *code);
    usable
}

fn position(labels: &[(f64, String)], code: f64) -> Option<usize> {
    let position = labels.partition_point(|(other, _)| *other < code);
    (labels.get(position)?.0 == code).then_some(position)
}

/// A value without a label stands for itself, and codes that share one are told apart by the code.
fn into_categories(codes: &Vector, mut labels: Vec<(f64, String)>, unlabelled: &[f64]) -> Vector {
    let spell = |code: f64| codes.spell(code).unwrap_or_default();
    labels.extend(unlabelled.iter().map(|&code| (code, spell(code))));
    labels.sort_by(|a, b| a.0.total_cmp(&b.0));

    let mut uses: HashMap<&str, usize> = HashMap::default();
    for (_, label) in &labels {
        *uses.entry(label).or_default() += 1;
    }
    let mut levels = Vec::new();
    for (code, label) in &labels {
        levels.push(match uses[label.as_str()] {
            1 => label.clone(),
            _ => format!("{label} ({})", spell(*code)),
        });
    }
    let level_of = |code| position(&labels, code).map_or(f64::NAN, |level| level as f64);
    Vector::categories(unique_names(&levels).into(), codes.map_present(level_of))
}

impl Receipt {
    fn write(&self, notes: &mut Vec<String>) {
        if !self.labelled.is_empty() {
            let names = listed(&self.labelled);
            notes.push(format!(
                "value labels made categories of {names} (labels=false keeps the codes)"
            ));
        }
        if !self.partly_labelled.is_empty() {
            let names = listed(&self.partly_labelled);
            notes.push(format!(
                "kept the codes of {names}, where only some values have labels \
                 (labels=true makes categories)"
            ));
        }
        if self.declared_missing > 0 {
            let count = counted(self.declared_missing, "value");
            let names = listed(&self.with_declared_missing);
            notes.push(format!("the file declares {count} missing, in {names}"));
        }
        if !self.periods.is_empty() {
            let names = listed(&self.periods);
            notes.push(format!("periods in {names} are dated by their first day"));
        }
        if !self.durations.is_empty() {
            let names = listed(&self.durations);
            notes.push(format!("times in {names} are numbers of days"));
        }
    }
}
