//! A state for each combination of some keys. Batches number their levels differently, so a key goes
//! by its value.

use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::numeric::merge::Merge;
use crate::table::groups::Groups;
use crate::table::{Exemplar, Type, Vector, is_long_whole};
use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexMap;
use indexmap::map::Entry;
use postcard::experimental::serialized_size;
use serde::{Deserialize, Serialize};

/// About what an entry takes besides its state and its keys' text, in bytes.
const BYTES_PER_ENTRY: usize = 128;
/// A state in memory has pointers and spare room, which its packed form lacks.
const MEMORY_PER_PACKED_BYTE: usize = 3;
/// So many show how large the entries are.
const SAMPLED_ENTRIES: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Key {
    Missing,
    /// Its bits.
    Number(u64),
    /// One that a floating-point number may round.
    Whole(i64),
    Text(Box<str>),
}

impl Key {
    pub fn of(vector: &Vector, index: usize) -> Self {
        let value = vector.values()[index];
        if value.is_nan() {
            return Self::Missing;
        }
        match (vector.levels(), vector.whole(index)) {
            (Some(levels), _) => Self::Text(levels[value as usize][..].into()),
            (_, Some(whole)) if is_long_whole(whole) => Self::Whole(whole),
            // Adding zero turns −0 into 0.
            _ => Self::Number((value + 0.0).to_bits()),
        }
    }

    pub fn of_each(vectors: &[Vector], index: usize) -> Box<[Self]> {
        vectors.iter().map(|it| Self::of(it, index)).collect()
    }

    fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            _ => None,
        }
    }

    fn number(&self) -> f64 {
        match *self {
            Self::Number(bits) => f64::from_bits(bits),
            Self::Whole(whole) => whole as f64,
            Self::Missing | Self::Text(_) => f64::NAN,
        }
    }

    fn whole(&self) -> Option<i64> {
        match *self {
            Self::Whole(whole) => Some(whole),
            Self::Number(_) => Some(self.number() as i64),
            Self::Missing | Self::Text(_) => None,
        }
    }
}

/// The entries are in the order of their first rows.
#[derive(Serialize, Deserialize)]
pub struct Keyed<T> {
    exemplars: Vec<Exemplar>,
    entries: IndexMap<Box<[Key]>, T, RandomState>,
}

impl<T> Keyed<T> {
    /// The groups are those of `keys`, by appearance. `states` has one for each.
    pub fn new(keys: &[Vector], groups: &Groups, states: impl IntoIterator<Item = T>) -> Self {
        let key_of = |&row: &u32| Key::of_each(keys, row as usize);
        Self {
            exemplars: keys.iter().map(Exemplar::of).collect(),
            entries: groups.first_rows.iter().map(key_of).zip(states).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Key], &T)> {
        self.entries.iter().map(|(keys, state)| (&keys[..], state))
    }

    pub fn states(&self) -> impl Iterator<Item = &T> {
        self.entries.values()
    }

    pub fn states_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.values_mut()
    }

    pub fn into_entries(self) -> impl Iterator<Item = (Box<[Key]>, T)> {
        self.entries.into_iter()
    }

    /// The place among the entries of the one with these keys.
    pub fn position(&self, keys: &[Key]) -> Option<usize> {
        self.entries.get_index_of(keys)
    }

    /// One key's value in each entry, with the type and the order that the whole column would have.
    pub fn key(&self, index: usize) -> Vector {
        let keys = self.entries.keys().map(|keys| &keys[index]);
        let exemplar = &self.exemplars[index].0;
        match exemplar.column_type() {
            Type::Text => Vector::optional_texts(keys.map(Key::text)),
            Type::Whole => Vector::wholes(keys.map(Key::whole)),
            Type::Category => {
                let levels = exemplar.levels().unwrap_or_default().iter();
                let codes: HashMap<&str, u32> = levels.map(String::as_str).zip(0..).collect();
                let code = |key: &Key| key.text().map_or(f64::NAN, |text| codes[text].into());
                exemplar.with_values(keys.map(code).collect())
            }
            _ => exemplar.with_values(keys.map(Key::number).collect()),
        }
    }
}

impl<T: Merge> Keyed<T> {
    /// About how much memory it takes, to judge by some of its entries.
    fn bytes(&self) -> f64 {
        let stride = self.len().div_ceil(SAMPLED_ENTRIES).max(1);
        let sampled = self.entries.iter().step_by(stride);
        let count = sampled.len().max(1);
        let packed: usize = sampled.flat_map(|entry| serialized_size(&entry)).sum();
        let each = BYTES_PER_ENTRY + size_of::<T>() + MEMORY_PER_PACKED_BYTE * packed / count;
        each as f64 * self.len() as f64
    }
}

impl<T: Merge> Merge for Keyed<T> {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.exemplars.merge(later.exemplars, context)?;
        if self.len() + later.entries.len() > self.entries.capacity() {
            // It is asked again when the entries have doubled.
            let numbers = 2.0 * self.bytes() / size_of::<f64>() as f64;
            require_memory(numbers, "keeping so many groups apart")?;
        }
        for (keys, state) in later.entries {
            match self.entries.entry(keys) {
                Entry::Occupied(mut entry) => entry.get_mut().merge(state, context)?,
                Entry::Vacant(entry) => _ = entry.insert(state),
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counted(batches: [Vector; 2]) -> (Vector, Vec<usize>) {
        let [mut first, second] = batches.map(|key| {
            let keys = [key];
            let groups = Groups::by_appearance(&keys, keys[0].len()).unwrap();
            Keyed::new(&keys, &groups, groups.iter().map(<[u32]>::len))
        });
        first.merge(second, &Context::default()).unwrap();
        (first.key(0), first.states().copied().collect())
    }

    #[test]
    fn text_is_matched_by_its_spelling_and_ordered_as_a_whole() {
        let (key, counts) = counted([Vector::texts(["Mar", "Mar"]), Vector::texts(["Feb", "Mar"])]);
        assert_eq!(key.levels().unwrap(), ["Feb", "Mar"]);
        assert_eq!((key.values(), &counts[..]), (&[1.0, 0.0][..], &[3, 1][..]));
    }

    #[test]
    fn long_whole_numbers_stay_apart() {
        let long = [Some(i64::MAX), Some(i64::MAX - 1)];
        let (key, counts) = counted([Vector::wholes(long), Vector::wholes([long[1], None])]);
        assert_eq!([0, 1, 2].map(|at| key.whole(at)), [long[0], long[1], None]);
        assert_eq!(counts, [1, 2, 1]);
    }

    #[test]
    fn whole_numbers_in_one_batch_meet_fractions_in_another() {
        let (key, counts) = counted([Vector::counts([1]), Vector::numbers([0.5, 1.0])]);
        assert_eq!((key.values(), &counts[..]), (&[1.0, 0.5][..], &[2, 1][..]));
    }
}
