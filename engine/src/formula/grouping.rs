//! Rows in groups, of which there may be millions: `id`, or `educ:year`.

use super::ranks::Ranks;
use super::transforms::Shape;
use super::variable::Variable;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::table::{Kind, Rows, Table, Vector};
use foldhash::HashMap;
use std::cmp::Ordering;
use std::sync::Arc;

#[derive(Clone)]
pub struct Grouping {
    pub label: String,
    pub keys: Vec<Variable>,
}

/// The groups that some rows had, in the order of their keys.
pub struct GroupLevels {
    /// With what its keys learnt fixed in them.
    pub grouping: Grouping,
    /// For each key, its value in each level.
    pub values: Vec<Vector>,
}

/// Each row's level. Every level has a row.
#[derive(Clone)]
pub struct Grouped {
    pub codes: Arc<Vec<u32>>,
    pub levels: Arc<GroupLevels>,
}

impl Grouping {
    pub fn new(keys: Vec<Variable>) -> Self {
        let labels: Vec<&str> = keys.iter().map(|key| &key.label[..]).collect();
        Self {
            label: labels.join(":"),
            keys,
        }
    }

    pub fn typed(&self) -> String {
        let texts: Vec<&str> = self.keys.iter().map(|key| &key.typed[..]).collect();
        texts.join(":")
    }

    /// `a:b` is `b:a`.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_shared = |key: &Variable| other.keys.iter().any(|it| it.typed == key.typed);
        self.keys.len() == other.keys.len() && self.keys.iter().all(is_shared)
    }

    /// Whether the table has the columns that say which group a row is in.
    pub fn applies_to(&self, table: &Table) -> bool {
        let mut columns = self.keys.iter().flat_map(Variable::columns);
        columns.all(|column| column.attach(table).is_ok())
    }

    /// `rows` must be complete.
    pub fn learn(&self, rows: &Rows) -> Result<Grouped> {
        let keys = self.keys.iter().map(|key| key.learn(rows));
        let grouped = Self::new(keys.collect::<Result<_>>()?).group(rows)?;
        for (key, values) in self.keys.iter().zip(&grouped.levels.values) {
            self.require_labels(key, values)?;
        }
        Ok(grouped)
    }

    fn group(&self, rows: &Rows) -> Result<Grouped> {
        let columns = self.keys.iter().map(|key| key.node().per_row(rows));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        let by_key = columns
            .iter()
            .map(|column| Ranks::of_values(column.values()));
        let ranks = by_key.reduce(Ranks::then).expect("a grouping has a key");
        let firsts = Picks::List(&ranks.firsts);
        let levels = GroupLevels {
            grouping: self.clone(),
            values: columns.iter().map(|column| column.pick(&firsts)).collect(),
        };
        Ok(Grouped {
            codes: Arc::new(ranks.codes),
            levels: Arc::new(levels),
        })
    }

    /// Fractions are measurements, which would make nearly every row a group of its own.
    fn require_labels(&self, key: &Variable, values: &Vector) -> Result<()> {
        let is_number = values.kind == Kind::Number && matches!(key.shape, Shape::Plain);
        let fraction = values.values().iter().find(|value| value.fract() != 0.0);
        let Some(fraction) = fraction.filter(|_| is_number) else {
            return Ok(());
        };
        let name = &key.typed;
        let slope = match self.keys.iter().find(|other| other.typed != *name) {
            Some(group) => format!("for a slope in each group, write {name}:C({})", group.typed),
            None => format!("for a slope, write {name}"),
        };
        let example = values.spell(*fraction).unwrap_or_default();
        let error = error!("after a | come groups, and {name} is a quantity, such as {example}";
            "{slope} before the |; if each value is a group, write C({name})");
        Err(error.at(&key.span))
    }
}

impl Grouped {
    pub fn count(&self) -> usize {
        self.levels.count()
    }

    /// The rows at these positions, with only the levels that they have.
    pub fn subset(&self, positions: &[u32]) -> Self {
        let code_at = |position: u32| self.codes[position as usize];
        let codes = positions.iter().map(|&position| code_at(position).into());
        let ranks = Ranks::of_keys(codes, self.count() as u64);
        let firsts = ranks.firsts.iter();
        let kept: Vec<u32> = firsts.map(|&at| code_at(positions[at as usize])).collect();
        let values = self.levels.values.iter();
        let levels = GroupLevels {
            grouping: self.levels.grouping.clone(),
            values: values.map(|it| it.pick(&Picks::List(&kept))).collect(),
        };
        Self {
            codes: Arc::new(ranks.codes),
            levels: Arc::new(levels),
        }
    }
}

impl GroupLevels {
    pub fn count(&self) -> usize {
        self.values[0].len()
    }

    /// Its keys' values, joined by colons.
    pub fn label(&self, level: usize) -> String {
        let labels = self.values.iter().filter_map(|key| key.label(level));
        labels.collect::<Vec<_>>().join(":")
    }

    /// Each new row's level; `None` for a missing value or an unseen level.
    pub fn codes_of(&self, rows: &Rows) -> Result<Vec<Option<u32>>> {
        let theirs = self.grouping.group(rows)?;
        let pairs = self.values.iter().zip(&theirs.levels.values);
        let wanted: Vec<Vec<f64>> = pairs.map(|(own, new)| in_terms_of(own, new)).collect();
        let found: Vec<_> = (0..theirs.count())
            .map(|at| self.find(&wanted, at))
            .collect();
        Ok(theirs
            .codes
            .iter()
            .map(|&code| found[code as usize])
            .collect())
    }

    /// The level whose keys are those of `wanted` at this position.
    fn find(&self, wanted: &[Vec<f64>], at: usize) -> Option<u32> {
        let (mut low, mut high) = (0, self.count());
        while low < high {
            let middle = low.midpoint(high);
            match self.order(middle, |key| wanted[key][at])? {
                Ordering::Less => low = middle + 1,
                Ordering::Greater => high = middle,
                Ordering::Equal => return Some(middle as u32),
            }
        }
        None
    }

    /// How a level compares with some values of the keys; `None` if a missing one would decide.
    pub(super) fn order(&self, level: usize, other: impl Fn(usize) -> f64) -> Option<Ordering> {
        let keys = self.values.iter().enumerate();
        let mut orders = keys.map(|(key, own)| own.values()[level].partial_cmp(&other(key)));
        let decisive = orders.find(|order| *order != Some(Ordering::Equal));
        decisive.unwrap_or(Some(Ordering::Equal))
    }
}

/// The values of `new` as `own` would hold them; missing where it could not.
fn in_terms_of(own: &Vector, new: &Vector) -> Vec<f64> {
    let are_alike = match (own.levels(), new.levels()) {
        (Some(own), Some(new)) => std::ptr::eq(own, new),
        (None, None) => !own.has_long_wholes() && !new.has_long_wholes(),
        _ => false,
    };
    if are_alike {
        return new.values().to_vec();
    }
    let named = |value: f64| Some((own.spell(value)?, value));
    let by_name: HashMap<String, f64> = own.distinct().into_iter().filter_map(named).collect();
    let find = |&value: &f64| by_name.get(&new.spell(value)?).copied();
    let found = new.values().iter().map(find);
    found.map(|value| value.unwrap_or(f64::NAN)).collect()
}
