//! Rows in groups, of which there may be millions: `id`, or `educ:year`.

use super::transforms::Shape;
use super::variable::Variable;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::table::{Kind, Rows, Table, Vector};
use foldhash::HashMap;
use std::cmp::Ordering;
use std::sync::Arc;

/// With a wider range of keys than this to a row, hashing is faster than a table of them all.
const MAX_RANGE_PER_ROW: u64 = 8;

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

/// Each row's place among the distinct keys, in their order.
struct Ranks {
    codes: Vec<u32>,
    /// The first row with each key.
    firsts: Vec<u32>,
}

impl Ranks {
    fn of_values(values: &[f64]) -> Self {
        let (mut low, mut high, mut are_whole) = (i32::MAX, i32::MIN, !values.is_empty());
        for &value in values {
            let whole = value as i32;
            (low, high) = (low.min(whole), high.max(whole));
            are_whole &= f64::from(whole) == value;
        }
        if !are_whole {
            return Self::by_hashing(values.iter().map(|&value| ordered_bits(value)));
        }
        let above_lowest = |whole: i32| u64::from(whole.abs_diff(low));
        let keys = values.iter().map(|&value| above_lowest(value as i32));
        Self::of_keys(keys, above_lowest(high) + 1)
    }

    /// By these ranks, and within each by the others.
    fn then(self, inner: Self) -> Self {
        let width = inner.firsts.len() as u64;
        let pairs = self.codes.iter().zip(&inner.codes);
        let keys = pairs.map(|(&outer, &inner)| u64::from(outer) * width + u64::from(inner));
        Self::of_keys(keys, self.firsts.len() as u64 * width)
    }

    /// Every key is below `range`.
    fn of_keys(keys: impl ExactSizeIterator<Item = u64> + Clone, range: u64) -> Self {
        if range > MAX_RANGE_PER_ROW * keys.len() as u64 {
            return Self::by_hashing(keys);
        }
        let mut table = vec![u32::MAX; range as usize];
        for (row, key) in (0..).zip(keys.clone()) {
            let first = &mut table[key as usize];
            *first = row.min(*first);
        }
        let mut firsts = Vec::new();
        for entry in table.iter_mut().filter(|first| **first != u32::MAX) {
            firsts.push(std::mem::replace(entry, firsts.len() as u32));
        }
        let codes = keys.map(|key| table[key as usize]).collect();
        Self { codes, firsts }
    }

    fn by_hashing(keys: impl ExactSizeIterator<Item = u64>) -> Self {
        let mut seen: HashMap<u64, u32> = HashMap::default();
        // Each key with its first row, and its place in order of appearance.
        let mut distinct = Vec::new();
        let mut codes = Vec::with_capacity(keys.len());
        for (row, key) in (0u32..).zip(keys) {
            codes.push(*seen.entry(key).or_insert_with(|| {
                let place = distinct.len() as u32;
                distinct.push((key, row, place));
                place
            }));
        }
        distinct.sort_unstable();
        let mut ranks = vec![0; distinct.len()];
        for (rank, &(_, _, place)) in (0..).zip(&distinct) {
            ranks[place as usize] = rank;
        }
        for code in &mut codes {
            *code = ranks[*code as usize];
        }
        let firsts = distinct.iter().map(|&(_, row, _)| row).collect();
        Self { codes, firsts }
    }
}

/// Bits that are in the order of the values. Adding zero turns -0 into 0.
fn ordered_bits(value: f64) -> u64 {
    let bits = (value + 0.0).to_bits();
    if value < 0.0 { !bits } else { bits | 1 << 63 }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranks_follow_the_values_by_either_route() {
        for scale in [1.0, 0.5, 1e6, 1e12] {
            let ranks = Ranks::of_values(&[3.0, -1.0, 0.0, 3.0, -0.0, -2.0].map(|v| v * scale));
            assert_eq!(ranks.codes, [3, 1, 2, 3, 2, 0]);
            assert_eq!(ranks.firsts, [5, 1, 2, 0]);
        }
    }

    #[test]
    fn only_the_pairs_that_occur_are_levels() {
        let outer = Ranks::of_values(&[2.0, 1.0, 2.0, 2.0]);
        let pairs = outer.then(Ranks::of_values(&[7.0, 7.0, 5.0, 7.0]));
        assert_eq!(pairs.codes, [2, 0, 1, 2]);
    }
}
