//! The pass that describes each column in each group.

use super::keys::{Keys, Split};
use super::labelled::{Labelled, nodes_of};
use super::rationed::{Rationed, Sketching};
use crate::analysis::overview::description::{ColumnSummary, Statistics};
use crate::analysis::overview::grouped::MAX_GROUPS_IN_FULL;
use crate::context::Context;
use crate::error::Result;
use crate::expr::Node;
use crate::numeric::sketch::Sketch;
use crate::numeric::stats::quantiles_of_counted;
use crate::numeric::sums::Sums;
use crate::scan::{ColumnSet, Keyed, Merge, Statistic};
use crate::table::groups::Groups;
use crate::table::{Exemplar, Rows, Vector};
use serde::{Deserialize, Serialize};

/// Counting more of one column's levels would take memory that grows with the rows.
pub const MOST_LEVELS: usize = 50_000;

#[derive(Serialize, Deserialize)]
pub struct Profiling {
    pub keys: Keys,
    /// They have learnt.
    pub columns: Vec<Labelled>,
}

#[derive(Serialize, Deserialize)]
pub struct Profiles {
    /// Of each column, in all the groups.
    pub types: Vec<Exemplar>,
    pub tallies: Vec<Option<Tally>>,
    /// Of each column, in each group.
    pub by_group: Rationed<Profile>,
}

#[derive(Serialize, Deserialize)]
pub struct Profile {
    present: usize,
    missing: usize,
    /// These are empty for text.
    sums: Sums,
    pub sketch: Sketch,
}

/// Of a column of categories.
#[derive(Serialize, Deserialize)]
pub enum Tally {
    /// By a group's keys, and then the level.
    Counted(Keyed<usize>),
    TooMany,
}

impl Profile {
    fn of(column: &Vector) -> Self {
        let numbers = match column.is_text() {
            true => Vec::new(),
            false => column.present(),
        };
        let missing = column.missing_count();
        Self {
            present: column.len() - missing,
            missing,
            sums: Sums::of(&numbers, None),
            sketch: Sketch::of(&numbers, None),
        }
    }

    pub fn row_count(&self) -> usize {
        self.present + self.missing
    }

    pub fn summary(&self) -> ColumnSummary {
        let (values, frequencies) = self.sketch.points();
        let quartiles = quantiles_of_counted(&values, Some(&frequencies), &Statistics::QUARTERS);
        ColumnSummary {
            present: self.present,
            missing: self.missing,
            statistics: Statistics::new(self.sums.mean, self.sums.sd(), &quartiles),
        }
    }
}

impl Tally {
    fn of(column: &Vector, split: &Split) -> Result<Self> {
        // The levels of so many groups are not shown.
        if split.groups.count() > MAX_GROUPS_IN_FULL {
            return Ok(Self::TooMany);
        }
        let keys = [&split.keys[..], std::slice::from_ref(column)].concat();
        let groups = Groups::by_appearance(&keys, column.len())?;
        Ok(match is_too_many(groups.count()) {
            true => Self::TooMany,
            false => Self::Counted(Split { keys, groups }.sizes()),
        })
    }
}

/// One entry may be for the missing values.
fn is_too_many(entries: usize) -> bool {
    entries > MOST_LEVELS + 1
}

impl Statistic for Profiling {
    type State = Profiles;

    const LABEL: &'static str = "describing";

    fn columns(&self) -> ColumnSet {
        Node::column_set(nodes_of(&self.columns)).with(&self.keys.columns())
    }

    fn of(&self, rows: &Rows, context: &Context) -> Result<Profiles> {
        let split = self.keys.split(rows)?;
        let room = |_| Vec::with_capacity(self.columns.len());
        let mut by_group: Vec<Vec<Profile>> = split.groups.iter().map(room).collect();
        let (mut types, mut tallies) = (Vec::new(), Vec::new());
        for node in nodes_of(&self.columns) {
            context.checkpoint()?;
            let column = node.per_row(rows)?;
            for (group, profiles) in by_group.iter_mut().enumerate() {
                profiles.push(Profile::of(&split.part(&column, group)));
            }
            types.push(Exemplar::of(&column));
            let tally = column.is_categorical().then(|| Tally::of(&column, &split));
            tallies.push(tally.transpose()?);
        }
        Ok(Profiles {
            types,
            tallies,
            by_group: Rationed::new(split.keyed(by_group))?,
        })
    }
}

impl Merge for Profiles {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.types.merge(later.types, context)?;
        self.tallies.merge(later.tallies, context)?;
        self.by_group.merge(later.by_group, context)
    }
}

impl Merge for Profile {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        self.present += later.present;
        self.missing += later.missing;
        self.sums.merge(later.sums, context)?;
        self.sketch.merge(later.sketch, context)
    }
}

impl Merge for Tally {
    fn merge(&mut self, later: Self, context: &Context) -> Result<()> {
        if let (Self::Counted(own), Self::Counted(later)) = (&mut *self, later) {
            own.merge(later, context)?;
            if !is_too_many(own.len()) {
                return Ok(());
            }
        }
        *self = Self::TooMany;
        Ok(())
    }
}

impl Sketching for Profile {
    fn sketch(&mut self) -> Option<&mut Sketch> {
        Some(&mut self.sketch)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::error::{Source, Span};
    use crate::table::Table;

    /// The state of a table's rows, repeated 2³³ times.
    fn of_many_copies<S: Statistic>(statistic: &S, table: &Table) -> S::State {
        let context = Context::default();
        let mut state = statistic.of(&Rows::all(table), &context).unwrap();
        for _ in 0..33 {
            let copy = postcard::from_bytes(&postcard::to_stdvec(&state).unwrap()).unwrap();
            state.merge(copy, &context).unwrap();
        }
        state
    }

    #[test]
    fn rows_are_counted_past_two_to_the_thirty_second() {
        let x = Vector::numbers([1.0, 2.0, 6.0, f64::NAN]);
        let table = Table::new([("x", x)]).unwrap();
        let span = Span::new(&Source::new("test", "x"), 0..1);
        let columns = vec![("x".to_owned(), Node::column("x", &span))];
        let sizes = of_many_copies(&Keys(columns.clone()), &table);
        assert!(sizes.states().eq(&[1 << 33; 4]));

        let keys = Keys(Vec::new());
        let profiles = of_many_copies(&Profiling { keys, columns }, &table);
        let summary = profiles.by_group.groups.states().next().unwrap()[0].summary();
        assert_eq!((summary.present, summary.missing), (3 << 33, 1 << 33));
        let Statistics {
            mean, median, q3, ..
        } = summary.statistics;
        assert_eq!([mean, median, q3], [3.0, 2.0, 6.0]);
    }
}
