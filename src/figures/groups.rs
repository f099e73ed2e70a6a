//! A figure's rows, divided by the values of a key.

use super::labels::MOST_CATEGORIES;
use crate::error::Result;
use crate::table::Vector;
use crate::table::groups::Groups;

/// More colours could not be told apart.
const MOST_GROUPS: usize = 12;

/// A label and a value for each row.
pub type Series = (String, Vector);

pub struct Group {
    /// The key's value: "Yes".
    pub level: String,
    /// In full, for a legend or a title: "Student = Yes".
    pub name: String,
    /// In ascending order.
    pub rows: Vec<u32>,
}

impl Group {
    pub fn contains(&self, row: u32) -> bool {
        self.rows.binary_search(&row).is_ok()
    }
}

/// The groups that stand along an axis.
pub fn categories(key: &Series) -> Result<Vec<Group>> {
    groups_of(key, MOST_CATEGORIES)
}

/// The groups of `by`, or one nameless group of all rows.
pub fn groups_or_all(by: Option<&Series>, height: usize) -> Result<Vec<Group>> {
    match by {
        Some(by) => groups_of(by, MOST_GROUPS),
        None => Ok(vec![Group {
            level: String::new(),
            name: String::new(),
            rows: (0..height as u32).collect(),
        }]),
    }
}

/// Without the rows where the key is missing.
fn groups_of((label, key): &Series, most: usize) -> Result<Vec<Group>> {
    let grouping = Groups::new(std::slice::from_ref(key), key.len())?;
    if grouping.count() > most {
        refuse!("{label} has {} values, and a figure can show {most}", grouping.count();
            "merge them with lump({label}) or cut({label}, 4)");
    }
    let mut groups = Vec::new();
    for (&first, rows) in grouping.first_rows.iter().zip(grouping.members()) {
        if let Some(level) = key.label(first as usize) {
            let name = format!("{label} = {level}");
            groups.push(Group { level, name, rows });
        }
    }
    Ok(groups)
}

pub fn finite_at(values: &Vector, rows: &[u32]) -> Vec<f64> {
    rows.iter()
        .map(|&row| values.values()[row as usize])
        .filter(|value| value.is_finite())
        .collect()
}
