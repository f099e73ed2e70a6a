//! Which entries of the cross-products of [Z X y] are ever non-zero during their elimination.
//!
//! The lower triangle is kept as one panel for each level of each grouping, and a last one for the
//! fixed columns and the response. A panel holds only the rows that the data or an earlier level tie
//! to it, so nested terms stay sparse and crossed ones end in a dense triangle.

use super::random_design::Grouping;
use crate::context::{Context, require_memory};
use crate::error::Result;
use crate::words::grouped;
use std::ops::Range;

/// Each evaluation takes the cube of this number of operations.
const MAX_CROSSED_EFFECTS: usize = 5_000;
/// A panel with one in this many of the later effects is given all of them, since dense rows need
/// no search.
const NEARLY_DENSE: usize = 4;

/// Some columns, stored one after another. Their rows begin with those same columns.
pub struct Panel {
    pub first_column: usize,
    pub width: usize,
    /// Where its values start.
    pub offset: usize,
    /// Where the numbers of its rows are.
    rows: Range<usize>,
}

impl Panel {
    pub fn height(&self) -> usize {
        self.rows.len()
    }

    pub fn end(&self) -> usize {
        self.offset + self.width * self.height()
    }

    pub fn columns(&self) -> Range<usize> {
        self.first_column..self.first_column + self.width
    }
}

/// Where some entries of one column are among the values.
pub enum Places<'a> {
    /// One after another, from here.
    Run(usize),
    /// At these distances from an origin.
    Scattered(usize, &'a [u32]),
}

pub struct Pattern {
    panels: Vec<Panel>,
    /// The first panel of each grouping, and then the last panel.
    first_panels: Vec<usize>,
    rows: Vec<u32>,
    /// The panel of each column.
    owners: Vec<u32>,
}

impl Pattern {
    /// `trailing` counts the fixed columns and the response.
    pub fn new(groupings: &[Grouping], trailing: usize, context: &Context) -> Result<Self> {
        let mut pattern = Self::without_rows(groupings, trailing);
        let mut ties = Ties::new(pattern.owners.len());
        let mut children: Vec<Vec<u32>> = vec![Vec::new(); pattern.panels.len()];
        for (position, grouping) in groupings.iter().enumerate() {
            let (members, starts) = rows_by_level(grouping);
            for level in 0..grouping.levels {
                context.checkpoint()?;
                let index = pattern.first_panels[position] + level;
                ties.begin(pattern.panels[index].columns().end..pattern.effects());
                for (later, other) in groupings.iter().enumerate().skip(position + 1) {
                    for &row in &members[starts[level]..starts[level + 1]] {
                        let tied = &pattern.levels(later)[other.codes[row as usize] as usize];
                        ties.extend(tied.columns());
                    }
                }
                for child in std::mem::take(&mut children[index]) {
                    let inherited = pattern.below(&pattern.panels[child as usize]);
                    ties.extend(inherited.iter().map(|&column| column as usize));
                }
                let tied = ties.finish(position > 0)?;
                if let Some(&first) = tied.first() {
                    children[pattern.owners[first as usize] as usize].push(index as u32);
                }
                pattern.give_rows(index, tied)?;
            }
        }
        pattern.give_rows(pattern.panels.len() - 1, &[])?;
        Ok(pattern)
    }

