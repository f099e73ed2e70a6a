//! Draws as tables of their own, for expressions, which know nothing of frequencies on rows.

use crate::analysis::predictors::predictor_columns;
use crate::context::require_memory;
use crate::error::Result;
use crate::expr::NodeKind;
use crate::formula::Variable;
use crate::model::Fit;
use crate::numeric::columns::Picks;
use crate::numeric::random::Random;
use crate::numeric::stats::{argmin, range};
use crate::resample::Population;
use crate::table::{Rows, Table, Vector};
use std::sync::Arc;

/// Whether one is the other, but for columns that were added or dropped.
pub fn have_same_rows(a: &Table, b: &Table) -> bool {
    let of_a = a.buffers();
    let shares_a_column = || b.buffers().iter().any(|buffer| of_a.contains(buffer));
    a.is(b) || (a.height() == b.height() && shares_a_column())
}

pub struct TableSampler {
    pub population: Population,
    /// All have the same rows as the population's table.
    tables: Vec<Table>,
    /// The column that gets the drawn counts, where a row's observations are drawn singly.
    frequency_column: Option<String>,
    /// The column in which each further copy of a cluster gets a label of its own.
    cluster_column: Option<String>,
}

/// The same rows of each table.
pub struct TableDraw {
    /// Each original with its draw.
    tables: Vec<(Table, Table)>,
    /// The rows of the originals.
    ids: Vec<u32>,
    original_height: usize,
}

impl TableDraw {
    pub fn of_table(&self, table: &Table) -> Option<&Table> {
        let mut pairs = self.tables.iter();
        pairs.find_map(|(original, drawn)| original.is(table).then_some(drawn))
    }

    /// A list with a value for each row follows its rows.
    pub fn of_list(&self, list: &Vector) -> Option<Vector> {
        (list.len() == self.original_height).then(|| list.pick(&Picks::List(&self.ids)))
    }

    fn replace_column(&mut self, name: &str, change: impl Fn(&Vector) -> Vector) -> Result<()> {
        for (original, drawn) in &mut self.tables {
            if let Some(column) = drawn.column(name) {
                let changed = drawn.with_column(name, change(&column))?;
                *drawn = changed.drawn_from(original, &self.ids);
            }
        }
        Ok(())
    }
}

impl TableSampler {
    /// `rows` are of the first table. They have the frequencies that the models give them.
    pub fn new(
        tables: &[Table],
        rows: &Rows,
        cluster: Option<&Variable>,
        models: &[Arc<Fit>],
    ) -> Result<Self> {
        let width: usize = tables.iter().map(Table::width).sum();
        let columns_at_once = rayon::current_num_threads() * width;
        require_memory(columns_at_once as f64 * rows.len() as f64, "these draws")?;
        let counted = counted_rows(rows, models)?;
        let is_drawn_singly = counted.frequencies().is_some() && cluster.is_none();
        let frequency_column = is_drawn_singly.then(|| frequency_column(models));
        Ok(Self {
            population: Population::new(counted, cluster)?,
            tables: tables.to_vec(),
            frequency_column: frequency_column.transpose()?,
            cluster_column: cluster.and_then(|cluster| column_to_relabel(cluster, models)),
        })
    }

    /// Whether the copies of a cluster share its label.
    pub fn merges_copies_of_clusters(&self) -> bool {
        self.population.clusters.is_some() && self.cluster_column.is_none()
    }

    /// The population itself.
    pub fn undrawn(&self) -> Result<TableDraw> {
        self.at(0..self.population.rows.len())
    }

    /// The population in another order, which keeps that within each cluster.
    pub fn shuffled(&self, random: &mut Random) -> Result<TableDraw> {
        let positions = match &self.population.clusters {
            Some(clusters) => {
                let order = random.permutation(clusters.groups.count()).into_iter();
                let members = order.flat_map(|cluster| clusters.groups.rows_of(cluster as usize));
                members.copied().collect()
            }
            None => random.permutation(self.population.rows.len()),
        };
        self.at(positions.into_iter().map(|position| position as usize))
    }

    /// The column of counts, if a draw changes those in place of copying rows.
    pub fn frequency_column(&self) -> Option<&str> {
        self.frequency_column.as_deref()
    }

    /// The same observations, in tables where one row has so many copies that it outweighs the rest
    /// unless `column` is heeded. The copies count nothing, but for one that takes over an
    /// observation if the count `may_be_split`.
    pub fn restatements(&self, column: &str, may_be_split: bool) -> Result<Vec<TableDraw>> {
        let rows = &self.population.rows;
        let counted: Vec<_> = (0..rows.len()).map(|at| (at, rows.frequency(at))).collect();
        let commonest = argmin(counted.iter().map(|(_, count)| -count)).unwrap_or(0);
        let restated = |position: usize| {
            let moved = f64::from(may_be_split && rows.frequency(position) >= 2.0);
            let mut counted = counted.clone();
            counted[position].1 -= moved;
            counted.push((position, moved));
            counted.extend(std::iter::repeat_n((position, 0.0), rows.len()));
            self.with_counts(column, &counted)
        };
        [0, commonest, rows.len() - 1]
            .map(restated)
            .into_iter()
            .collect()
    }

