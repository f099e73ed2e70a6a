//! The variables of Stata and SPSS, with their value labels, as a table's columns.

use super::naming;
use super::options::Options;
use super::remarks::{Remark, Remarks};
use crate::context::Context;
use crate::error::Result;
use crate::syntax::name_as_typed;
use crate::table::frame::{Table, unique_names};
use crate::table::text::tidied;
use crate::table::types::Kind;
use crate::table::vector::Vector;
use crate::words::{counted, listed, quoted};
use foldhash::HashMap;

/// A survey has few ways not to answer. More labelled codes are a scale.
const MOST_MISSING_CODES: usize = 5;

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

#[derive(Default)]
struct Receipt {
    remarks: Remarks,
    /// What the labels say in the first variable that keeps its codes.
    example: Option<String>,
}

pub fn into_table(
    variables: Vec<Variable>,
    options: &Options,
    notes: &mut Vec<String>,
    context: &Context,
) -> Result<Table> {
    let height = variables.first().map_or(0, |first| first.values.len());
    let names: Vec<String> = variables.iter().map(|it| it.name.clone()).collect();
    let names = naming::unique(&names, notes);
    notes.extend(declared_missing_note(&variables));
    let mut receipt = Receipt::default();
    let mut columns = Vec::new();
    for (name, variable) in names.iter().zip(variables) {
        context.checkpoint()?;
        columns.push((name, into_column(name, variable, options, &mut receipt)));
    }
    notes.extend(receipt.remarks.into_notes());
    notes.extend(receipt.example);
    Table::with_height(height, columns)
}

fn declared_missing_note(variables: &[Variable]) -> Option<String> {
    let count: usize = variables.iter().map(|it| it.declared_missing).sum();
    let affected = variables.iter().filter(|it| it.declared_missing > 0);
    let names = listed(affected.map(|it| name_as_typed(&it.name)));
    let values = counted(count, "value");
    (count > 0).then(|| format!("the file declares {values} missing, in {names}"))
}

fn into_column(name: &str, variable: Variable, options: &Options, receipt: &mut Receipt) -> Vector {
    let mut labels = variable.labels;
    let codes = match variable.meaning {
        Meaning::Number => Vector::wholes_or_numbers(variable.values),
        Meaning::Text(texts) => into_text(&texts, variable.values, &mut labels),
        Meaning::Date => return Vector::new(Kind::Date, variable.values),
        Meaning::DateTime => return Vector::date_times(variable.values),
        Meaning::Period => {
            let remark = Remark::phrase("periods dated by their first day");
            receipt.remarks.add(name, [remark]);
            return Vector::new(Kind::Date, variable.values);
        }
        Meaning::Duration => {
            receipt.remarks.add(name, [Remark::TimesAsDays]);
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
        let remark = Remark::phrase("partly labelled codes kept (labels=true makes categories)");
        receipt.remarks.add(name, [remark]);
        if receipt.example.is_none() {
            receipt.example = labelled_codes_note(name, &codes, &labels, &unlabelled);
        }
        return codes;
    }
    let remark = Remark::phrase("value labels as categories (labels=false keeps the codes)");
    receipt.remarks.add(name, [remark]);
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

/// Among ages or incomes, the few codes with labels often stand for a refusal.
fn labelled_codes_note(
    name: &str,
    codes: &Vector,
    labels: &[(f64, String)],
    unlabelled: &[f64],
) -> Option<String> {
    if codes.is_text() {
        return None;
    }
    let mut labelled = codes.distinct();
    labelled.retain(|&code| position(labels, code).is_some());
    // The ends of a scale lie next to its other points.
    let has_neighbour = |code: &f64| unlabelled.iter().any(|it| (it - code).abs() == 1.0);
    if !(1..=MOST_MISSING_CODES).contains(&labelled.len()) || labelled.iter().any(has_neighbour) {
        return None;
    }
    let mut marks = Vec::new();
    let mut meanings = Vec::new();
    for (code, label) in labels.iter().filter(|(code, _)| labelled.contains(code)) {
        marks.push(code.to_string());
        meanings.push(format!("{code} is {}", quoted(label)));
    }
    Some(format!(
        "in {}, {}; for codes that mean missing, load with na=[{}]",
        name_as_typed(name),
        listed(meanings),
        marks.join(", ")
    ))
}