    fn without_rows(groupings: &[Grouping], trailing: usize) -> Self {
        let (mut panels, mut first_panels, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        let shapes = groupings.iter().map(|g| (g.levels, g.columns.len()));
        for (count, width) in shapes.chain([(1, trailing)]) {
            first_panels.push(panels.len());
            for _ in 0..count {
                let first_column = owners.len();
                owners.resize(first_column + width, panels.len() as u32);
                panels.push(Panel {
                    first_column,
                    width,
                    offset: 0,
                    rows: 0..0,
                });
            }
        }
        Self {
            panels,
            first_panels,
            rows: Vec::new(),
            owners,
        }
    }

    /// Gives the next panel its own rows, the `tied` ones and the trailing ones.
    fn give_rows(&mut self, index: usize, tied: &[u32]) -> Result<()> {
        let offset = self.panels[..index].last().map_or(0, Panel::end);
        let own = self.panels[index].columns();
        let trailing = own.end.max(self.effects())..self.owners.len();
        let start = self.rows.len();
        if start + own.len() + tied.len() + trailing.len() > self.rows.capacity() {
            require_memory(offset as f64, "the random effects")?;
        }
        self.rows.extend(own.map(|column| column as u32));
        self.rows.extend_from_slice(tied);
        self.rows.extend(trailing.map(|column| column as u32));
        self.panels[index].offset = offset;
        self.panels[index].rows = start..self.rows.len();
        Ok(())
    }

    /// The panel of each level of a grouping.
    pub fn levels(&self, grouping: usize) -> &[Panel] {
        &self.panels[self.first_panels[grouping]..self.first_panels[grouping + 1]]
    }

    /// The panel of the fixed columns and the response.
    pub fn trailing(&self) -> &Panel {
        &self.panels[self.panels.len() - 1]
    }

    /// The number of random effects.
    pub fn effects(&self) -> usize {
        self.trailing().first_column
    }

    /// A panel's rows, but for its own columns.
    pub fn below(&self, panel: &Panel) -> &[u32] {
        &self.rows[panel.rows.clone()][panel.width..]
    }

    /// The position of a row within a panel that has it.
    pub fn position(&self, panel: &Panel, row: usize) -> usize {
        self.rows[panel.rows.clone()].partition_point(|&other| (other as usize) < row)
    }

    /// Where these rows are in the column of the first of them. They are the end of some panel's
    /// rows, so that column has them all.
    #[inline(always)]
    pub fn places<'a>(&self, rows: &'a [u32], scratch: &'a mut Vec<u32>) -> Places<'a> {
        let column = rows[0] as usize;
        let panel = &self.panels[self.owners[column] as usize];
        let within = column - panel.first_column;
        let top = panel.offset + within * panel.height();
        if column + rows.len() == self.owners.len() {
            return Places::Run(top + within);
        }
        if panel.first_column + panel.height() == self.owners.len() {
            return Places::Scattered(top - panel.first_column, rows);
        }
        let held = &self.rows[panel.rows.clone()];
        let mut position = within;
        scratch.clear();
        for &row in rows {
            if held[position] != row {
                position += held[position..].partition_point(|&other| other < row);
            }
            scratch.push(position as u32);
            position += 1;
        }
        Places::Scattered(top, scratch)
    }
}

/// The later effects that one level is tied to.
struct Ties {
    later: Range<usize>,
    columns: Vec<u32>,
    is_listed: Vec<bool>,
}

impl Ties {
    fn new(columns: usize) -> Self {
        Self {
            later: 0..0,
            columns: Vec::new(),
            is_listed: vec![false; columns],
        }
    }

    fn begin(&mut self, later: Range<usize>) {
        self.later = later;
        for column in self.columns.drain(..) {
            self.is_listed[column as usize] = false;
        }
    }

    fn extend(&mut self, columns: impl Iterator<Item = usize>) {
        for column in columns {
            if self.later.contains(&column) && !self.is_listed[column] {
                self.is_listed[column] = true;
                self.columns.push(column as u32);
            }
        }
    }

    fn finish(&mut self, may_be_dense: bool) -> Result<&[u32]> {
        if self.columns.len() > MAX_CROSSED_EFFECTS {
            refuse!("the groupings are crossed, and those after the largest have over {} effects", grouped(MAX_CROSSED_EFFECTS);
                "drop a crossed term or its slopes, or absorb both groupings: y ~ x | a + b");
        }
        let dense_limit = (NEARLY_DENSE * self.columns.len()).min(MAX_CROSSED_EFFECTS);
        if may_be_dense && self.later.len() <= dense_limit {
            self.extend(self.later.clone());
        }
        self.columns.sort_unstable();
        Ok(&self.columns)
    }
}

/// The rows in the order of their levels, and where each level starts among them.
fn rows_by_level(grouping: &Grouping) -> (Vec<u32>, Vec<usize>) {
    let mut starts = vec![0; grouping.levels + 1];
    for &code in grouping.codes {
        starts[code as usize + 1] += 1;
    }
    for level in 0..grouping.levels {
        starts[level + 1] += starts[level];
    }
    let mut next = starts.clone();
    let mut members = vec![0; grouping.codes.len()];
    for (row, &code) in grouping.codes.iter().enumerate() {
        members[next[code as usize]] = row as u32;
        next[code as usize] += 1;
    }
    (members, starts)
}
