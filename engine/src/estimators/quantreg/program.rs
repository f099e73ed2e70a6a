//! The rows of one linear program, held in memory: dense columns, and the few coded entries of each
//! row.

use crate::context::Context;
use crate::error::Result;
use crate::numeric::Matrix;
use crate::numeric::columns::{blocks, in_parallel, stretches};
use crate::numeric::cross::Cross;
use crate::numeric::kernels::{LANES, add_gram, add_scaled, dot, vectorised};
use crate::numeric::level_blocks::LevelBlocks;
use crate::numeric::sparse::{Entry, sparse_dot};
use std::ops::Range;

/// So many rows of the dense columns stay in cache while all their pairs are multiplied.
const GRAM_BLOCK_ROWS: usize = 248;

/// Minimise Σ weight · ρ(response − row · β). The dense columns' parameters come first.
pub struct Program {
    pub width: usize,
    /// The parameters from here on are those of eliminated levels. No row has two of them.
    pub first_level: usize,
    pub dense: Vec<Vec<f64>>,
    /// Each coded column's parameter, with its value.
    pub entries: Vec<Entry>,
    /// Where each row's entries start, and last where they all end.
    pub starts: Vec<usize>,
    pub response: Vec<f64>,
    pub weights: Vec<f64>,
}

impl Program {
    /// With no levels eliminated.
    pub fn new(dense_columns: usize, width: usize) -> Self {
        Self {
            width,
            first_level: width,
            dense: vec![Vec::new(); dense_columns],
            entries: Vec::new(),
            starts: vec![0],
            response: Vec::new(),
            weights: Vec::new(),
        }
    }

    pub fn push(&mut self, row: &[f64], response: f64, weight: f64) {
        for (column, &value) in self.dense.iter_mut().zip(row) {
            column.push(value);
        }
        let coded = row.iter().copied().enumerate().skip(self.dense.len());
        self.entries.extend(coded.filter(|entry| entry.1 != 0.0));
        self.end_row(response, weight);
    }

    /// Adds a row of another program, under this weight.
    pub fn push_from(&mut self, other: &Self, row: usize, weight: f64) {
        for (column, source) in self.dense.iter_mut().zip(&other.dense) {
            column.push(source[row]);
        }
        self.entries.extend(other.coded(row));
        self.end_row(other.response[row], weight);
    }

    fn end_row(&mut self, response: f64, weight: f64) {
        self.starts.push(self.entries.len());
        self.response.push(response);
        self.weights.push(weight);
    }

    pub fn rows(&self) -> usize {
        self.response.len()
    }

    fn coded(&self, row: usize) -> &[Entry] {
        &self.entries[self.starts[row]..self.starts[row + 1]]
    }

    pub fn has_levels(&self) -> bool {
        self.first_level < self.width
    }

    /// A row's entries, but for its level's.
    pub fn border_of(&self, row: usize) -> Vec<Entry> {
        let dense = self.dense.iter().map(|column| column[row]).enumerate();
        let coded = self.coded(row).iter().filter(|it| it.0 < self.first_level);
        dense.chain(coded.copied()).collect()
    }

    /// Its level's entry, if it has one.
    pub fn level_of(&self, row: usize) -> Option<Entry> {
        let mut entries = self.coded(row).iter().copied();
        entries.find(|entry| entry.0 >= self.first_level)
    }

    /// For each level, its rows with their entries.
    pub fn level_rows(&self) -> Vec<Vec<Entry>> {
        let mut by_level = vec![Vec::new(); self.width - self.first_level];
        for row in 0..self.rows() {
            if let Some((parameter, value)) = self.level_of(row) {
                by_level[parameter - self.first_level].push((row, value));
            }
        }
        by_level
    }

    /// One element of Xβ.
    pub fn fitted(&self, row: usize, parameters: &[f64]) -> f64 {
        let dense = self
            .dense
            .iter()
            .zip(parameters)
            .map(|(column, it)| column[row] * it);
        dense.sum::<f64>() + sparse_dot(self.coded(row), parameters)
    }

    /// Xβ.
    pub fn times(&self, parameters: &[f64]) -> Vec<f64> {
        let mut values = vec![0.0; self.rows()];
        vectorised(
            #[inline(always)]
            || {
                for (column, &parameter) in self.dense.iter().zip(parameters) {
                    add_scaled(&mut values, parameter, column);
                }
            },
        );
        if !self.entries.is_empty() {
            for (row, value) in values.iter_mut().enumerate() {
                *value += sparse_dot(self.coded(row), parameters);
            }
        }
        values
    }

    pub fn residuals(&self, parameters: &[f64]) -> Vec<f64> {
        let mut residuals = self.response.clone();
        add_scaled(&mut residuals, -1.0, &self.times(parameters));
        residuals
    }

    /// Xᵀ · values.
    pub fn totals(&self, values: &[f64]) -> Vec<f64> {
        let mut totals = vec![0.0; self.width];
        vectorised(
            #[inline(always)]
            || {
                for (total, column) in totals.iter_mut().zip(&self.dense) {
                    *total = dot(column, values);
                }
            },
        );
        if !self.entries.is_empty() {
            for (row, value) in values.iter().enumerate() {
                for &(parameter, entry) in self.coded(row) {
                    totals[parameter] += entry * value;
                }
            }
        }
        totals
    }

    /// XᵀWX under these weights.
    pub fn gram(&self, weights: &[f64], context: &Context) -> Result<Cross> {
        let stretches = stretches(self.rows(), self.dense.len().pow(2))?;
        let parts = in_parallel(&stretches, |stretch| {
            self.dense_gram(stretch.clone(), weights, context)
        })?;
        let levels = (0..self.width).map(|parameter| parameter.checked_sub(self.first_level));
        let mut gram = Cross::zeros(self.width, LevelBlocks::new(levels).into());
        for part in parts {
            for b in 0..part.ncols() {
                (0..=b).for_each(|a| gram.add_at(a, b, part[(a, b)]));
            }
        }
        if !self.entries.is_empty() {
            self.add_coded_products(weights, &mut gram);
        }
        Ok(gram)
    }

    /// The upper triangle.
    fn dense_gram(&self, rows: Range<usize>, weights: &[f64], context: &Context) -> Result<Matrix> {
        let mut gram = Matrix::zeros(self.dense.len(), self.dense.len());
        let mut scaled = Vec::new();
        for block in blocks(rows, GRAM_BLOCK_ROWS) {
            context.checkpoint()?;
            let roots: Vec<f64> = weights[block.clone()].iter().map(|w| w.sqrt()).collect();
            scaled.clear();
            for column in &self.dense {
                let pairs = column[block.clone()].iter().zip(&roots);
                scaled.extend(pairs.map(|(value, root)| value * root));
                scaled.resize(scaled.len().next_multiple_of(LANES), 0.0);
            }
            if !scaled.is_empty() {
                let padded_rows = block.len().next_multiple_of(LANES);
                add_gram(&scaled, padded_rows, gram.as_mut_slice());
            }
        }
        Ok(gram)
    }

    fn add_coded_products(&self, weights: &[f64], gram: &mut Cross) {
        for (row, weight) in weights.iter().enumerate() {
            let coded = self.coded(row);
            for (position, &(parameter, entry)) in coded.iter().enumerate() {
                for (other, column) in self.dense.iter().enumerate() {
                    gram.add_at(other, parameter, weight * entry * column[row]);
                }
                for &(other, value) in &coded[..=position] {
                    gram.add_at(other, parameter, weight * entry * value);
                }
            }
        }
    }
}
