//! A figure's rows, divided into panels by `facet=` and into colours by `by=`.

use super::labels::{MOST_CATEGORIES, MOST_PANELS};
use crate::error::Result;
use crate::report::figure::{Figure, Ink, Mark, Panel};
use crate::table::Vector;
use crate::table::groups::Groups;
use crate::words::{alternatives, counted};

/// More colours could not be told apart.
pub const MOST_GROUPS: usize = 12;
/// More panels to a row would be too narrow.
pub const MOST_ACROSS: usize = 4;

/// A label and a value for each row.
pub type Series = (String, Vector);

#[derive(Clone)]
pub struct Group {
    /// The key's value: "Yes".
    pub level: String,
    /// In full, for a legend or a title: "Student = Yes".
    pub name: String,
    /// In ascending order.
    pub rows: Vec<u32>,
}

impl Group {
    /// Those of its rows that are among these ascending ones.
    pub fn among(&self, rows: &[u32]) -> Self {
        Self {
            level: self.level.clone(),
            name: self.name.clone(),
            rows: common(&self.rows, rows),
        }
    }
}

/// The rows that two ascending lists share, in a time that goes with the shorter.
pub fn common(first: &[u32], second: &[u32]) -> Vec<u32> {
    if second.len() < first.len() {
        return common(second, first);
    }
    let is_shared = |row: &u32| second.binary_search(row).is_ok();
    first.iter().copied().filter(is_shared).collect()
}

/// What divides a table's rows, and what each counts for.
#[derive(Default)]
pub struct Keys {
    pub by: Option<Series>,
    pub facet: Option<Series>,
    pub frequencies: Option<Series>,
}

/// The rows of one panel.
pub struct Facet<'a> {
    /// Empty where there is no `facet=`.
    pub name: String,
    /// Every facet has every group, so that the colours agree; one may have no rows.
    pub groups: Vec<Group>,
    frequencies: Option<&'a [f64]>,
}

/// Finite values, each with its frequency if there are any.
pub struct Counted {
    pub values: Vec<f64>,
    pub counts: Option<Vec<f64>>,
}

impl Counted {
    pub fn total(&self) -> f64 {
        let counts = self.counts.as_ref();
        counts.map_or(self.values.len() as f64, |counts| counts.iter().sum())
    }

    /// Each value with its count.
    pub fn pairs(&self) -> impl Iterator<Item = (f64, f64)> {
        let count = |at: usize| self.counts.as_ref().map_or(1.0, |counts| counts[at]);
        (0..self.values.len()).map(move |at| (self.values[at], count(at)))
    }
}

impl Facet<'_> {
    pub fn counted(&self, values: &Vector, rows: &[u32]) -> Counted {
        let is_finite = |row: &&u32| values.values()[**row as usize].is_finite();
        let pick = |all: &[f64]| -> Vec<f64> {
            let kept = rows.iter().filter(is_finite);
            kept.map(|&row| all[row as usize]).collect()
        };
        Counted {
            values: pick(values.values()),
            counts: self.frequencies.map(pick),
        }
    }

    pub fn frequencies(&self) -> Option<&[f64]> {
        self.frequencies
    }
}

impl Keys {
    pub fn facets(&self, height: usize) -> Result<Vec<Facet<'_>>> {
        self.facets_of_at_most(height, MOST_GROUPS)
    }

    /// With up to `most` groups in each.
    pub fn facets_of_at_most(&self, height: usize, most: usize) -> Result<Vec<Facet<'_>>> {
        let frequencies = self.frequencies.as_ref().map(|(_, it)| it.values());
        let groups = groups_or_all(self.by.as_ref(), height, most)?;
        let mut facets = Vec::new();
        for mut facet in groups_or_all(self.facet.as_ref(), height, MOST_PANELS)? {
            if let Some(frequencies) = frequencies {
                facet.rows.retain(|&row| frequencies[row as usize] > 0.0);
            }
            facets.push(Facet {
                groups: groups.iter().map(|it| it.among(&facet.rows)).collect(),
                name: facet.name,
                frequencies,
            });
        }
        Ok(facets)
    }

    /// Says how many rows are not drawn for a missing key, or a missing value in these columns.
    pub fn missing_note(&self, columns: &[&Series]) -> Option<String> {
        let keys = [&self.by, &self.facet, &self.frequencies];
        let mut all: Vec<&Series> = columns.to_vec();
        all.extend(keys.into_iter().flatten());
        all.retain(|(_, values)| values.missing_count() > 0);
        all.dedup_by_key(|(label, _)| label);
        let is_missing = |row: &usize| all.iter().any(|(_, it)| it.values()[*row].is_nan());
        let count = (0..all.first()?.1.len()).filter(is_missing).count();
        let names = alternatives(all.iter().map(|(label, _)| label));
        let rows = counted(count, "row");
        Some(format!("Leaves out {rows} where {names} is missing."))
    }
}

/// Each set has a panel for each facet, and these share their axes.
pub fn facetted(title: String, mut sets: Vec<Vec<Panel>>) -> Figure {
    let facets = sets.first().map_or(0, Vec::len);
    if sets.len() == 1 && facets > 1 {
        return Figure::new(title, sets.remove(0)).sharing_x().sharing_y();
    }
    if facets > 1 {
        sets.iter_mut().for_each(|set| give_one_range(set));
    }
    Figure {
        columns: (2..=MOST_ACROSS).contains(&facets).then_some(facets),
        ..Figure::new(title, sets.concat())
    }
}

/// By a line that has no point with both coordinates, and so is not drawn.
fn give_one_range(panels: &mut [Panel]) {
    let mut reach = Vec::new();
    for [x, y] in panels.iter().map(Panel::extent) {
        reach.extend([x.0, x.1].map(|x| (x, f64::NAN)));
        reach.extend([y.0, y.1].map(|y| (f64::NAN, y)));
    }
    for panel in panels {
        let unseen = Mark::Line(reach.clone());
        panel.layers.push(unseen.in_ink(Ink::Faint));
    }
}

/// The groups that stand along an axis.
pub fn categories(key: &Series) -> Result<Vec<Group>> {
    groups_of(key, MOST_CATEGORIES)
}

/// The groups of a key, or one nameless group of all rows.
pub fn groups_or_all(key: Option<&Series>, height: usize, most: usize) -> Result<Vec<Group>> {
    match key {
        Some(key) => groups_of(key, most),
        None => Ok(vec![Group {
            level: String::new(),
            name: String::new(),
            rows: (0..height as u32).collect(),
        }]),
    }
}

/// Without the rows where the key is missing.
pub fn groups_of((label, key): &Series, most: usize) -> Result<Vec<Group>> {
    let grouping = Groups::new(std::slice::from_ref(key), key.len())?;
    require_few_values(label, grouping.count(), most)?;
    let mut groups = Vec::new();
    for (&first, rows) in grouping.first_rows.iter().zip(grouping.members()) {
        if let Some(level) = key.label(first as usize) {
            let name = format!("{label} = {level}");
            groups.push(Group { level, name, rows });
        }
    }
    if groups.is_empty() {
        refuse!("{label} has no values to plot"; "`describe` shows what is missing");
    }
    Ok(groups)
}

pub fn require_few_values(label: &str, count: usize, most: usize) -> Result<()> {
    if count > most {
        refuse!("{label} has {count} values, and a figure can show {most}";
            "merge them with lump({label}) or cut({label}, 4)");
    }
    Ok(())
}
