//! The numbers in any value, each with a label by which it is found again in a draw.

use crate::analysis::overview::Association;
use crate::error::Result;
use crate::model::Value;
use crate::table::groups::Groups;
use crate::table::{Kind, Table, Vector};
use foldhash::HashMap;

/// Results that agree to this share of their size are the same but for the order of their sums.
const SAME_RESULT: f64 = 1e-8;

#[derive(Default)]
pub struct Numbers {
    pub labels: Vec<String>,
    pub values: Vec<f64>,
    /// The length of the list or the table that they are from.
    pub row_count: usize,
    /// Whether only their positions tell them apart.
    are_unlabelled: bool,
    /// Whether each is of a model's term.
    pub are_of_terms: bool,
}

impl Numbers {
    /// `name` is what a value with no labels of its own is called.
    pub fn of(value: &Value, name: &str) -> Result<Self> {
        let numbers = match (value.source::<Association>(), value.plain()) {
            (Some(association), _) => Self::of_pairs(association),
            (_, Value::Vector(vector)) if is_numeric(vector) => Self::of_list(vector, name),
            (_, Value::Record(fields)) => Self::of_record(fields, name),
            (_, Value::Table(table)) => Self::of_table(table, name)?,
            _ => Self::default(),
        };
        if numbers.values.is_empty() {
            refuse!("the bootstrap needs a model or numbers, but got {}", value.description();
                "give a model, or an expression such as median(x) or effects(m)");
        }
        Ok(numbers)
    }

    fn push(&mut self, label: String, value: f64) {
        self.labels.push(label);
        self.values.push(value);
    }

    fn of_list(list: &Vector, name: &str) -> Self {
        let labels = match list.len() {
            1 => vec![name.to_owned()],
            length => (1..=length).map(|place| format!("[{place}]")).collect(),
        };
        Self {
            labels,
            values: list.values().to_vec(),
            row_count: list.len(),
            are_unlabelled: true,
            are_of_terms: false,
        }
    }

    /// Its `estimate`, or else each of its single numbers.
    fn of_record(fields: &[(String, Value)], name: &str) -> Self {
        let mut numbers = Self::default();
        for (field, value) in fields {
            match value.plain() {
                Value::Vector(value) if value.len() == 1 && is_numeric(value) => {
                    if field == "estimate" {
                        return Self::of_list(value, name);
                    }
                    numbers.push(field.clone(), value.values()[0]);
                }
                _ => {}
            }
        }
        numbers
    }

    /// Each pair once. A column's correlation with itself says nothing.
    fn of_pairs(association: &Association) -> Self {
        let mut numbers = Self::default();
        let names = &association.names;
        for a in 0..names.len() {
            for b in a + usize::from(association.is_correlation)..names.len() {
                let label = format!("{}, {}", names[a], names[b]);
                numbers.push(label, association.values[(a, b)]);
            }
        }
        numbers
    }

    /// Its column `estimate`, or else all the numbers after the columns that name its rows.
    fn of_table(table: &Table, name: &str) -> Result<Self> {
        let estimate = table.names().position(|column| column == "estimate");
        let key_count = match estimate {
            Some(index) => index,
            None => key_count(table)?,
        };
        let end = estimate.map_or(table.width(), |index| index + 1);
        let mut figures: Vec<_> = table.columns().take(end).collect();
        let keys: Vec<_> = figures.drain(..key_count).collect();
        figures.retain(|(_, column)| is_numeric(column));

        let mut numbers = Self {
            row_count: table.height(),
            are_unlabelled: keys.is_empty(),
            are_of_terms: estimate.is_some() && table.has("term"),
            ..Self::default()
        };
        for row in 0..table.height() {
            let row_label = row_label(&keys, row, table.height());
            for (heading, column) in &figures {
                let label = match (&row_label, estimate) {
                    (Some(label), Some(_)) => label.clone(),
                    (Some(label), None) => format!("{label}: {heading}"),
                    (None, Some(_)) => name.to_owned(),
                    (None, None) => (*heading).to_owned(),
                };
                numbers.push(label, column.values()[row]);
            }
        }
        Ok(numbers)
    }

    /// A draw's values in the order of these. Those that it lacks are `absent`.
    pub fn counterparts_in(&self, draw: Numbers, absent: f64) -> Result<Vec<f64>> {
        if draw.labels == self.labels {
            return Ok(draw.values);
        }
        if self.are_unlabelled {
            refuse!("it gave {} numbers in place of {}, with no labels to match them by",
                draw.values.len(), self.values.len();
                "give a table with a column of labels, and then a column estimate");
        }
        let by_label: HashMap<String, f64> = draw.labels.into_iter().zip(draw.values).collect();
        let value_of = |label: &String| by_label.get(label).copied().unwrap_or(absent);
        Ok(self.labels.iter().map(value_of).collect())
    }

    pub fn agree_with(&self, other: &Numbers) -> bool {
        let agree = |(a, b): (&f64, &f64)| {
            a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= SAME_RESULT * a.abs()
        };
        self.labels == other.labels && self.values.iter().zip(&other.values).all(agree)
    }
}

fn is_numeric(vector: &Vector) -> bool {
    !vector.is_text() && vector.kind != Kind::Date
}

/// How many of the first columns name the rows: the fewest that tell them apart, and any text that
/// follows those. None if they do not.
fn key_count(table: &Table) -> Result<usize> {
    let columns: Vec<Vector> = table.columns().map(|(_, column)| column).collect();
    for count in 0..columns.len() {
        let tell_apart = Groups::new(&columns[..count], table.height())?.count() >= table.height();
        if tell_apart && is_numeric(&columns[count]) {
            return Ok(count);
        }
    }
    Ok(0)
}

/// "smoke, age = 30". The only row of a table with no keys has none.
fn row_label(keys: &[(&str, Vector)], row: usize, height: usize) -> Option<String> {
    if keys.is_empty() {
        return (height > 1).then(|| format!("[{}]", row + 1));
    }
    let mut parts = Vec::new();
    for (heading, column) in keys {
        let cell = column.label(row).unwrap_or_else(|| "NA".into());
        parts.push(if column.is_text() {
            cell
        } else {
            format!("{heading} = {cell}")
        });
    }
    Some(parts.join(", "))
}
