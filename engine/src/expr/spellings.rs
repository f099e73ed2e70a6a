//! A few of a column's texts, which show as well as all of them how it writes numbers or dates.

use crate::table::Vector;
use crate::table::dates::{Century, DateOrder, read_as_date};
use crate::table::numbers::{Reading, read_number, without_footnote};
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

/// What the texts are to be read as.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Spelt {
    Numbers,
    Dates,
}

/// All that one text says of its column.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
enum Evidence {
    Unreadable,
    Number {
        allows_point: bool,
        allows_comma: bool,
        is_ambiguous: bool,
        has_comma: bool,
    },
    /// Its day under each order.
    Date([Option<i64>; 3]),
}

/// The first text for each kind of evidence.
#[derive(Serialize, Deserialize)]
pub struct Spellings(IndexMap<Evidence, String>);

impl Spellings {
    pub fn of(text: &Vector, spelt: Spelt) -> Self {
        let mut first = IndexMap::new();
        for cell in text.levels().unwrap_or_default() {
            let evidence = match spelt {
                Spelt::Numbers => of_number(cell),
                Spelt::Dates => of_date(cell),
            };
            first
                .entry(evidence.unwrap_or(Evidence::Unreadable))
                .or_insert_with(|| cell.clone());
        }
        Self(first)
    }

    pub fn extend(&mut self, later: Self) {
        for (evidence, cell) in later.0 {
            self.0.entry(evidence).or_insert(cell);
        }
    }

    pub fn texts(&self) -> Vector {
        Vector::texts(self.0.values())
    }
}

/// As `number()` reads it.
pub fn read_cell(cell: &str) -> Option<Reading> {
    read_number(cell).or_else(|| read_number(without_footnote(cell)?))
}

fn of_number(cell: &str) -> Option<Evidence> {
    let reading = read_cell(cell)?;
    Some(Evidence::Number {
        allows_point: reading.point.is_some(),
        allows_comma: reading.comma.is_some(),
        is_ambiguous: reading.is_ambiguous(),
        has_comma: cell.contains(','),
    })
}

fn of_date(cell: &str) -> Option<Evidence> {
    let reading = read_as_date(cell)?;
    let day = |order| Some(reading.under(order, Century::WITH_ALL_LEAP_YEARS)?.floor() as i64);
    Some(Evidence::Date(DateOrder::ALL.map(day)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_say_the_same_have_one_witness() {
        let count = |cells: &[&str], spelt| Spellings::of(&Vector::texts(cells), spelt).0.len();
        assert_eq!(
            count(&["1", "2", "2,5", "3,5", "1.250", "x", "y"], Spelt::Numbers),
            4
        );
        assert_eq!(
            count(
                &["1/2/2020 10:00", "1/2/2020 11:00", "2/2/2020"],
                Spelt::Dates
            ),
            2
        );
    }
}
