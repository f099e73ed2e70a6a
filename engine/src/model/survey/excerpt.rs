//! A bounded number of scanned rows, drawn at random, from whose fit an iteration can start.
//!
//! Each row draws a number that follows from its place in the files, and is kept while that is under
//! a bar, which halves whenever there are too many. So the same rows are kept however states merge.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::columns::Picks;
use crate::numeric::random::Random;
use crate::scan::{ColumnSet, Merge};
use crate::table::{Rows, Table, Type, Vector};
use serde::{Deserialize, Serialize};

/// The share of the rows that is kept while there is room, as for a pilot of loaded rows.
const FIRST_BAR: f64 = 1.0 / 16.0;
/// A fit of half so many is within a hundredth of the whole one, on the scale of its link.
const MOST_ROWS: usize = 1 << 16;
/// 16 MB.
const MOST_VALUES: usize = 1 << 21;
/// No part has 2⁴⁰ rows, so each batch gets a seed of its own.
const BITS_OF_POSITION: u32 = 40;

#[derive(Clone, Serialize, Deserialize)]
pub struct Excerpt {
    names: Vec<String>,
    columns: Vec<Vector>,
    frequencies: Option<Vec<f64>>,
    /// Each row's, which is under the bar.
    draws: Vec<f64>,
    bar: f64,
}

impl Excerpt {
    /// Of one batch, which is not empty.
    pub fn of(rows: &Rows, wanted: &ColumnSet) -> Self {
        let table = &rows.table;
        let wanted: ColumnSet = wanted.names().filter_map(|it| table.resolve(it)).collect();
        let mut random = Random::new(seed_of(rows));
        let all_draws = (0..rows.len()).map(|position| (position, random.uniform()));
        let (positions, draws): (Vec<usize>, Vec<f64>) =
            all_draws.filter(|(_, draw)| *draw < FIRST_BAR).unzip();
        let kept = rows.at(positions);
        let names = table.names().filter(|name| wanted.has(name));
        let names: Vec<String> = names.map(str::to_owned).collect();
        let columns = names.iter().filter_map(|name| table.column(name));
        let mut excerpt = Self {
            columns: columns.map(|it| compact(kept.gather(&it))).collect(),
            names,
            frequencies: kept.frequencies().map(<[f64]>::to_vec),
            draws,
            bar: FIRST_BAR,
        };
        excerpt.make_room();
        excerpt
    }

    pub fn rows(&self) -> Result<Rows> {
        let columns = self.names.iter().zip(self.columns.iter().cloned());
        let table = Table::with_height(self.draws.len(), columns)?;
        Ok(Rows::all(&table).with_frequencies(self.frequencies.clone()))
    }

    fn make_room(&mut self) {
        let most = MOST_ROWS.min(MOST_VALUES / self.columns.len().max(1));
        while self.draws.len() > most {
            self.lower_bar_to(self.bar / 2.0);
        }
    }

    fn lower_bar_to(&mut self, bar: f64) {
        if bar >= self.bar {
            return;
        }
        self.bar = bar;
        let positions = 0..self.draws.len() as u32;
        let kept: Vec<u32> = positions
            .filter(|&at| self.draws[at as usize] < bar)
            .collect();
        let picks = Picks::List(&kept);
        for column in &mut self.columns {
            *column = compact(column.pick(&picks));
        }
        self.frequencies = self.frequencies.as_ref().map(|all| picks.gather(all));
        self.draws = picks.gather(&self.draws);
    }
}

fn seed_of(rows: &Rows) -> u64 {
    let first = rows.id(0);
    let numbering = rows.table.numbering();
    let (part, position) = numbering.map_or((0, first), |it| it.identity(first));
    (part as u64) << BITS_OF_POSITION | position as u64
}

/// Text would otherwise keep the spellings of the rows that are left out.
fn compact(column: Vector) -> Vector {
    let Some(levels) = column
        .levels()
        .filter(|_| column.column_type() == Type::Text)
    else {
        return column;
    };
    let spelling = |code: &f64| (!code.is_nan()).then(|| &levels[*code as usize]);
    Vector::optional_texts(column.values().iter().map(spelling))
}

impl Merge for Excerpt {
    fn merge(&mut self, mut later: Self, _: &Context) -> Result<()> {
        self.lower_bar_to(later.bar);
        later.lower_bar_to(self.bar);
        if later.draws.is_empty() {
            return Ok(());
        }
        if self.draws.is_empty() {
            *self = later;
            return Ok(());
        }
        for (own, other) in self.columns.iter_mut().zip(later.columns) {
            *own = Vector::concat(&[own.clone(), other])?;
        }
        if let (Some(own), Some(other)) = (&mut self.frequencies, later.frequencies) {
            own.extend(other);
        }
        self.draws.extend(later.draws);
        self.make_room();
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BATCH_ROWS: usize = 400_000;

    /// Its rows' values and frequencies are both their numbers in the table.
    fn batch(table: &Table, index: usize) -> Excerpt {
        let rows = Rows::all(table).at(index * BATCH_ROWS..(index + 1) * BATCH_ROWS);
        let rows = rows.with_frequencies(Some(rows.ids().map(|id| id as f64).collect()));
        Excerpt::of(&rows, &ColumnSet::all_of(table))
    }

    fn merged(mut first: Excerpt, later: Excerpt) -> Excerpt {
        first.merge(later, &Context::default()).unwrap();
        first
    }

    #[test]
    fn it_stays_bounded_and_even_however_batches_are_grouped() {
        let height = 4 * BATCH_ROWS;
        let numbers = Vector::numbers((0..height).map(|row| row as f64));
        let table = Table::with_height(height, [("x", numbers)]).unwrap();
        let [a, b, c, d] = [0, 1, 2, 3].map(|index| batch(&table, index));
        let from_the_left = merged(merged(merged(a.clone(), b.clone()), c.clone()), d.clone());
        let from_the_right = merged(a, merged(b, merged(c, d)));

        let kept = from_the_left.columns[0].values();
        assert_eq!(kept, from_the_right.columns[0].values());
        assert_eq!(Some(kept), from_the_left.rows().unwrap().frequencies());
        assert!((MOST_ROWS / 2..=MOST_ROWS).contains(&kept.len()));
        let median = kept[kept.len() / 2] / height as f64;
        assert!((median - 0.5).abs() < 0.01);
    }
}
