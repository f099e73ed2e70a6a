//! Predictions at many settings of some predictors, where those alone decide the columns that they
//! touch. On a linear scale each then needs one row, so a factor's cost is not its levels times the
//! rows.

use super::average::Average;
use super::averager::Averager;
use super::change::Partial;
use super::population::{Setting, is_decided_by};
use crate::error::Result;
use crate::formula::{Recipe, Unseen};
use crate::numeric::columns::{Block, Columns, Picks, blocks};
use crate::numeric::sparse::SparseVector;
use crate::table::{Rows, Table};

pub(super) struct Cells<'a> {
    averager: &'a Averager<'a>,
    /// By slot.
    coefficients: &'a [f64],
    /// Each setting's values in the columns that it decides; `None` where a term has no value.
    rows: Vec<Option<SparseVector>>,
    /// For each group.
    starts: Vec<Start>,
}

/// A group's average, ready for a cell's columns.
struct Start {
    /// Its gradient lacks the columns that a cell decides, and its value lacks the coded ones.
    average: Average,
    /// The means of the dense columns that a cell decides. They are taken from the cell's values before
    /// either is multiplied, so that a column far from zero loses no digits.
    dense_means: SparseVector,
}

impl<'a> Cells<'a> {
    /// Each of `settings` sets the same predictors. `None` unless one row for each will do.
    pub fn new(averager: &'a Averager, settings: &[&[Setting]]) -> Result<Option<Self>> {
        let Some((averages, linear)) = averager.linear_averages.as_ref().zip(averager.linear())
        else {
            return Ok(None);
        };
        let names: Vec<&str> = settings[0].iter().map(|(name, _)| &name[..]).collect();
        let excerpt = averager.fit.recipe().excerpt_using(&names);
        if !is_decided_by(&excerpt.formula, &names) || !excerpt.formula.offsets.is_empty() {
            return Ok(None);
        }
        let start = |average| Start::new(average, &excerpt, &linear.weights);
        Ok(Some(Self {
            rows: rows_of(&excerpt, &stacked(settings)?, averager)?,
            starts: averages.iter().map(start).collect(),
            coefficients: &linear.weights,
            averager,
        }))
    }

    pub fn prediction(&self, cell: usize) -> Partial {
        let Some(row) = &self.rows[cell] else {
            return self.averager.undefined();
        };
        let finished = |start: &Start| {
            let mut change = row.clone();
            change.add_scaled(-1.0, &start.dense_means);
            let mut average = start.average.clone();
            average.value += change.dot(self.coefficients);
            average.gradient.add_scaled(1.0, row);
            average
        };
        Partial::complete(self.starts.iter().map(finished).collect())
    }
}

impl Start {
    fn new(average: &Average, excerpt: &Recipe, coefficients: &[f64]) -> Self {
        let is_decided = |slot| excerpt.term_slots.iter().any(|it| it.contains(&slot));
        let means = &average.gradient;
        let dense = excerpt.layout.dense.iter();
        let dense_means = SparseVector::from_iter(dense.map(|&slot| (slot, means.at(slot))));
        let mut coded_means = means.only(is_decided);
        coded_means.add_scaled(-1.0, &dense_means);
        Self {
            average: Average {
                gradient: means.only(|slot| !is_decided(slot)),
                ..Average::constant(average.value - coded_means.dot(coefficients))
            },
            dense_means,
        }
    }
}

/// A row for each.
fn stacked(settings: &[&[Setting]]) -> Result<Rows> {
    let columns = settings[0]
        .iter()
        .enumerate()
        .map(|(index, (name, first))| {
            let values = settings.iter().map(|it| it[index].1.values()[0]);
            (name, first.with_values(values.collect()))
        });
    Ok(Rows::all(&Table::with_height(settings.len(), columns)?))
}

fn rows_of(
    excerpt: &Recipe,
    cells: &Rows,
    averager: &Averager,
) -> Result<Vec<Option<SparseVector>>> {
    let is_usable = excerpt.usable(cells, Unseen::Missing, averager.context)?;
    let usable = cells.filter(|cell| is_usable[cell]);
    let design = excerpt.apply(&usable, averager.context)?;
    let mut rows = vec![None; cells.len()];
    let mut block = Block::default();
    for range in blocks(0..usable.len(), design.layout().block_rows()) {
        design.fill(&Picks::Range(range.clone()), &mut block)?;
        for (row, position) in range.enumerate() {
            let dense = design.layout().dense.iter().enumerate();
            let dense = dense.map(|(index, &slot)| (slot, block.column(index)[row]));
            rows[usable.id(position)] = Some(dense.chain(block.coded_in(row)).collect());
        }
    }
    Ok(rows)
}