    fn with_counts(&self, column: &str, counted: &[(usize, f64)]) -> Result<TableDraw> {
        let mut draw = self.at(counted.iter().map(|(position, _)| *position))?;
        draw.replace_column(column, |_| Vector::numbers(counted.iter().map(|it| it.1)))?;
        Ok(draw)
    }

    pub fn draw(&self, random: &mut Random) -> Result<TableDraw> {
        let counts = self.population.counts(random);
        if let Some(name) = &self.frequency_column {
            let drawn = counts.into_iter().enumerate();
            let drawn: Vec<_> = drawn.filter(|(_, count)| *count > 0.0).collect();
            return self.with_counts(name, &drawn);
        }
        let copies = self.copies(&counts);
        let mut draw = self.at(copies.iter().map(|copy| copy.position))?;
        if let Some(name) = &self.cluster_column {
            draw.replace_column(name, |labels| relabelled(labels, &copies))?;
        }
        Ok(draw)
    }

    /// Each copy of a cluster keeps its rows together, and in their order.
    fn copies(&self, counts: &[f64]) -> Vec<RowCopy> {
        let mut copies = Vec::with_capacity(counts.len());
        let mut add = |positions: &[u32]| {
            for number in 0..counts[positions[0] as usize] as usize {
                let positions = positions.iter().map(|&position| position as usize);
                copies.extend(positions.map(|position| RowCopy { position, number }));
            }
        };
        match &self.population.clusters {
            Some(clusters) => clusters.groups.iter().for_each(add),
            None => (0..counts.len() as u32).for_each(|position| add(&[position])),
        }
        copies
    }

    fn at(&self, positions: impl Iterator<Item = usize>) -> Result<TableDraw> {
        let rows = &self.population.rows;
        let ids: Vec<u32> = positions.map(|position| rows.id(position) as u32).collect();
        let mut tables = Vec::new();
        for table in &self.tables {
            let drawn = table.take(ids.clone())?.drawn_from(table, &ids);
            tables.push((table.clone(), drawn));
        }
        Ok(TableDraw {
            tables,
            ids,
            original_height: rows.table.height(),
        })
    }
}

fn freq_of(model: &Fit) -> Option<&Variable> {
    model.spec.roles.freq.as_ref()
}

fn counted_rows(rows: &Rows, models: &[Arc<Fit>]) -> Result<Rows> {
    let Some((first, others)) = models.split_first() else {
        return Ok(rows.clone());
    };
    let typed = |model: &Fit| freq_of(model).map(|freq| freq.typed.clone());
    if others.iter().any(|other| typed(other) != typed(first)) {
        refuse!("the models differ in freq=, so they do not agree on what the observations are";
            "give them all the same freq=");
    }
    first.spec.roles.counted(rows)
}

fn frequency_column(models: &[Arc<Fit>]) -> Result<String> {
    match freq_of(&models[0]).map(|freq| &freq.node().kind) {
        Some(NodeKind::Column(name)) => Ok(name.clone()),
        _ => refuse!("each draw has counts of its own, and freq= is no column to put them in";
            "derive the counts as a column, and give its name as freq="),
    }
}

/// A column that is a predictor too must keep its values.
fn column_to_relabel(cluster: &Variable, models: &[Arc<Fit>]) -> Option<String> {
    let name = cluster.node().column_name()?;
    let mut predictors = models
        .iter()
        .flat_map(|it| predictor_columns(it.procedure()));
    let is_predictor = predictors.any(|column| column.column_name() == Some(name));
    (!is_predictor).then(|| name.to_owned())
}

struct RowCopy {
    position: usize,
    /// From 0, among the copies of its row.
    number: usize,
}

/// So that a cluster that was drawn twice counts as two. Its first copy keeps its label.
fn relabelled(labels: &Vector, copies: &[RowCopy]) -> Vector {
    if labels.is_categorical() || labels.has_long_wholes() {
        return Vector::texts(copies.iter().enumerate().map(|(row, copy)| {
            let label = labels.label(row).unwrap_or_default();
            match copy.number {
                0 => label,
                number => format!("{label} (copy {})", number + 1),
            }
        }));
    }
    let (least, most) = range(labels.values());
    let stride = most - least + 1.0;
    let pairs = labels.values().iter().zip(copies);
    let shifted = pairs.map(|(label, copy)| label + stride * copy.number as f64);
    labels.with_values(shifted.collect())
}
