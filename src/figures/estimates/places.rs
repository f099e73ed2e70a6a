//! Where the rows of a table of estimates stand along their axis.

use super::layout::{Layout, ROW, is_subject};
use crate::error::Result;
use crate::figures::groups::Series;
use crate::figures::labels::{MOST_CATEGORIES, axis_of, category_axis};
use crate::report::figure::{Axis, Scale};
use crate::table::groups::Groups;
use crate::table::{Table, Vector};

/// From this many places along a number, the estimates are joined into a curve.
const FEWEST_ON_CURVE: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    /// A row for each name, read downwards.
    Rows,
    Dots,
    Curves,
    Bars,
}

/// Where each row of the table stands.
pub struct Places {
    pub axis: Axis,
    pub places: Vec<f64>,
    pub form: Form,
}

impl Places {
    /// `others` are the keys that vary and have no part in the layout.
    pub fn of(layout: &Layout, keys: &Table, others: &[Series], as_bars: bool) -> Result<Self> {
        let (label, x) = layout.x.as_ref().expect("a complete layout has an axis");
        let is_told_apart = layout.tells_apart(keys)?;
        if x.is_categorical() || as_bars || x.len() == 1 {
            let others = if is_told_apart { &[] } else { others };
            return Self::named(layout, others, as_bars);
        }
        let is_curve = is_told_apart
            && others.is_empty()
            && x.distinct().len() >= FEWEST_ON_CURVE
            && label != ROW;
        let mut axis = axis_of(label, x);
        if axis.scale == Scale::Linear && x.values().iter().all(|it| it.fract() == 0.0) {
            axis.scale = Scale::Whole;
        }
        Ok(Self {
            axis,
            places: x.values().to_vec(),
            form: if is_curve { Form::Curves } else { Form::Dots },
        })
    }

    /// In the table's own order, each named by x and `others`.
    fn named(layout: &Layout, others: &[Series], as_bars: bool) -> Result<Self> {
        let keys: Vec<&Series> = layout.x.iter().chain(others).collect();
        let columns: Vec<Vector> = keys.iter().map(|(_, values)| values.clone()).collect();
        let groups = Groups::by_appearance(&columns, columns[0].len())?;
        let count = groups.count();
        if count > MOST_CATEGORIES {
            refuse!("this would name {count} rows, and a figure can name {MOST_CATEGORIES}";
                "filter the table first, or give x= a column of numbers");
        }
        let name = |&row: &u32| {
            let level = |it: &Vector| it.label(row as usize).unwrap_or_else(|| "NA".into());
            columns.iter().map(level).collect::<Vec<_>>().join(", ")
        };
        let mut names: Vec<String> = groups.first_rows.iter().map(name).collect();
        let mut places = vec![f64::NAN; columns[0].len()];
        for (index, rows) in groups.members().into_iter().enumerate() {
            for row in rows {
                places[row as usize] = if as_bars { index } else { count - 1 - index } as f64;
            }
        }
        if !as_bars {
            names.reverse();
        }
        let labels = keys
            .iter()
            .filter(|key| !is_subject(key))
            .map(|(label, _)| &label[..]);
        Ok(Self {
            axis: category_axis(&labels.collect::<Vec<_>>().join(", "), names),
            places,
            form: if as_bars { Form::Bars } else { Form::Rows },
        })
    }

    pub fn shortest_step(&self) -> f64 {
        let distinct = Vector::numbers(self.places.iter().copied()).distinct();
        let steps = distinct.windows(2).map(|pair| pair[1] - pair[0]);
        steps.reduce(f64::min).unwrap_or(1.0)
    }
}
