//! Which columns of a table of estimates go on the axis, into colours and into panels.

use crate::error::Result;
use crate::figures::groups::Series;
use crate::table::groups::Groups;
use crate::table::{Table, Vector};

/// More colours at one place could not be told apart.
const MOST_TRACKS: usize = 6;
/// Unasked, more panels would each be too small.
const MOST_FACETS: usize = 12;
/// The columns that name what is estimated, which is mostly judged against zero.
const SUBJECTS: [&str; 2] = ["contrast", "term"];

/// The axis of a table that has no column for one.
pub const ROW: &str = "row";

/// The columns that say what each row is about. Any may be given; the rest are then filled in.
#[derive(Default)]
pub struct Layout {
    pub x: Option<Series>,
    pub by: Option<Series>,
    pub facet: Option<Series>,
}

pub fn is_subject((name, _): &Series) -> bool {
    SUBJECTS.contains(&&name[..])
}

fn count((_, values): &Series) -> usize {
    values.distinct().len()
}

impl Layout {
    fn keys(&self) -> impl Iterator<Item = &Series> {
        [&self.x, &self.by, &self.facet].into_iter().flatten()
    }

    /// Whether no two rows that differ in `keys` fall on one place.
    pub fn tells_apart(&self, keys: &Table) -> Result<bool> {
        let mut columns: Vec<Vector> = self.keys().map(|(_, values)| values.clone()).collect();
        let places = Groups::new(&columns, keys.height())?.count();
        columns.extend(keys.columns().map(|(_, values)| values));
        Ok(Groups::new(&columns, keys.height())?.count() == places)
    }

    /// Gives a part to as many of `keys` as it takes to tell the rows apart, and returns the others
    /// that vary.
    pub fn complete(&mut self, keys: &Table) -> Result<Vec<Series>> {
        let all = keys
            .columns()
            .map(|(name, values)| (name.to_owned(), values));
        let mut free: Vec<Series> = all.collect();
        free.retain(|(name, _)| self.keys().all(|(taken, _)| taken != name));
        if self.x.is_none() {
            self.x = axis_position(&free).map(|position| free.remove(position));
        }
        free.retain(|key| count(key) > 1);
        if self.x.is_none() {
            self.x = Some(match keys.height() {
                1 => (String::new(), Vector::texts(["estimate"])),
                height => (ROW.into(), Vector::counts(1..=height)),
            });
        }
        // Terms are in different units, so along a number each has a panel.
        if self.facet.is_none() && self.x.as_ref().is_some_and(|(_, x)| !x.is_categorical()) {
            self.facet = take(&mut free, |key| {
                is_subject(key) && count(key) <= MOST_FACETS
            });
        }
        if self.by.is_none() && !self.tells_apart(keys)? {
            self.by = take(&mut free, |key| count(key) <= MOST_TRACKS);
        }
        if self.facet.is_none() && !self.tells_apart(keys)? {
            self.facet = take(&mut free, |key| count(key) <= MOST_FACETS);
        }
        Ok(free)
    }
}

fn take(keys: &mut Vec<Series>, suits: impl Fn(&Series) -> bool) -> Option<Series> {
    let position = keys.iter().position(suits)?;
    Some(keys.remove(position))
}

/// A number with too many values for colours; or else the subject, a key that varies, or any.
fn axis_position(keys: &[Series]) -> Option<usize> {
    let find = |suits: &dyn Fn(&Series) -> bool| keys.iter().position(suits);
    find(&|key| !key.1.is_categorical() && count(key) > MOST_TRACKS)
        .or_else(|| find(&|key| is_subject(key) && count(key) > 1))
        .or_else(|| find(&|key| count(key) > 1))
        .or_else(|| find(&is_subject))
        .or_else(|| find(&|(_, values)| values.len() == 1))
}
